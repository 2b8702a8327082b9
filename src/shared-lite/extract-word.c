/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "extract-word.h"
#include "hexdecoct.h"
#include "string-util.h"
#include "utf8.h"

/* The most that one step adds to a word */
#define STEP_MAX 4

/* Returns 0 for bad digits too: no escape may stand for NUL. */
static char32_t read_digits(const char *s, size_t n, int base) {
        char32_t value = 0;

        for (size_t i = 0; i < n; i++) {
                int digit = unhexchar(s[i]);
                if (digit < 0 || digit >= base)
                        return 0;

                value = value * base + digit;
        }

        return value;
}

/* Both functions take the text after a backslash, move *p past the escape and return the number of bytes
 * written. This one returns 0 if it finds no valid escape. */
static size_t resolve_c_escape(const char **p, char out[static STEP_MAX]) {
        static const char letters[] = "abfnrtvs\\\"'", meanings[] = "\a\b\f\n\r\t\v \\\"'";
        const char *s = *p, *letter = strchr(letters, *s);
        char32_t c;

        if (letter) {
                *out = meanings[letter - letters];
                *p += 1;
                return 1;
        }

        if (IN_SET(*s, 'u', 'U')) {
                size_t n_digits = *s == 'u' ? 4 : 8;

                /* The short form lets non-characters pass. */
                c = read_digits(s + 1, n_digits, 16);
                if (c == 0 || (*s == 'u' ? c >= 0xD800 && c <= 0xDFFF : !unichar_is_valid(c)))
                        return 0;

                *p += 1 + n_digits;
                return utf8_encode_unichar(out, c);
        }

        c = *s == 'x' ? read_digits(s + 1, 2, 16) : read_digits(s, 3, 8);
        if (c == 0 || c > UINT8_MAX)
                return 0;

        *out = (char) c;
        *p += 3;
        return 1;
}

static bool escape_stands_for_itself(char c, const char *separators, ExtractFlags flags) {
        if (flags & EXTRACT_UNESCAPE_SEPARATORS)
                return c == '\\' || strchr(separators, c);

        return !(flags & (EXTRACT_CUNESCAPE|EXTRACT_UNESCAPE_RELAX));
}

static int resolve_escape(
                const char **p,
                char out[static STEP_MAX],
                const char *separators,
                ExtractFlags flags) {

        int n = 0;

        if (flags & EXTRACT_CUNESCAPE) {
                n = (int) resolve_c_escape(p, out);
                if (n > 0)
                        return n;
        }

        if (!escape_stands_for_itself(**p, separators, flags)) {
                if (!(flags & EXTRACT_UNESCAPE_RELAX))
                        return -EINVAL;

                out[n++] = '\\';
        }

        out[n++] = *(*p)++;
        return n;
}

int extract_first_word(const char **p, char **ret, const char *separators, ExtractFlags flags) {
        bool coalesce = !(flags & EXTRACT_DONT_COALESCE_SEPARATORS);
        _cleanup_free_ char *word = NULL;
        char quote = 0;
        size_t n = 0;
        int r;

        assert(p);
        assert(ret);

        separators = separators ?: WHITESPACE;

        if (coalesce)
                *p = skip_leading_chars(*p, separators);
        if (!*p || (coalesce && **p == '\0')) {
                *p = *ret = NULL;
                return 0;
        }

        for (;;) {
                if (!GREEDY_REALLOC(word, n + STEP_MAX + 1))
                        return -ENOMEM;

                char c = **p;
                if (c == '\0' || (!quote && strchr(separators, c)))
                        break;

                (*p)++;

                if ((flags & EXTRACT_UNQUOTE) && (quote ? c == quote : IN_SET(c, '"', '\'')))
                        quote = quote ? 0 : c;
                else if (c != '\\' || (flags & EXTRACT_RETAIN_ESCAPE))
                        word[n++] = c;
                else if (**p != '\0') {
                        r = resolve_escape(p, word + n, separators, flags);
                        if (r < 0)
                                return r;

                        n += r;
                } else if (flags & EXTRACT_UNESCAPE_RELAX)
                        word[n++] = '\\';
                else
                        return -EINVAL;
        }

        if (quote)
                return -EINVAL;

        if (coalesce)
                *p += strspn(*p, separators);

        if (**p == '\0')
                *p = NULL;
        else if (!coalesce)
                (*p)++;

        word[n] = '\0';
        *ret = TAKE_PTR(word);
        return 1;
}
