/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <malloc.h>

#include "alloc-util.h"

/* Inlined, fortification would hold the caller to the size once asked for, not the usable one. */
__attribute__((noinline)) void* greedy_realloc(void **p, size_t need, size_t size) {
        assert(p);
        assert(size > 0);

        if (need > SIZE_MAX / 2 / size)
                return NULL;

        size_t have = malloc_usable_size(*p);
        if (*p && have >= need * size)
                return *p;

        void *grown = realloc(*p, MAX(need * size * 2, (size_t) 64));
        if (grown)
                *p = grown;

        return grown;
}
