/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <unistd.h>

#include "fileio.h"
#include "shim-arguments.h"
#include "string-util.h"
#include "strv.h"
#include "suite.h"

typedef struct Parsed {
        char **argv;
        ShimArguments arguments;
        int result;
} Parsed;

static void parsed_done(Parsed *p) {
        shim_arguments_done(&p->arguments);
        strv_free(p->argv);
}

static Parsed parse(const char *words) {
        _cleanup_free_ char *line = strjoin("sandbox-shell|", words);
        Parsed p = { .argv = strv_split(line, "|"), .arguments.options = SANDBOX_OPTIONS_INIT };

        p.result = shim_arguments_parse(&p.arguments, (int) strv_length(p.argv), p.argv);
        return p;
}

static const struct {
        const char *words, *unit, *command;
        bool quiet;
} lines[] = {
        { "a",                "a",  "",          false },
        { "-q|a|ls|-l",       "a",  "ls|-l",     true  },
        { "a|-q|ls|--|--why", "a",  "ls|--|--why", true },
        { "a|ls|-q",          "a",  "ls|-q",     false },
        { "a|--|-q",          "a",  "-q",        false },
        { "--|-a|ls",         "-a", "ls",        false },
        { "--file=/f|ls|-q",  NULL, "ls|-q",     false },
        { "--strace|a|ls",    "a",  "ls",        false },
};

TEST_EACH(end_of_options, lines) {
        _cleanup_(parsed_done) Parsed p = parse(lines[_i].words);
        _cleanup_free_ char *command = strv_join(p.arguments.options.command, "|");

        ck_assert_int_gt(p.result, 0);
        ck_assert_pstr_eq(p.arguments.options.unit, lines[_i].unit);
        ck_assert_str_eq(command, lines[_i].command);
        ck_assert_int_eq(p.arguments.options.quiet, lines[_i].quiet);
}

TEST(general_options) {
        _cleanup_(parsed_done) Parsed p =
                parse("--user|--no-pager|--gdb|--debugger=lldb|-Ax|-A|-o 'a b'|-pA=1|a|ls");
        const SandboxOptions *o = &p.arguments.options;
        _cleanup_free_ char *debugger_args = strv_join(o->debugger_args, "|");

        ck_assert_int_gt(p.result, 0);
        ck_assert_int_eq(o->scope, RUNTIME_SCOPE_USER);
        ck_assert_int_eq(o->pager_flags, PAGER_DISABLE);
        ck_assert_str_eq(o->debugger, "lldb");
        ck_assert_str_eq(debugger_args, "-o|a b");
        ck_assert_str_eq(o->properties[0], "A=1");
}

static const char* const mistakes[] = {
        "", "a|--nonsense", "a|-x", "a|-p", "a|--print=1", "a|--json=xml", "a|-A|'",
};

TEST_EACH(mistake, mistakes) {
        _cleanup_free_ char *message = NULL;

        redirect_to_file(STDERR_FILENO, "err");

        _cleanup_(parsed_done) Parsed p = parse(mistakes[_i]);
        ck_assert_int_eq(p.result, -EINVAL);
        ck_assert_ok(read_full_file("err", &message, /* ret_size= */ NULL));
        ck_assert(!isempty(message));
}

TEST(help) {
        _cleanup_free_ char *text = NULL;

        ck_assert_ok(clearenv());
        redirect_to_file(STDOUT_FILENO, "help");

        _cleanup_(parsed_done) Parsed p = parse("--help");
        ck_assert_int_eq(p.result, 0);
        ck_assert_ok(read_full_file("help", &text, /* ret_size= */ NULL));

        for (SandboxOption option = 0; option < _SANDBOX_OPTION_MAX; option++) {
                _cleanup_free_ char *spelled = strjoin(" --", sandbox_option_to_string(option));
                ck_assert_ptr_nonnull(strstr(text, spelled));
        }

        _cleanup_strv_free_ char **rows = strv_split(text, "\n");
        STRV_FOREACH(row, rows)
                ck_assert_msg(strlen(*row) <= 80, "Too wide: %s", *row);
}
