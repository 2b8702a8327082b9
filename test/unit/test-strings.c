/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "env-util.h"
#include "sort-util.h"
#include "string-util.h"
#include "strv.h"
#include "suite.h"
#include "utf8.h"

static void assert_strv(char * const *l, const char *expected) {
        _cleanup_free_ char *joined = strv_join(l, "|");

        ck_assert_str_eq(joined, expected);
}

TEST(affixes) {
        ck_assert_str_eq(startswith("abc", "ab"), "c");
        ck_assert_str_eq(endswith("abc", "bc"), "bc");
        ck_assert_ptr_null(startswith("a", "ab"));
        ck_assert_ptr_null(endswith("b", "ab"));
        ck_assert_str_eq(strstrip((char[]) { " \ta b\r\n" }), "a b");
}

TEST(extend) {
        _cleanup_free_ char *s = NULL;

        ck_assert_ptr_nonnull(strextend_with_separator(&s, ", ", "a", "b"));
        ck_assert_ok(strextendf_with_separator(&s, "-", "%i", 1));
        ck_assert_ptr_nonnull(strextend(&s, "x", "y"));
        ck_assert_str_eq(s, "a, b-1xy");

        ck_assert_int_eq(free_and_strdup(&s, s + 3), 1);
        ck_assert_int_eq(free_and_strdup(&s, "b-1xy"), 0);
}

TEST(strv) {
        _cleanup_strv_free_ char **l = strv_new("a", "b"), **empty = strv_copy(NULL);

        ck_assert(empty && strv_isempty(empty));

        ck_assert_int_eq(strv_extend(&l, NULL), 0);
        ck_assert_int_eq(strv_extend_many(&l, "c", NULL, "a"), 0);
        ck_assert_int_eq(strv_extend_strv(&l, STRV_MAKE("b", "d", "d"), /* filter_duplicates= */ true), 1);
        ck_assert_int_eq(strv_extendf(&l, "%i", 5), 0);
        assert_strv(l, "a|b|c|a|d|5");
}

TEST(environment) {
        char **environment = STRV_MAKE("A=1", "AB=2", "A=3", "B");

        ck_assert_str_eq(strv_env_get(environment, "A"), "3");
        ck_assert_ptr_null(strv_env_get(environment, "B"));

        ck_assert(env_name_is_valid("_a1"));
        FOREACH_STRING(name, "", "1a", "a-b", "a=")
                ck_assert(!env_name_is_valid(name));
}

static const char* const broken_utf8[] = {
        "\x80", "\xc3", "\xc3x", "\xc0\xaf", "\xe0\x80\xaf", "\xed\xa0\x80", "\xef\xbf\xbe", "\xef\xb7\x90",
        "\xf4\x90\x80\x80", "\xf8\x88\x80\x80\x80",
};

TEST_EACH(broken_utf8, broken_utf8) {
        ck_assert_ptr_null(utf8_is_valid(broken_utf8[_i]));
}

TEST(every_character) {
        unsigned n_valid = 0;

        for (char32_t c = 1; c <= 0x10FFFF; c++) {
                char bytes[4];
                size_t n = utf8_encode_unichar(bytes, c);

                n_valid += utf8_encoded_valid_unichar(bytes, n) == (int) n;
        }

        /* All but the surrogates and the non-characters */
        ck_assert_uint_eq(n_valid, 0x10FFFF - 2048 - 66);
        ck_assert_int_eq(utf8_encoded_valid_unichar("\u00e4", 1), -EINVAL);
}

static int compare_numbers(const unsigned *a, const unsigned *b) {
        return CMP(*a, *b);
}

TEST(grow_sort_and_search) {
        _cleanup_free_ unsigned *numbers = NULL;
        unsigned key = 70;

        typesafe_qsort(numbers, 0, compare_numbers);
        ck_assert_ptr_null(typesafe_bsearch(&key, numbers, 0, compare_numbers));

        for (unsigned i = 0; i < 100; i++) {
                ck_assert_ptr_nonnull(GREEDY_REALLOC(numbers, i + 1));
                numbers[i] = i * 37 % 100;
        }

        ck_assert_ptr_null(GREEDY_REALLOC(numbers, SIZE_MAX / 4));

        typesafe_qsort(numbers, 100, compare_numbers);
        ck_assert_ptr_eq(typesafe_bsearch(&key, numbers, 100, compare_numbers), numbers + key);
}
