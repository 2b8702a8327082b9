/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <stdio.h>

#include "string-util.h"
#include "time-util.h"

/* From large to small. The first name is the one that is printed. */
static const struct {
        usec_t usec;
        const char *names[4];
} units[] = {
        { USEC_PER_YEAR,   { "y", "year", "years"                } },
        { USEC_PER_MONTH,  { "month", "months", "M"              } },
        { USEC_PER_WEEK,   { "w", "week", "weeks"                } },
        { USEC_PER_DAY,    { "d", "day", "days"                  } },
        { USEC_PER_HOUR,   { "h", "hr", "hour", "hours"          } },
        { USEC_PER_MINUTE, { "min", "m", "minute", "minutes"     } },
        { USEC_PER_SEC,    { "s", "sec", "second", "seconds"     } },
        { USEC_PER_MSEC,   { "ms", "msec"                        } },
        { 1,               { "us", "usec", "\u03bcs", "\u00b5s"  } },
};

usec_t timespec_load(const struct timespec *ts) {
        if (ts->tv_sec < 0)
                return USEC_INFINITY;

        return (usec_t) ts->tv_sec * USEC_PER_SEC + (usec_t) ts->tv_nsec / NSEC_PER_USEC;
}

usec_t now(clockid_t clock) {
        struct timespec ts;

        assert_se(clock_gettime(clock, &ts) == 0);

        return timespec_load(&ts);
}

/* Moves past the longest name of a unit, if there is one. */
static usec_t read_unit(const char **p) {
        const char *start = *p;
        usec_t usec = USEC_PER_SEC;

        FOREACH_ELEMENT(u, units)
                FOREACH_ELEMENT(name, u->names) {
                        const char *end = *name ? startswith(start, *name) : NULL;

                        if (end && end > *p) {
                                *p = end;
                                usec = u->usec;
                        }
                }

        return usec;
}

static int read_term(const char **p, usec_t *ret) {
        const char *fraction = "";
        usec_t usec;
        char *end;

        if (**p == '-')
                return -ERANGE;

        errno = 0;
        long long whole = strtoll(*p, &end, 10);
        if (errno == ERANGE || whole < 0)
                return -ERANGE;

        if (*end == '.') {
                fraction = end + 1;
                if (!ascii_isdigit(*fraction))
                        return -EINVAL;

                end = skip_leading_chars(fraction, DIGITS);
        } else if (end == *p)
                return -EINVAL;

        *p = skip_leading_chars(end, WHITESPACE);
        usec_t unit = read_unit(p);
        if (*p == end && *end != '\0')
                return -EINVAL;

        if ((usec_t) whole >= USEC_INFINITY / unit)
                return -ERANGE;

        for (usec = whole * unit; ascii_isdigit(*fraction); fraction++) {
                unit /= 10;
                usec += (*fraction - '0') * unit;
        }

        *ret = usec;
        return 0;
}

int parse_sec(const char *t, usec_t *ret) {
        usec_t total = 0, term;
        int r;

        assert(t);
        assert(ret);

        t += strspn(t, WHITESPACE);

        const char *rest = startswith(t, "infinity");
        if (rest && in_charset(rest, WHITESPACE)) {
                *ret = USEC_INFINITY;
                return 0;
        }

        do {
                r = read_term(&t, &term);
                if (r < 0)
                        return r;

                if (term >= USEC_INFINITY - total)
                        return -ERANGE;

                total += term;
                t += strspn(t, WHITESPACE);
        } while (*t);

        *ret = total;
        return 0;
}

char* format_timespan(char *buf, size_t l, usec_t t, usec_t accuracy) {
        assert(buf);
        assert(l > 0);

        if (t == 0 || t == USEC_INFINITY) {
                (void) snprintf(buf, l, "%s", t == 0 ? "0" : "infinity");
                return buf;
        }

        buf[0] = '\0';

        FOREACH_ELEMENT(u, units) {
                size_t n = strlen(buf);

                assert(u->usec > 0);

                if (t < u->usec || (t < accuracy && n > 0))
                        continue;

                const char *space = n > 0 ? " " : "";
                usec_t whole = t / u->usec, rest = t % u->usec, decimals = rest;
                int n_decimals = 0;

                /* Below a minute, the rest is shown as decimals, as far as the accuracy reaches. */
                if (t < USEC_PER_MINUTE && rest > 0) {
                        for (usec_t i = u->usec; i > 1; i /= 10)
                                n_decimals++;
                        for (usec_t i = accuracy; i > 1; i /= 10, decimals /= 10)
                                n_decimals--;
                }

                if (n_decimals > 0) {
                        (void) snprintf(buf + n, l - n, "%s%" PRIu64 ".%0*" PRIu64 "%s",
                                        space, whole, MIN(n_decimals, 6), decimals, u->names[0]);
                        break;
                }

                (void) snprintf(buf + n, l - n, "%s%" PRIu64 "%s", space, whole, u->names[0]);
                t = rest;
        }

        return buf;
}
