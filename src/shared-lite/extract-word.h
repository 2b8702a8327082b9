/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "forward.h"

typedef enum ExtractFlags {
        EXTRACT_CUNESCAPE                = 1 << 1, /* Resolve \n, \x20 and the like */
        EXTRACT_UNESCAPE_RELAX           = 1 << 2, /* What cannot be resolved stays as it is */
        EXTRACT_UNESCAPE_SEPARATORS      = 1 << 3, /* Resolve an escaped separator or backslash */
        EXTRACT_UNQUOTE                  = 1 << 5, /* Quotes hold a word together, and are removed */
        EXTRACT_DONT_COALESCE_SEPARATORS = 1 << 6, /* There is an empty word between two separators */
        EXTRACT_RETAIN_ESCAPE            = 1 << 7, /* A backslash means nothing */
} ExtractFlags;

/* Returns 1 and a word, or 0 and NULL if there is none. *p moves on to the next word, to NULL after the
 * last, or to the place of a mistake. The separators default to white space, and may not include a quote or
 * backslash that the flags give a meaning. */
int extract_first_word(const char **p, char **ret, const char *separators, ExtractFlags flags);
