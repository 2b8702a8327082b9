/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <stdio.h>
#include <stdlib.h>

#include "alloc-util.h"
#include "extract-word.h"
#include "fuzz.h"
#include "string-util.h"
#include "strv.h"
#include "utf8.h"

char* copy_input(const uint8_t *data, size_t size) {
        char *text = new0(char, size + 1);

        assert_se(text);
        return memcpy(text, data, size);
}

void assert_same(const char *actual, const char *expected) {
        if (streq_ptr(actual, expected))
                return;

        fprintf(stderr, "Got      <%s>\nExpected <%s>\n", SANDBOX_SAFE(actual), SANDBOX_SAFE(expected));
        abort();
}

void assert_printable(const char *text) {
        assert_se(text && utf8_is_valid(text));

        for (const unsigned char *p = (const unsigned char*) text; *p; p++) {
                bool c0 = p[0] < ' ' || p[0] == 0x7f, c1 = p[0] == 0xc2 && p[1] < 0xa0;

                assert_se(!c0 && !c1);
        }
}

static bool append_split(char ***l, const char *text, const char *separators, ExtractFlags flags) {
        for (;;) {
                char *word;

                int r = extract_first_word(&text, &word, separators, flags);
                if (r <= 0)
                        return r == 0;

                assert_se(strv_consume(l, word) >= 0);
        }
}

static bool append_tuples(char ***l, const char *value, ExtractFlags outer, ExtractFlags inner) {
        _cleanup_strv_free_ char **words = NULL;

        if (!append_split(&words, value, WHITESPACE, EXTRACT_UNQUOTE|outer))
                return false;

        STRV_FOREACH(word, words)
                if (!append_split(l, *word, ":", EXTRACT_DONT_COALESCE_SEPARATORS|inner))
                        return false;

        return true;
}

bool split_as_manager(const char *value, SandboxSyntax syntax, char ***ret) {
        *ret = NULL;

        switch (syntax) {

        case SANDBOX_SYNTAX_WORDS:
                return append_split(ret, value, WHITESPACE, EXTRACT_UNQUOTE);

        case SANDBOX_SYNTAX_C_WORDS:
                return append_split(ret, value, WHITESPACE, EXTRACT_UNQUOTE|EXTRACT_CUNESCAPE);

        case SANDBOX_SYNTAX_FIELDS:
                return append_split(ret, value, ":", EXTRACT_DONT_COALESCE_SEPARATORS);

        case SANDBOX_SYNTAX_TUPLES:
                return append_tuples(ret, value, EXTRACT_RETAIN_ESCAPE, EXTRACT_CUNESCAPE|EXTRACT_UNESCAPE_SEPARATORS);

        case SANDBOX_SYNTAX_NESTED:
                return append_tuples(ret, value, /* outer= */ 0, /* inner= */ 0);

        default:
                assert_se(strv_extend(ret, value) >= 0);
                return true;
        }
}
