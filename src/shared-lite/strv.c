/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <stdio.h>

#include "extract-word.h"
#include "strv.h"

char** strv_free(char **l) {
        STRV_FOREACH(s, l)
                free(*s);

        return mfree(l);
}

size_t strv_length(char * const *l) {
        size_t n = 0;

        STRV_FOREACH(s, l)
                n++;

        return n;
}

int strv_extend_array(char ***l, char * const *values, size_t n, bool filter_duplicates) {
        assert(l);

        if (n == 0)
                return 0;

        size_t old = strv_length(*l), end = old;

        if (!GREEDY_REALLOC(*l, old + n + 1))
                return -ENOMEM;
        (*l)[end] = NULL;

        FOREACH_ARRAY(v, values, n) {
                if (!*v || (filter_duplicates && strv_contains(*l, *v)))
                        continue;

                (*l)[end] = strdup(*v);
                if (!(*l)[end]) {
                        while (end > old)
                                free(TAKE_PTR((*l)[--end]));
                        return -ENOMEM;
                }

                (*l)[++end] = NULL;
        }

        return (int) (end - old);
}

int strv_extend_strv(char ***a, char * const *b, bool filter_duplicates) {
        return strv_extend_array(a, b, strv_length(b), filter_duplicates);
}

char** strv_copy(char * const *l) {
        _cleanup_strv_free_ char **copy = new0(char*, 1);

        if (!copy || strv_extend_strv(&copy, l, /* filter_duplicates= */ false) < 0)
                return NULL;

        return TAKE_PTR(copy);
}

static int consume_at(char ***l, size_t n, char *value) {
        if (!GREEDY_REALLOC(*l, n + 2)) {
                free(value);
                return -ENOMEM;
        }

        (*l)[n] = value;
        (*l)[n + 1] = NULL;
        return 0;
}

int strv_consume(char ***l, char *value) {
        assert(l);

        return value ? consume_at(l, strv_length(*l), value) : 0;
}

int strv_extend(char ***l, const char *value) {
        char *copy;

        return strdup_to(&copy, value) < 0 ? -ENOMEM : strv_consume(l, copy);
}

int strv_extendf(char ***l, const char *format, ...) {
        char *text;
        va_list ap;
        int r;

        va_start(ap, format);
        r = vasprintf(&text, format, ap);
        va_end(ap);

        return r < 0 ? -ENOMEM : strv_consume(l, text);
}

bool strv_contains(char * const *l, const char *s) {
        assert(s);

        STRV_FOREACH(i, l)
                if (streq(*i, s))
                        return true;

        return false;
}

bool strv_equal(char * const *a, char * const *b) {
        size_t n = strv_length(a);

        if (n != strv_length(b))
                return false;

        for (size_t i = 0; i < n; i++)
                if (!streq(a[i], b[i]))
                        return false;

        return true;
}

char* strv_join(char * const *l, const char *separator) {
        size_t size = 1;

        assert(separator);

        STRV_FOREACH(s, l)
                size += strlen(separator) + strlen(*s);

        char *text = new0(char, size), *end = text;
        if (!text)
                return NULL;

        STRV_FOREACH(s, l)
                end = stpcpy(stpcpy(end, s == l ? "" : separator), *s);

        return text;
}

int strv_split_full(char ***t, const char *s, const char *separators, ExtractFlags flags) {
        _cleanup_strv_free_ char **l = new0(char*, 1);
        int r;

        assert(t);
        assert(s);

        if (!l)
                return -ENOMEM;

        for (int n = 0;; n++) {
                char *word;

                r = extract_first_word(&s, &word, separators, flags);
                if (r < 0)
                        return r;
                if (r == 0) {
                        *t = TAKE_PTR(l);
                        return n;
                }

                r = consume_at(&l, n, word);
                if (r < 0)
                        return r;
        }
}

char** strv_split(const char *s, const char *separators) {
        char **l;

        return strv_split_full(&l, s, separators, EXTRACT_RETAIN_ESCAPE) < 0 ? NULL : l;
}
