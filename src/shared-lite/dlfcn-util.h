/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "forward.h"

typedef struct DlSymbol {
        const char *name;
        void *pointer;
} DlSymbol;

/* A pointer called sym_NAME stands in for each function of a library that is loaded on demand. These macros
 * are for lists of the form LIST(X). */
#define DLSYM_DECLARE(name) extern typeof(name) *sym_##name;
#define DLSYM_DEFINE(name) typeof(name) *sym_##name = NULL;
#define DLSYM_ENTRY(name) { #name, &sym_##name },

/* Returns 0 if *handle is set already, 1 after loading, and -EOPNOTSUPP if the library is missing. */
int dlopen_symbols(void **handle, const char *soname, const DlSymbol *symbols, size_t n, int log_level);
