/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The input is a list of words, separated by NULs. However they are quoted, they must read back the same. */

#include <stdlib.h>

#include "alloc-util.h"
#include "fuzz.h"
#include "string-util.h"
#include "strv.h"
#include "utf8.h"

/* A single one would start a specifier or a variable. */
static char* undouble(char *text, const char *characters) {
        char *out = text;

        for (const char *p = text; *p; p++) {
                if (strchr(characters, *p)) {
                        assert_se(p[1] == p[0]);
                        p++;
                }
                *out++ = *p;
        }

        *out = '\0';
        return text;
}

static void check_display(const char *word) {
        _cleanup_free_ char *once = sandbox_escape_unprintable(word);

        assert_printable(once);

        _cleanup_free_ char *twice = sandbox_escape_unprintable(once);
        assert_same(twice, once);

        const char *shown = SANDBOX_SAFE(word);
        assert_printable(shown);
        assert_se(streq(shown, once) || (endswith(shown, "...") && strneq(shown, once, strlen(shown) - STRLEN("..."))));
}

static void check_value(const char *word, SandboxSyntax syntax) {
        _cleanup_strv_free_ char **fields = NULL;
        _cleanup_free_ char *escaped = NULL;

        int r = sandbox_escape_value(word, syntax, &escaped);
        if (r < 0) {
                assert_se(r == -EILSEQ && syntax != SANDBOX_SYNTAX_C_WORDS);
                assert_se(strpbrk(word, NEWLINE) || !utf8_is_valid(word));
                return;
        }

        assert_se(!strpbrk(escaped, NEWLINE) && utf8_is_valid(escaped));
        assert_se(split_as_manager(escaped, syntax, &fields) && strv_length(fields) == 1);
        assert_same(undouble(fields[0], "%"), word);
}

static void check_arguments(char **words, bool expands_variables) {
        _cleanup_strv_free_ char **back = NULL;
        _cleanup_free_ char *quoted = NULL;

        assert_se(sandbox_quote_arguments(words, expands_variables, &quoted) >= 0);
        assert_printable(quoted);

        /* The manager would take a bare semicolon for the start of another command. */
        assert_se(!strchr(quoted, ';'));

        assert_se(split_as_manager(quoted, SANDBOX_SYNTAX_C_WORDS, &back) && strv_length(back) == strv_length(words));
        for (size_t i = 0; words && words[i]; i++)
                assert_same(undouble(back[i], expands_variables ? "%$" : "%"), words[i]);
}

static void check_shell(const char *word) {
        _cleanup_free_ char *quoted = sandbox_quote_shell(word), *back = new0(char, strlen(word) + 1);
        bool in_quotes = false;
        char *out = back;

        assert_printable(quoted);
        assert_se(back && !isempty(quoted));

        for (const char *p = quoted; *p; p++)
                if (*p == '\'')
                        in_quotes = !in_quotes;
                else if (in_quotes)
                        *out++ = *p;
                else if (startswith(p, "\\'"))
                        *out++ = *++p;
                else if (startswith(p, "$'\\x")) {
                        char *end;

                        *out++ = (char) strtol(p + STRLEN("$'\\x"), &end, 16);
                        assert_se(*end == '\'');
                        p = end;
                } else {
                        assert_se(!strchr(" \"#$&()*;<>?[\\]`{|}~!", *p));
                        *out++ = *p;
                }

        assert_se(!in_quotes);
        assert_same(back, word);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
        _cleanup_free_ char *text = copy_input(data, size);
        _cleanup_strv_free_ char **words = NULL;

        for (const char *word = text; word <= text + size; word += strlen(word) + 1) {
                assert_se(strv_extend(&words, word) >= 0);
                check_display(word);
                check_shell(word);

                if (!isempty(word))
                        for (SandboxSyntax syntax = SANDBOX_SYNTAX_WHOLE; syntax <= SANDBOX_SYNTAX_NESTED; syntax++)
                                check_value(word, syntax);
        }

        check_arguments(words, /* expands_variables= */ false);
        check_arguments(words, /* expands_variables= */ true);
        return 0;
}
