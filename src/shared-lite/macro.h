/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define _cleanup_(f) __attribute__((cleanup(f)))
#define _const_ __attribute__((const))
#define _noreturn_ _Noreturn
#define _printf_(format_index, first_index) __attribute__((format(printf, format_index, first_index)))
#define _pure_ __attribute__((pure))
#define _sentinel_ __attribute__((sentinel))

/* Macros that declare variables number them, so that they can nest without shadowing each other. */
#define PASTE_EXPANDED(a, b) a##b
#define CONCATENATE(a, b) PASTE_EXPANDED(a, b)
#define UNIQUE_NAME CONCATENATE(_unique_, __COUNTER__)

#define ELEMENTSOF(array) (sizeof(array) / sizeof((array)[0]))
#define STRLEN(literal) (sizeof("" literal) - 1)
#define STRV_MAKE(...) ((char**) (const char*[]) { __VA_ARGS__, NULL })

/* Room for a sign, the digits and the NUL */
#define DECIMAL_STR_MAX(type) (2U + (sizeof(type) * 5 + 1) / 2)

#define FLAGS_SET(value, flags) ((~(value) & (flags)) == 0)

#define WITH_BOTH(operation, x, a, y, b)        \
        ({                                      \
                const typeof(a) x = (a);        \
                const typeof(b) y = (b);        \
                operation(x, y);                \
        })
#define PICK_LESSER(x, y) ((x) < (y) ? (x) : (y))
#define PICK_GREATER(x, y) ((x) > (y) ? (x) : (y))
#define PICK_ORDER(x, y) (((x) > (y)) - ((x) < (y)))

#undef MIN
#undef MAX
#define MIN(a, b) WITH_BOTH(PICK_LESSER, UNIQUE_NAME, a, UNIQUE_NAME, b)
#define MAX(a, b) WITH_BOTH(PICK_GREATER, UNIQUE_NAME, a, UNIQUE_NAME, b)
#define CMP(a, b) WITH_BOTH(PICK_ORDER, UNIQUE_NAME, a, UNIQUE_NAME, b)

static inline bool integer_in_array(intmax_t x, const intmax_t *array, size_t n) {
        for (size_t i = 0; i < n; i++)
                if (array[i] == x)
                        return true;

        return false;
}

#define IN_SET(x, ...)                                                  \
        integer_in_array(x, (const intmax_t[]) { __VA_ARGS__ },         \
                         ELEMENTSOF(((const intmax_t[]) { __VA_ARGS__ })))

/* An empty array may be NULL, and even adding zero to that is undefined. */
#define FOREACH_ARRAY_UNTIL(end, i, array, n) \
        for (typeof((array)[0]) *i = (array), *end = i ? i + (n) : NULL; i != end; i++)
#define FOREACH_ARRAY(i, array, n) FOREACH_ARRAY_UNTIL(UNIQUE_NAME, i, array, n)
#define FOREACH_ELEMENT(i, array) FOREACH_ARRAY(i, array, ELEMENTSOF(array))

#define EXCHANGE_VIA(where, old, variable, value)               \
        ({                                                      \
                typeof(variable) *where = &(variable);          \
                typeof(variable) old = *where;                  \
                *where = (value);                               \
                old;                                            \
        })
#define EXCHANGE(variable, value) EXCHANGE_VIA(UNIQUE_NAME, UNIQUE_NAME, variable, value)
#define TAKE_PTR(p) EXCHANGE(p, NULL)
#define TAKE_STRUCT(s) EXCHANGE(s, (typeof(s)) {})

#define mfree(p) (free(p), (typeof(p)) NULL)
