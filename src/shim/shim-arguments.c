/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <getopt.h>

#include "extract-word.h"
#include "log.h"
#include "pager.h"
#include "parse-argument.h"
#include "pretty-print.h"
#include "shim-arguments.h"
#include "strv.h"

/* The options that the verb gets from systemd-analyze, in the form of SANDBOX_OPTION_LIST. */
#define GENERAL_OPTION_LIST(X)                                                                          \
        X(HELP, 'h', "help", NONE, NULL, "Show this help")                                              \
        X(VERSION, 0, "version", NONE, NULL, "Show the version")                                        \
        X(SYSTEM, 0, "system", NONE, NULL, "Use the system's service manager")                          \
        X(USER, 0, "user", NONE, NULL, "Use the user's service manager")                                \
        X(QUIET, 'q', "quiet", NONE, NULL, "Do not show the summary")                                   \
        X(JSON, 0, "json", REQUIRED, "MODE", "Answer in JSON (pretty, short or off)")                   \
        X(NO_PAGER, 0, "no-pager", NONE, NULL, "Do not use a pager")                                    \
        X(DEBUGGER, 0, "debugger", REQUIRED, "NAME", "Use this debugger for --gdb")                     \
        X(DEBUGGER_ARGS, 'A', "debugger-arguments", REQUIRED, "ARGS",                                   \
          "Pass these arguments to the debugger")

/* Indexes into the table below. The verb's options come first, so that theirs is their SandboxOption. */
enum {
        LAST_SANDBOX_OPTION = _SANDBOX_OPTION_MAX - 1,
#define OPTION_INDEX(id, ...) OPTION_##id,
        GENERAL_OPTION_LIST(OPTION_INDEX)
        N_OPTIONS,
};

enum {
        ARGUMENT_NONE = no_argument,
        ARGUMENT_REQUIRED = required_argument,
        ARGUMENT_OPTIONAL = optional_argument,
};

typedef struct Option {
        char short_code;
        int argument;
        const char *long_code;
        const char *metavar;
        const char *help;
} Option;

#define OPTION_ENTRY(id, short_code, long_code, argument, metavar, help) \
        { short_code, ARGUMENT_##argument, long_code, metavar, help },

static const Option options[N_OPTIONS] = {
        SANDBOX_OPTION_LIST(OPTION_ENTRY)
        GENERAL_OPTION_LIST(OPTION_ENTRY)
};

#define HELP_COLUMN 30

void shim_arguments_done(ShimArguments *a) {
        assert(a);

        sandbox_options_done(&a->options);
        a->debugger_args = strv_free(a->debugger_args);
}

static void print_options(const char *heading, size_t first, size_t end) {
        printf("\n%s%s:%s\n", ansi_underline(), heading, ansi_normal());

        FOREACH_ARRAY(o, options + first, end - first) {
                int width = o->short_code ? printf("  -%c --%s", o->short_code, o->long_code) :
                                            printf("     --%s", o->long_code);

                if (o->argument != ARGUMENT_NONE)
                        width += printf(o->argument == ARGUMENT_OPTIONAL ? "[=%s]" : "=%s", o->metavar);

                if (width >= HELP_COLUMN) {
                        putchar('\n');
                        width = 0;
                }

                printf("%*s%s\n", HELP_COLUMN - width, "", o->help);
        }
}

static int finish_answer(void) {
        int r = fflush_and_check(stdout);

        return r < 0 ? log_error_errno(r, "Failed to write to standard output: %m") : 0;
}

static int help(PagerFlags pager_flags) {
        _cleanup_free_ char *link = NULL;

        if (terminal_urlify_man("sandbox-shell", "1", &link) < 0)
                return log_oom();

        pager_open(pager_flags);

        printf("sandbox-shell [OPTIONS...] UNIT [[--] COMMAND...]\n"
               "sandbox-shell [OPTIONS...] --file=PATH... [--name=NAME] [[--] COMMAND...]\n"
               "\n%sRun a shell or a command in the sandbox of a service, running or not.%s\n",
               ansi_highlight(), ansi_normal());
        print_options("Options", 0, _SANDBOX_OPTION_MAX);
        print_options("General options", _SANDBOX_OPTION_MAX, N_OPTIONS);
        printf("\nSee the %s for details.\n", link);

        return finish_answer();
}

/* Returns 0 if the option has been answered, so that nothing is left to do. */
static int apply_option(ShimArguments *a, int index, const char *argument) {
        SandboxOptions *o = &a->options;
        int r;

        switch (index) {

        case OPTION_HELP:
                return help(o->pager_flags);

        case OPTION_VERSION:
                puts("sandbox-shell " PROJECT_VERSION);
                return finish_answer();

        case OPTION_SYSTEM:
                o->scope = RUNTIME_SCOPE_SYSTEM;
                return 1;

        case OPTION_USER:
                o->scope = RUNTIME_SCOPE_USER;
                return 1;

        case OPTION_QUIET:
                o->quiet = true;
                return 1;

        case OPTION_JSON:
                return parse_json_argument(argument, &o->json_flags);

        case OPTION_NO_PAGER:
                o->pager_flags |= PAGER_DISABLE;
                return 1;

        case OPTION_DEBUGGER:
                o->debugger = argument;
                return 1;

        case OPTION_DEBUGGER_ARGS:
                o->debugger_args = NULL;
                a->debugger_args = strv_free(a->debugger_args);

                r = strv_split_full(&a->debugger_args, argument, WHITESPACE, EXTRACT_UNQUOTE);
                if (r < 0)
                        return log_error_errno(r, "Failed to split the debugger's arguments into words: %m");

                o->debugger_args = a->debugger_args;
                return 1;

        default:
                r = sandbox_options_set(o, index, argument);
                return r < 0 ? r : 1;
        }
}

/* What getopt_long() returns for an option */
static int option_code(const Option *o) {
        return o->short_code ?: UCHAR_MAX + 1 + (int) (o - options);
}

static int find_option(int code) {
        FOREACH_ELEMENT(o, options)
                if (option_code(o) == code)
                        return (int) (o - options);

        return -EINVAL;
}

int shim_arguments_parse(ShimArguments *a, int argc, char *argv[]) {
        struct option long_options[N_OPTIONS + 1] = {};
        int r;

        assert(a);
        assert(argv);

        if (argc < 1)
                return log_error_errno(SYNTHETIC_ERRNO(EINVAL), "The argument list is empty.");

        /* With "-", other words are returned in their place, as code 1. */
        char short_options[3 * N_OPTIONS + 2] = "-", *end = short_options + 1;

        FOREACH_ELEMENT(o, options) {
                long_options[o - options] = (struct option) {
                        .name = o->long_code,
                        .has_arg = o->argument,
                        .val = option_code(o),
                };

                if (o->short_code) {
                        *end++ = o->short_code;
                        end = stpcpy(end, o->argument == ARGUMENT_OPTIONAL ? "::" :
                                          o->argument == ARGUMENT_REQUIRED ? ":" : "");
                }
        }

        optind = 0;
        for (;;) {
                int code = getopt_long(argc, argv, short_options, long_options, /* longindex= */ NULL);
                if (code < 0)
                        break;

                if (code == 1) {
                        r = sandbox_options_set_unit(&a->options, optarg);
                        if (r < 0)
                                return r;
                        if (r > 0)
                                continue;

                        /* That word begins the command. */
                        optind--;
                        break;
                }

                /* getopt_long() has explained the mistake. */
                int index = find_option(code);
                if (index < 0)
                        return index;

                r = apply_option(a, index, optarg);
                if (r <= 0)
                        return r;
        }

        r = sandbox_options_finish(&a->options, argv + optind);
        return r < 0 ? r : 1;
}
