/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* These pass with libsystemd's implementation as with ours, whichever the build has picked. */

#include "sd-json.h"

#include "alloc-util.h"
#include "memstream-util.h"
#include "suite.h"

#define _cleanup_json_ _cleanup_(sd_json_variant_unrefp)

static void assert_prints(sd_json_variant *v, sd_json_format_flags_t flags, const char *expected) {
        _cleanup_(memstream_done) MemStream m = {};
        _cleanup_free_ char *text = NULL;

        ck_assert_ptr_nonnull(memstream_init(&m));
        ck_assert_ok(sd_json_variant_dump(v, flags, m.f, /* prefix= */ NULL));
        ck_assert_ok(memstream_finalize(&m, &text, /* ret_size= */ NULL));
        ck_assert_str_eq(text, expected);
}

TEST(values) {
        _cleanup_json_ sd_json_variant *v = NULL;

        ck_assert_ok(sd_json_buildo(&v,
                                    SD_JSON_BUILD_PAIR_STRING("a", "\"\\/\b\f\n\r\t\x1b\u00e4"),
                                    SD_JSON_BUILD_PAIR_STRING("b", NULL),
                                    SD_JSON_BUILD_PAIR_UNSIGNED("c", UINT64_MAX),
                                    SD_JSON_BUILD_PAIR_BOOLEAN("d", true),
                                    SD_JSON_BUILD_PAIR_BOOLEAN("e", false),
                                    SD_JSON_BUILD_PAIR_STRV("f", STRV_MAKE("x", "")),
                                    SD_JSON_BUILD_PAIR_STRV("g", NULL),
                                    SD_JSON_BUILD_PAIR_VARIANT("h", NULL)));
        assert_prints(v, SD_JSON_FORMAT_NEWLINE,
                      "{\"a\":\"\\\"\\\\/\\b\\f\\n\\r\\t\\u001b\u00e4\",\"b\":null,"
                      "\"c\":18446744073709551615,"
                      "\"d\":true,\"e\":false,\"f\":[\"x\",\"\"],\"g\":[],\"h\":null}\n");
}

TEST(invalid_utf8) {
        _cleanup_json_ sd_json_variant *v = NULL;

        ck_assert_int_eq(sd_json_buildo(&v, SD_JSON_BUILD_PAIR_STRING("a", "\xff")), -EUCLEAN);
        ck_assert_int_eq(sd_json_buildo(&v, SD_JSON_BUILD_PAIR_STRV("a", STRV_MAKE("\xff"))), -EUCLEAN);
        ck_assert_ptr_null(v);
}

TEST(pretty) {
        _cleanup_json_ sd_json_variant *empty = NULL, *list = NULL, *v = NULL;

        ck_assert_ok(sd_json_variant_new_array(&empty, /* array= */ NULL, 0));
        ck_assert_ok(sd_json_variant_append_arraybo(&list, SD_JSON_BUILD_PAIR_UNSIGNED("n", 1)));
        ck_assert_ok(sd_json_variant_append_arraybo(&list, SD_JSON_BUILD_PAIR_UNSIGNED("n", 2)));
        ck_assert_ok(sd_json_buildo(&v,
                                    SD_JSON_BUILD_PAIR_VARIANT("a", empty),
                                    SD_JSON_BUILD_PAIR_VARIANT("b", list)));
        assert_prints(v, SD_JSON_FORMAT_PRETTY,
                      "{\n\t\"a\" : [],\n\t\"b\" : [\n"
                      "\t\t{\n\t\t\t\"n\" : 1\n\t\t},\n"
                      "\t\t{\n\t\t\t\"n\" : 2\n\t\t}\n\t]\n}\n");
}
