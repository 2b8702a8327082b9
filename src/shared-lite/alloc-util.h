/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include <stdlib.h>
#include <string.h>

#include "forward.h"

#define new(type, n) ((type*) reallocarray(NULL, (n) ?: 1, sizeof(type)))
#define new0(type, n) ((type*) calloc((n) ?: 1, sizeof(type)))

static inline void freep(void *p) {
        free(*(void**) p);
}
#define _cleanup_free_ _cleanup_(freep)

#define free_and_replace(a, b)                          \
        ({                                              \
                free(EXCHANGE(a, TAKE_PTR(b)));         \
                0;                                      \
        })

/* Makes room for at least so many elements, in amortised constant time. NULL leaves the array as it was. */
void* greedy_realloc(void **p, size_t need, size_t size);
#define GREEDY_REALLOC(array, need) greedy_realloc((void**) &(array), need, sizeof((array)[0]))
