/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "parse-util.h"
#include "string-util.h"
#include "strv.h"

int parse_boolean(const char *v) {
        if (!v)
                return -EINVAL;

        FOREACH_STRING(word, "1", "y", "yes", "t", "true", "on")
                if (strcaseeq(v, word))
                        return 1;

        FOREACH_STRING(word, "0", "n", "no", "f", "false", "off")
                if (strcaseeq(v, word))
                        return 0;

        return -EINVAL;
}

static int parse_unsigned(const char *s, int base, uint64_t max, uint64_t *ret) {
        char *end;

        s = skip_leading_chars(ASSERT_PTR(s), WHITESPACE);

        if (base == 0 && s[0] == '0' && IN_SET(s[1], 'b', 'B', 'o', 'O')) {
                base = IN_SET(s[1], 'b', 'B') ? 2 : 8;
                s += 2;
        }

        errno = 0;
        uint64_t value = strtoull(s, &end, base);
        if (errno == ERANGE)
                return -ERANGE;
        if (end == s || *end != '\0')
                return -EINVAL;
        if (value > max || (value != 0 && s[0] == '-'))
                return -ERANGE;

        *ret = value;
        return 0;
}

int safe_atou(const char *s, unsigned *ret_u) {
        uint64_t value;
        int r;

        assert(ret_u);

        r = parse_unsigned(s, /* base= */ 0, UINT_MAX, &value);
        if (r < 0)
                return r;

        *ret_u = (unsigned) value;
        return 0;
}

int parse_mode(const char *s, mode_t *ret) {
        uint64_t value;
        int r;

        assert(s);
        assert(ret);

        if (IN_SET(s[strspn(s, WHITESPACE)], '+', '-'))
                return -EINVAL;

        r = parse_unsigned(s, 8, 07777, &value);
        if (r < 0)
                return r;

        *ret = (mode_t) value;
        return 0;
}

int parse_size(const char *t, uint64_t base, uint64_t *size) {
        /* Each term needs a smaller unit than the one before. No unit at all comes last. */
        const char *units = "EPTGMKB";
        uint64_t total = 0;

        assert(t);
        assert(IN_SET(base, 1000, 1024));
        assert(size);

        do {
                uint64_t factor = 1;
                double fraction = 0, place = 1;
                char *end;

                t += strspn(t, WHITESPACE);

                errno = 0;
                uint64_t whole = strtoull(t, &end, 10);
                if (end == t)
                        return -EINVAL;
                if (errno == ERANGE || *t == '-')
                        return -ERANGE;

                if (*end == '.')
                        for (end++; ascii_isdigit(*end); end++) {
                                place *= 10;
                                fraction = fraction * 10 + (*end - '0');
                        }

                t = end + strspn(end, WHITESPACE);

                const char *unit = *t ? strchr(units, *t) : NULL;
                if (unit) {
                        for (const char *u = unit; *u != 'B'; u++)
                                factor *= base;

                        units = unit + 1;
                        t++;
                } else if (*t)
                        return -EINVAL;

                if (place > 1e20 || whole + (fraction > 0) > UINT64_MAX / factor)
                        return -ERANGE;

                uint64_t part = (uint64_t) (fraction / place * (double) factor);
                if (__builtin_add_overflow(total, whole * factor, &total) ||
                    __builtin_add_overflow(total, part, &total))
                        return -ERANGE;
        } while (*t);

        *size = total;
        return 0;
}
