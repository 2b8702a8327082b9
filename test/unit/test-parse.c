/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "parse-util.h"
#include "suite.h"
#include "time-util.h"

typedef struct Case {
        const char *text;
        int result;
        uint64_t value;
} Case;

static void check_case(const Case *c, int (*parse)(const char *text, uint64_t *ret)) {
        uint64_t value = 0;

        ck_assert_int_eq(parse(c->text, &value), c->result);
        ck_assert_uint_eq(value, c->value);
}

static const Case numbers[] = {
        { " 12", 0, 12 }, { "0x1f", 0, 31 }, { "017", 0, 15 }, { "0o17", 0, 15 }, { "0b11", 0, 3 },
        { "4294967295", 0, UINT_MAX }, { "18446744073709551616", -ERANGE }, { "-1", -ERANGE },
        { "", -EINVAL }, { "1 ", -EINVAL }, { "1x", -EINVAL },
};

TEST_EACH(number, numbers) {
        unsigned value = 0;

        ck_assert_int_eq(safe_atou(numbers[_i].text, &value), numbers[_i].result);
        ck_assert_uint_eq(value, numbers[_i].value);
}

TEST(narrow_numbers) {
        unsigned number;
        mode_t mode;

        ck_assert_int_eq(safe_atou("4294967296", &number), -ERANGE);
        ck_assert_int_eq(parse_mode("10000", &mode), -ERANGE);
        ck_assert_int_eq(parse_mode("+755", &mode), -EINVAL);
        ck_assert_int_eq(parse_mode("8", &mode), -EINVAL);
        ck_assert_ok(parse_mode("2755", &mode));
        ck_assert_uint_eq(mode, 02755);
}

TEST(boolean) {
        ck_assert_int_eq(parse_boolean("YES"), 1);
        ck_assert_int_eq(parse_boolean("off"), 0);
        ck_assert_int_eq(parse_boolean("yes "), -EINVAL);
        ck_assert_int_eq(parse_boolean(NULL), -EINVAL);
}

static int parse_binary_size(const char *text, uint64_t *ret) {
        return parse_size(text, 1024, ret);
}

static const Case sizes[] = {
        { "5", 0, 5 }, { "1.5K", 0, 1536 }, { "1M 2K 3", 0, 1050627 }, { "2 B", 0, 2 },
        { "16E", -ERANGE }, { "-1K", -ERANGE }, { "1K 1M", -EINVAL }, { "1k", -EINVAL }, { "", -EINVAL },
};

TEST_EACH(size, sizes) {
        check_case(sizes + _i, parse_binary_size);
}

static const Case spans[] = {
        { "2", 0, 2000000 }, { " .5 s ", 0, 500000 }, { "1min30s", 0, 90000000 }, { "1m 1ms", 0, 60001000 },
        { "1M", 0, USEC_PER_MONTH }, { "3\u00b5s", 0, 3 }, { "infinity", 0, USEC_INFINITY },
        { "-1", -ERANGE }, { "600000y", -ERANGE }, { "", -EINVAL }, { "1.", -EINVAL }, { "1.2.3", -EINVAL },
        { "1 x", -EINVAL }, { "300000y 300000y", -ERANGE },
};

TEST_EACH(span, spans) {
        check_case(spans + _i, parse_sec);
}

TEST(format_timespan) {
        ck_assert_str_eq(FORMAT_TIMESPAN(0, 1), "0");
        ck_assert_str_eq(FORMAT_TIMESPAN(USEC_INFINITY, 1), "infinity");
        ck_assert_str_eq(FORMAT_TIMESPAN(2050000, USEC_PER_MSEC), "2.050s");
        ck_assert_str_eq(FORMAT_TIMESPAN(90500000, USEC_PER_SEC), "1min 30s");
}

TEST(timespan_round_trip) {
        for (int i = 0; i < 2000; i++) {
                usec_t span = (usec_t) random_below(1000000) << random_below(40), parsed;

                ck_assert_ok(parse_sec(FORMAT_TIMESPAN(span, 1), &parsed));
                ck_assert_uint_eq(parsed, span);
        }
}
