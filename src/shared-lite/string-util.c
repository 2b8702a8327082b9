/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <stdio.h>

#include "log.h"
#include "string-util.h"

char* find_after_prefix(const char *s, const char *prefix) {
        size_t n = strlen(prefix);

        return strneq(s, prefix, n) ? (char*) s + n : NULL;
}

char* find_suffix(const char *s, const char *suffix) {
        size_t length = strlen(s), n = strlen(suffix);

        return length >= n && streq(s + length - n, suffix) ? (char*) s + length - n : NULL;
}

char* string_append_many(char **x, const char *separator, ...) {
        size_t old = x ? strlen(strempty(*x)) : 0, size = old + 1;
        va_list ap;

        separator = strempty(separator);

        va_start(ap, separator);
        for (const char *s; (s = va_arg(ap, const char*));)
                size += strlen(separator) + strlen(s);
        va_end(ap);

        char *text = realloc(x ? *x : NULL, size);
        if (!text)
                return NULL;

        char *end = text + old;
        bool separate = old > 0;

        *end = '\0';
        va_start(ap, separator);
        for (const char *s; (s = va_arg(ap, const char*)); separate = true)
                end = stpcpy(stpcpy(end, separate ? separator : ""), s);
        va_end(ap);

        if (!x)
                return text;

        *x = text;
        return end;
}

int strextendf_with_separator(char **x, const char *separator, const char *format, ...) {
        char *text;
        va_list ap;
        int r;

        assert(x);

        va_start(ap, format);
        r = vasprintf(&text, format, ap);
        va_end(ap);
        if (r < 0)
                return -ENOMEM;

        r = strextend_with_separator(x, separator, text) ? 0 : -ENOMEM;
        free(text);
        return r;
}

char* strstrip(char *s) {
        if (!s)
                return NULL;

        s += strspn(s, WHITESPACE);
        for (size_t n = strlen(s); n > 0 && strchr(WHITESPACE, s[n - 1]); n--)
                s[n - 1] = '\0';

        return s;
}

char* ascii_strupper(char *s) {
        for (char *p = s; *p; p++)
                if (*p >= 'a' && *p <= 'z')
                        *p = (char) (*p - 'a' + 'A');

        return s;
}

int strdup_to(char **ret, const char *src) {
        char *copy = NULL;

        assert(ret);

        if (src) {
                copy = strdup(src);
                if (!copy)
                        return -ENOMEM;
        }

        *ret = copy;
        return 0;
}

int free_and_strdup(char **p, const char *s) {
        char *copy;

        assert(p);

        if (streq_ptr(*p, s))
                return 0;

        if (strdup_to(&copy, s) < 0)
                return -ENOMEM;

        free_and_replace(*p, copy);
        return 1;
}

int free_and_strdup_warn(char **p, const char *s) {
        int r = free_and_strdup(p, s);

        return r < 0 ? log_oom() : r;
}
