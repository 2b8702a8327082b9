/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "forward.h"

#define LONG_LINE_MAX (1U << 20)

/* A line ends with CR, LF or both in either order, then perhaps NUL, or with NUL alone. Returns the number
 * of bytes consumed, so 0 at the end, or -ENOBUFS if the line reaches the limit. */
int read_line(FILE *f, size_t limit, char **ret);

/* Without ret_size, a NUL in the file is -EBADMSG. */
int read_full_file(const char *filename, char **ret_contents, size_t *ret_size);

int fflush_and_check(FILE *f);
