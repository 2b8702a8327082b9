/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "forward.h"
#include "runtime-scope.h"
#include "sandbox-text.h"

typedef struct SandboxSpecifiers {
        const char *unit;
        const char *fragment;
        RuntimeScope scope;
        unsigned version; /* Of the manager */
} SandboxSpecifiers;

/* Expands the specifiers that depend on the unit's name or file, which would mean something else in the
 * twin, and leaves the others to the manager. Returns -EILSEQ if the result cannot be written in that
 * syntax, and -E2BIG if it would not fit on a line. */
int sandbox_specifiers_pin(const SandboxSpecifiers *s, const char *value, SandboxSyntax syntax, char **ret);

/* Expands what the former has left in one unquoted word, so that we can look at the file or user it names.
 * Returns -EBADSLT for a specifier that we do not know. */
int sandbox_specifiers_resolve(const SandboxSpecifiers *s, const char *word, char **ret);
