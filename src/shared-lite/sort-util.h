/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include <stdlib.h>

#include "forward.h"

/* Does not compile unless the function compares elements of this array. */
#define COMPARISON_FOR(array, func) \
        ((comparison_fn_t) (int (*[])(const typeof((array)[0])*, const typeof((array)[0])*)) { func }[0])

/* An empty array may be NULL, which libc does not allow. */
static inline void qsort_safe(void *base, size_t n, size_t size, comparison_fn_t compare) {
        if (n > 0)
                qsort(base, n, size, compare);
}

static inline void* bsearch_safe(
                const void *key,
                const void *base,
                size_t n,
                size_t size,
                comparison_fn_t compare) {

        return n > 0 ? (void*) bsearch(key, base, n, size, compare) : NULL;
}

#define typesafe_qsort(array, n, func) qsort_safe(array, n, sizeof((array)[0]), COMPARISON_FOR(array, func))
#define typesafe_bsearch(key, array, n, func) \
        ((typeof((array)[0])*) bsearch_safe(key, array, n, sizeof((array)[0]), COMPARISON_FOR(array, func)))
