/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "extract-word.h"
#include "string-util.h"
#include "strv.h"
#include "suite.h"

static const struct {
        const char *text;
        const char *separators;
        ExtractFlags flags;
        const char *words; /* Each in brackets, or NULL if the text is refused */
} cases[] = {
        { " \t",                  NULL, 0,                                        ""                   },
        { " a  b\n",              NULL, 0,                                        "[a][b]"             },
        { "a\\ b \\n",            NULL, 0,                                        "[a b][n]"           },
        { "'a b'",                NULL, 0,                                        "['a][b']"           },
        { "a\\ b",                NULL, EXTRACT_RETAIN_ESCAPE,                    "[a\\][b]"           },
        { "a'b c'\"d'\" ''",      NULL, EXTRACT_UNQUOTE,                          "[ab cd'][]"         },
        { "'a\\'b'",              NULL, EXTRACT_UNQUOTE,                          "[a'b]"              },
        { "'a b",                 NULL, EXTRACT_UNQUOTE,                          NULL                 },
        { "a\\",                  NULL, 0,                                        NULL                 },
        { "a\\",                  NULL, EXTRACT_UNESCAPE_RELAX,                   "[a\\]"              },
        { "'a\\",                 NULL, EXTRACT_UNQUOTE|EXTRACT_UNESCAPE_RELAX,   NULL                 },
        { "\\t\\s\\x41\\101\\\\", NULL, EXTRACT_CUNESCAPE,                        "[\t AA\\]"          },
        { "\\u00e4\\U0001F600",   NULL, EXTRACT_CUNESCAPE,                        "[\u00e4\U0001F600]" },
        { "\\xff",                NULL, EXTRACT_CUNESCAPE,                        "[\xff]"             },
        { "\\x00",                NULL, EXTRACT_CUNESCAPE,                        NULL                 },
        { "\\x4",                 NULL, EXTRACT_CUNESCAPE,                        NULL                 },
        { "\\400",                NULL, EXTRACT_CUNESCAPE,                        NULL                 },
        { "\\ud800",              NULL, EXTRACT_CUNESCAPE,                        NULL                 },
        { "\\U00110000",          NULL, EXTRACT_CUNESCAPE,                        NULL                 },
        { "a\\ b",                NULL, EXTRACT_CUNESCAPE,                        NULL                 },
        { "\\q\\n",               NULL, EXTRACT_CUNESCAPE|EXTRACT_UNESCAPE_RELAX, "[\\q\n]"            },
        { "a\\:b:c\\\\",          ":",  EXTRACT_UNESCAPE_SEPARATORS,              "[a:b][c\\]"         },
        { "a\\n",                 ":",  EXTRACT_UNESCAPE_SEPARATORS,              NULL                 },
        { ":a::b:",               ":",  EXTRACT_DONT_COALESCE_SEPARATORS,         "[][a][][b][]"       },
        { "",                     ":",  EXTRACT_DONT_COALESCE_SEPARATORS,         "[]"                 },
};

TEST_EACH(words, cases) {
        _cleanup_strv_free_ char **words = NULL;
        _cleanup_free_ char *seen = NULL;
        int r;

        r = strv_split_full(&words, cases[_i].text, cases[_i].separators, cases[_i].flags);
        ck_assert_int_eq(r, cases[_i].words ? (int) strv_length(words) : -EINVAL);

        STRV_FOREACH(w, words)
                ck_assert_ok(strextendf(&seen, "[%s]", *w));
        ck_assert_str_eq(strempty(seen), strempty(cases[_i].words));
}

TEST(position) {
        _cleanup_free_ char *first = NULL, *second = NULL, *third = NULL;
        const char *p = "a  b ";

        ck_assert_int_eq(extract_first_word(&p, &first, /* separators= */ NULL, /* flags= */ 0), 1);
        ck_assert_str_eq(p, "b ");
        ck_assert_int_eq(extract_first_word(&p, &second, /* separators= */ NULL, /* flags= */ 0), 1);
        ck_assert_ptr_null(p);
        ck_assert_int_eq(extract_first_word(&p, &third, /* separators= */ NULL, /* flags= */ 0), 0);
        ck_assert_ptr_null(third);
}

TEST(quoting_round_trip) {
        for (int i = 0; i < 2000; i++) {
                _cleanup_free_ char *quoted = strdup("\""), *word = NULL;
                char original[100];

                random_string(original, sizeof(original), "ax0 \t\n\\\"'\xff");
                for (const char *c = original; *c; c++)
                        if (strchr("\\\"", *c) || random_below(4) == 0)
                                ck_assert_ok(strextendf(&quoted, "\\%03o", (uint8_t) *c));
                        else
                                ck_assert_ok(strextendf(&quoted, "%c", *c));
                ck_assert_ptr_nonnull(strextend(&quoted, "\" next"));

                const char *p = quoted;
                ck_assert_ok(extract_first_word(&p, &word, WHITESPACE, EXTRACT_UNQUOTE|EXTRACT_CUNESCAPE));
                ck_assert_str_eq(word, original);
                ck_assert_str_eq(p, "next");
        }
}
