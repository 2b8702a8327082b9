/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "forward.h"
#include "string-util.h"

/* A strv is an array of strings that ends with NULL. NULL itself is an empty one. */

char** strv_free(char **l);
DEFINE_TRIVIAL_CLEANUP_FUNC(char**, strv_free);
#define _cleanup_strv_free_ _cleanup_(strv_freep)

char** strv_copy(char * const *l);
#define strv_new(...) strv_copy(STRV_MAKE(__VA_ARGS__))

size_t strv_length(char * const *l) _pure_;

static inline bool strv_isempty(char * const *l) {
        return !l || !l[0];
}

/* Takes the string over, even on failure. Here and below, adding NULL does nothing. */
int strv_consume(char ***l, char *value);
int strv_extend(char ***l, const char *value);
int strv_extendf(char ***l, const char *format, ...) _printf_(2, 3);

/* These add all of the strings or none, and return how many they have added. */
int strv_extend_array(char ***l, char * const *values, size_t n, bool filter_duplicates);
int strv_extend_strv(char ***a, char * const *b, bool filter_duplicates);
#define strv_extend_many(l, ...)                                                \
        MIN(strv_extend_array(l, STRV_MAKE(__VA_ARGS__),                        \
                              ELEMENTSOF(((const char*[]) { __VA_ARGS__ })),    \
                              /* filter_duplicates= */ false), 0)

bool strv_contains(char * const *l, const char *s) _pure_;
bool strv_equal(char * const *a, char * const *b) _pure_;

char* strv_join(char * const *l, const char *separator);

/* Returns the number of words. */
int strv_split_full(char ***t, const char *s, const char *separators, ExtractFlags flags);
char** strv_split(const char *s, const char *separators);

#define STRV_FOREACH(s, l) for (typeof((l)[0]) *s = (l); s && *s; s++)

#define STR_IN_SET(x, ...) strv_contains(STRV_MAKE(__VA_ARGS__), x)

static inline bool strv_contains_ptr(char * const *l, const char *s) {
        return s && strv_contains(l, s);
}
#define STRPTR_IN_SET(x, ...) strv_contains_ptr(STRV_MAKE(__VA_ARGS__), x)

#define FOREACH_STRING_VIA(next, x, ...) \
        for (const char *x, * const *next = (const char*[]) { __VA_ARGS__, NULL }; (x = *next); next++)
#define FOREACH_STRING(x, ...) FOREACH_STRING_VIA(UNIQUE_NAME, x, __VA_ARGS__)
