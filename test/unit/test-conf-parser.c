/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "conf-parser.h"
#include "fileio.h"
#include "string-util.h"
#include "suite.h"

#define BOM "\xef\xbb\xbf"

static int record(CONFIG_PARSER_ARGUMENTS) {
        return strextendf_with_separator(userdata, "|", "%u:%s.%s=%s", line, strempty(section), lvalue, rvalue);
}

static int accept_all(const void *table, const char *section, const char *lvalue,
                      ConfigParserCallback *ret_func, int *ret_ltype, void **ret_data, void *userdata) {
        *ret_func = record;
        return 1;
}

static int parse(const char *text, size_t size, const char *sections, char **seen) {
        _cleanup_fclose_ FILE *f = fmemopen((char*) text, size, "r");

        ck_assert_ptr_nonnull(f);
        log_set_max_level(LOG_CRIT);

        return config_parse(/* unit= */ NULL, "test", f, sections, accept_all, /* table= */ NULL, /* flags= */ 0,
                            seen, /* ret_stat= */ NULL);
}

#define TEXT(literal) literal, STRLEN(literal)

static const struct {
        const char *text;
        size_t size;
        int result;
        const char *seen;
} files[] = {
        { TEXT("[S]\n a = b c \nd=\ne==f"),               1,        "2:S.a=b c|3:S.d=|4:S.e==f" },
        { TEXT("[S]\r\na=1\r\nb=2\rc=3\0d=4\n\re=5"),     1,        "2:S.a=1|3:S.b=2|4:S.c=3|5:S.d=4|6:S.e=5" },
        { TEXT("[S]\n\n\r\n\0a=1"),                       1,        "4:S.a=1" },
        { TEXT("[S]\n #a=1\n;b=2\nc=3 # d"),              1,        "4:S.c=3 # d" },
        { TEXT("[S]\nno equals\n=1\na=1"),                1,        "4:S.a=1" },
        { TEXT("a=1\n[T]\nb=2\n[S]\nc=3"),                1,        "5:S.c=3" },

        /* Continuations */
        { TEXT("[S]\na=1\\\n  2\\\n3"),                   1,        "4:S.a=1   2 3" },
        { TEXT("[S]\na=1\\\n# x\n; y \\\n2"),             1,        "5:S.a=1 2" },
        { TEXT("[S]\n# x \\\na=1"),                       1,        "3:S.a=1" },
        { TEXT("[S]\na=1\\\n\nb=2"),                      1,        "3:S.a=1|4:S.b=2" },
        { TEXT("[S]\na=1\\\\\nb=2\\\\\\\n3"),             1,        "2:S.a=1\\\\|4:S.b=2\\\\ 3" },
        { TEXT("[S]\na=1\\ \nb=2"),                       1,        "2:S.a=1\\|3:S.b=2" },
        { TEXT("[S]\na=1\\\n[T]\nb=2"),                   1,        "3:S.a=1 [T]|4:S.b=2" },
        { TEXT("[S]\na=1\\"),                             1,        "3:S.a=1" },

        /* The byte order mark is removed once, on any line, and after comments are recognised. */
        { TEXT(BOM "[S]\na=1"),                           1,        "2:S.a=1" },
        { TEXT("[S]\n" BOM "#a=1\n" BOM "b=2"),           1,        "2:S.#a=1|3:S." BOM "b=2" },

        /* What came before a failure has been reported. */
        { TEXT("[S]\na=1\nb=\xff\nc=3"),                  -EINVAL,  "2:S.a=1" },
        { TEXT("[S]\n#\xff\na=1"),                        1,        "3:S.a=1" },
        { TEXT("[S]\na=1\n[T\nb=2"),                      -EBADMSG, "2:S.a=1" },
        { TEXT("[S] # x\na=1"),                           -EBADMSG, NULL },
        { TEXT("["),                                      -EBADMSG, NULL },
        { TEXT("[]"),                                     -EBADMSG, NULL },
        { TEXT("[a\"b]"),                                 -EBADMSG, NULL },
};

TEST_EACH(syntax, files) {
        _cleanup_free_ char *seen = NULL;

        ck_assert_int_eq(parse(files[_i].text, files[_i].size, "S\0", &seen), files[_i].result);
        ck_assert_pstr_eq(seen, files[_i].seen);
}

TEST(any_section) {
        _cleanup_free_ char *seen = NULL;

        ck_assert_int_eq(parse(TEXT("a=1\n[T]\nb=2"), /* sections= */ NULL, &seen), 1);
        ck_assert_str_eq(seen, "1:.a=1|3:T.b=2");
}



TEST(line_limit) {
        _cleanup_free_ char *text = new(char, LONG_LINE_MAX), *seen = NULL;

        ck_assert_ptr_nonnull(text);
        memset(text, 'a', LONG_LINE_MAX);

        ck_assert_int_eq(parse(text, LONG_LINE_MAX - 1, /* sections= */ NULL, &seen), 1);
        ck_assert_int_eq(parse(text, LONG_LINE_MAX, /* sections= */ NULL, &seen), -ENOBUFS);
}

/* A million lines, which would also exceed the time limit if joining them were quadratic */
TEST(joined_limit) {
        size_t size = 2 * ((size_t) LONG_LINE_MAX + 1);
        _cleanup_free_ char *text = new(char, size), *seen = NULL;

        ck_assert_ptr_nonnull(text);
        for (size_t i = 0; i < size; i++)
                text[i] = i % 2 == 0 ? '\\' : '\n';

        ck_assert_int_eq(parse(text, size - 2, /* sections= */ NULL, &seen), 1);
        ck_assert_int_eq(parse(text, size, /* sections= */ NULL, &seen), -ENOBUFS);
}

TEST(line_endings_make_no_difference) {
        for (int i = 0; i < 2000; i++) {
                _cleanup_free_ char *with_lf = NULL, *with_crlf = NULL, *seen_lf = NULL, *seen_crlf = NULL;

                for (int j = 0; j < 6; j++) {
                        char line[6];

                        random_string(line, sizeof(line), "aa==\\ #");
                        ck_assert(strextend(&with_lf, line, "\n") && strextend(&with_crlf, line, "\r\n"));
                }

                ck_assert_int_eq(parse(with_lf, strlen(with_lf), /* sections= */ NULL, &seen_lf), 1);
                ck_assert_int_eq(parse(with_crlf, strlen(with_crlf), /* sections= */ NULL, &seen_crlf), 1);
                ck_assert_pstr_eq(seen_lf, seen_crlf);
        }
}
