/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <sys/wait.h>
#include <unistd.h>

#include "module.h"
#include "strv.h"

static const char* const unprintable[][2] = {
        { "plain \\ text",    "plain \\ text"        },
        { "\033[2J\r\n\t",    "\\x1b[2J\\x0d\\x0a\\x09" },
        { "\x7f",             "\\x7f"                },
        { "\xc3\xbc",         "\xc3\xbc"             },
        { "\xc2\x9b",         "\\xc2\\x9b"           }, /* CSI */
        { "\xc3",             "\\xc3"                },
        { "\xc0\xaf",         "\\xc0\\xaf"           }, /* An overlong slash */
};

TEST_EACH(unprintable, unprintable) {
        _cleanup_free_ char *escaped = sandbox_escape_unprintable(unprintable[_i][0]);

        ck_assert_str_eq(escaped, unprintable[_i][1]);
        ck_assert_str_eq(SANDBOX_SAFE(unprintable[_i][0]), unprintable[_i][1]);
}

TEST(change_of_direction_is_escaped) {
        const char override[] = { (char) 0xe2, (char) 0x80, (char) 0xae, 0 };

        ck_assert_str_eq(SANDBOX_SAFE(override), "\\xe2\\x80\\xae");
}

TEST(only_messages_are_cut_short) {
        char text[SANDBOX_SAFE_MAX] = {};

        memset(text, '\033', sizeof(text) - 1);

        _cleanup_free_ char *whole = sandbox_escape_unprintable(text);
        ck_assert_uint_eq(strlen(whole), strlen(text) * STRLEN("\\x1b"));
        ck_assert(endswith(SANDBOX_SAFE(text), "\\x1b..."));
}

static const char* const one_key_per_syntax[] = {
        "WorkingDirectory", "ReadWritePaths", "Environment", "ExecSearchPath", "BindPaths", "TemporaryFileSystem",
};

TEST_EACH(escaped_value_reads_back, one_key_per_syntax) {
        const char *key = one_key_per_syntax[_i];

        for (unsigned round = 0; round < 2000; round++) {
                _cleanup_(sandbox_items_done) SandboxItems items = {};
                _cleanup_free_ char *escaped = NULL;
                _cleanup_unit_ SandboxUnit u = empty_unit("app.service");
                char word[12] = "/";

                random_string(word + 1, sizeof(word) - 1, "nx2 \t\\\"':;%$");

                ck_assert_ok(sandbox_escape_value(word, sandbox_setting_find(key)->syntax, &escaped));
                ck_assert_ok(sandbox_unit_add_line(&u, SANDBOX_FROM_OPTION, /* file= */ NULL, 0, key, escaped, /* ret= */ NULL));
                ck_assert_ok(sandbox_unit_items(&u, key, &items));
                ck_assert_uint_eq(items.n, 1);
                assert_strv(items.items[0].fields, word);
        }
}

TEST(line_break_needs_c_escapes) {
        _cleanup_free_ char *escaped = NULL;

        ck_assert_int_eq(sandbox_escape_value("a\nb", SANDBOX_SYNTAX_WHOLE, &escaped), -EILSEQ);
        ck_assert_int_eq(sandbox_escape_value("a\rb", SANDBOX_SYNTAX_WORDS, &escaped), -EILSEQ);
        ck_assert_int_eq(sandbox_escape_value("\xff", SANDBOX_SYNTAX_TUPLES, &escaped), -EILSEQ);
        ck_assert_ok(sandbox_escape_value("\n\xff", SANDBOX_SYNTAX_C_WORDS, &escaped));
        ck_assert_str_eq(escaped, "\\x0a\\xff");
}

TEST(arguments) {
        _cleanup_free_ char *literal = NULL, *expanded = NULL;

        ck_assert_ok(sandbox_quote_arguments(STRV_MAKE("", ";", "a b", "%n$A"), /* expands_variables= */ false, &literal));
        ck_assert_str_eq(literal, " \"\" \\x3b a\\x20b %%n$A");

        ck_assert_ok(sandbox_quote_arguments(STRV_MAKE("$A"), /* expands_variables= */ true, &expanded));
        ck_assert_str_eq(expanded, " $$A");
}

TEST(bash_reads_back_a_quoted_word) {
        _cleanup_free_ char *script = strdup("printf '<%s>' >out"), *expected = NULL;
        int status;

        for (unsigned round = 0; round < 500; round++) {
                char word[8];

                random_string(word, sizeof(word), "a/ '\"\\$*~#\n\033\xff");

                _cleanup_free_ char *quoted = sandbox_quote_shell(word);
                ck_assert(strextend(&script, " ", quoted) && strextend(&expected, "<", word, ">"));
        }

        pid_t pid = fork();
        if (pid == 0) {
                execlp("bash", "bash", "-c", script, NULL);
                _exit(EXIT_FAILURE);
        }

        ck_assert_int_eq(waitpid(pid, &status, 0), pid);
        ck_assert_int_eq(status, 0);
        assert_file_contains("out", expected);
}

static const struct {
        const char *unit, *written;
        SandboxSyntax syntax;
        const char *pinned;
} specifiers[] = {
        { "a-b@c-d.service",  "%n %N %p %i %j", SANDBOX_SYNTAX_WHOLE,           "a-b@c-d.service a-b@c-d a-b c-d b" },
        { "a-b@c-d.service",  "%P %I %J %f",    SANDBOX_SYNTAX_WHOLE,           "a/b c/d b /c/d"                },
        { "a.service",        "%t %h %%n 5%",   SANDBOX_SYNTAX_WHOLE,           "%t %h %%n 5%"                  },
        { "a.service",        "%n",             SANDBOX_SYNTAX_PLAIN,           "%n"                            },
        { "a.service",        "%d/key",         SANDBOX_SYNTAX_WHOLE,           "/run/credentials/a.service/key" },
        { "a.service",        "%y %Y",          SANDBOX_SYNTAX_WHOLE,           "/missing/a.service /missing"   },
        { "a.service",        "%I",             SANDBOX_SYNTAX_WORDS,           "%i"                            }, /* No reset */
        { "a@b\\x2dc.service", "A=%i",          SANDBOX_SYNTAX_C_WORDS,         "A=b\\x5cx2dc"                  },
        { "a@\\x25n.service", "%I",             SANDBOX_SYNTAX_WHOLE,           "%%n"                           },
        { "a@b\\x20c.service", "'/%I'",         SANDBOX_SYNTAX_WORDS,           "'/'b\" \"c''"                  },
        { "a@b:c.service",    "/%i:/d",         SANDBOX_SYNTAX_TUPLES,          "/b\\:c:/d"                     },
        { "a@b:c.service",    "%i:/%i",         SANDBOX_SYNTAX_CREDENTIAL_PATH, "b\\:c:/b:c"                    },
        { "a.service",        "%p:%p",          SANDBOX_SYNTAX_CREDENTIAL_DATA, "a:%p"                          },
};

TEST_EACH(pin, specifiers) {
        _cleanup_unit_ SandboxUnit u = empty_unit(specifiers[_i].unit);
        _cleanup_free_ char *pinned = NULL;

        u.specifiers.fragment = "/missing/a.service";
        ck_assert_ok(sandbox_specifiers_pin(&u.specifiers, specifiers[_i].written, specifiers[_i].syntax, &pinned));
        ck_assert_str_eq(pinned, specifiers[_i].pinned);
}

TEST(old_manager_gets_to_reject_new_specifiers) {
        SandboxSpecifiers s = { .unit = "a.service", .fragment = "/a.service", .scope = RUNTIME_SCOPE_SYSTEM, .version = 247 };
        _cleanup_free_ char *pinned = NULL;

        ck_assert_ok(sandbox_specifiers_pin(&s, "%d %y", SANDBOX_SYNTAX_WHOLE, &pinned));
        ck_assert_str_eq(pinned, "%d %y");
}

TEST(instance_cannot_add_a_line) {
        _cleanup_unit_ SandboxUnit u = empty_unit("a@\\x0aUser\\x3droot.service");
        char *pinned;

        ck_assert_int_eq(sandbox_specifiers_pin(&u.specifiers, "/%I", SANDBOX_SYNTAX_WHOLE, &pinned), -EILSEQ);
}

TEST(resolve) {
        _cleanup_free_ char *system = NULL, *user = NULL, *old = NULL;
        SandboxSpecifiers s = { .unit = "a.service", .scope = RUNTIME_SCOPE_SYSTEM, .version = 254 };

        ck_assert_int_eq(sandbox_specifiers_resolve(&s, "%Z", &system), -EBADSLT);
        ck_assert_ok(sandbox_specifiers_resolve(&s, "%t %S %L %%t%i 5%", &system));
        ck_assert_str_eq(system, "/run /var/lib /var/log %t 5%");

        ck_assert_ok(setenv("XDG_STATE_HOME", "/state", /* overwrite= */ true));
        ck_assert_ok(setenv("XDG_CONFIG_HOME", "/config", /* overwrite= */ true));

        s.scope = RUNTIME_SCOPE_USER;
        ck_assert_ok(sandbox_specifiers_resolve(&s, "%S %L", &user));
        ck_assert_str_eq(user, "/state /state/log");

        s.version = 253;
        ck_assert_ok(sandbox_specifiers_resolve(&s, "%S %L", &old));
        ck_assert_str_eq(old, "/config /config/log");
}
