/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include <string.h>

#include "alloc-util.h"
#include "forward.h"

#define WHITESPACE " \t\n\r"
#define NEWLINE "\n\r"
#define COMMENTS "#;"
#define DIGITS "0123456789"
#define LOWERCASE_LETTERS "abcdefghijklmnopqrstuvwxyz"
#define UPPERCASE_LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define LETTERS LOWERCASE_LETTERS UPPERCASE_LETTERS
#define ALPHANUMERICAL LETTERS DIGITS

#define streq(a, b) (strcmp(a, b) == 0)
#define strneq(a, b, n) (strncmp(a, b, n) == 0)
#define strcaseeq(a, b) (strcasecmp(a, b) == 0)

static inline bool streq_ptr(const char *a, const char *b) {
        return a && b ? streq(a, b) : a == b;
}

static inline bool isempty(const char *s) {
        return !s || s[0] == '\0';
}

static inline const char* strempty(const char *s) {
        return s ?: "";
}

static inline const char* strna(const char *s) {
        return s ?: "n/a";
}

static inline const char* yes_no(bool b) {
        return b ? "yes" : "no";
}

static inline bool ascii_isdigit(char c) {
        return c >= '0' && c <= '9';
}

static inline bool ascii_isalpha(char c) {
        return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

static inline bool in_charset(const char *s, const char *charset) {
        return s[strspn(s, charset)] == '\0';
}

static inline char* skip_leading_chars(const char *s, const char *bad) {
        return s ? (char*) s + strspn(s, bad) : NULL;
}

/* These return what follows the prefix, or the suffix itself, as constant as the string is. */
char* find_after_prefix(const char *s, const char *prefix) _pure_;
char* find_suffix(const char *s, const char *suffix) _pure_;
#define startswith(s, prefix) ((typeof((s)[0])*) find_after_prefix(s, prefix))
#define endswith(s, suffix) ((typeof((s)[0])*) find_suffix(s, suffix))

/* Appends to *x, or to nothing if x is NULL. Returns the new end of *x, or else the new string. */
char* string_append_many(char **x, const char *separator, ...) _sentinel_;
#define strjoin(...) string_append_many(NULL, NULL, __VA_ARGS__, NULL)
#define strextend(x, ...) string_append_many(x, NULL, __VA_ARGS__, NULL)
#define strextend_with_separator(x, separator, ...) string_append_many(x, separator, __VA_ARGS__, NULL)

int strextendf_with_separator(char **x, const char *separator, const char *format, ...) _printf_(3, 4);
#define strextendf(x, ...) strextendf_with_separator(x, NULL, __VA_ARGS__)

char* strstrip(char *s);
char* ascii_strupper(char *s);

/* These return > 0 if the string has changed. */
int free_and_strdup(char **p, const char *s);
int free_and_strdup_warn(char **p, const char *s);

int strdup_to(char **ret, const char *src);
