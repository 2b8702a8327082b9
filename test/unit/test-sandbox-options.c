/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <unistd.h>

#include "fileio.h"
#include "module.h"
#include "shim-arguments.h"
#include "strv.h"

/* A command line and its error, or NULL if it is accepted. */
static const char* const lines[][2] = {
        { "a|--why|--bisect|--settle=1",    NULL                                          },
        { "a|--print|--exec-start|--join",  NULL                                          },
        { "a|--gdb|--exec-start",           NULL                                          },
        { "./a.service|--name=b",           NULL                                          },
        { "a|--explain=/a|--json=short",    NULL                                          },
        { "a|-t|-P",                        "--pty cannot be combined with --pipe"        },
        { "a|--strace|--gdb|ls",            "--strace cannot be combined with --gdb"      },
        { "a|--why|--print",                "--print cannot be combined with --why"       },
        { "a|--bisect|--no-preflight",      "--bisect cannot be combined with --no-preflight" },
        { "a|--mounts|--exec-start",        "--mounts cannot be combined with --exec-start" },
        { "a|--exec-start|--exec-start-pre", "cannot be combined"                         },
        { "a|--file=/b",                    "not both"                                    },
        { "a|--name=b",                     "--name= only applies"                        },
        { "a|--mounts|ls",                  "--mounts takes no command"                   },
        { "a|--shell=/bin/sh|ls",           "--shell takes no command"                    },
        { "a|--why|--exec-start-pre",       "needs a command"                             },
        { "a|--gdb",                        "--gdb needs a command"                       },
        { "a|--settle=1",                   "--settle= only applies"                      },
        { "a|--why|--settle=0",             "above zero"                                  },
        { "a|--debugger=lldb",              "only apply to --gdb"                         },
        { "a|--json=short",                 "--json= only applies"                        },
        { "a|--drop=",                      "is empty"                                    },
        { "a|--drop=User=b",                "name of a setting"                           },
        { "a|-pUser",                       "KEY=VALUE"                                   },
        { "a|-p#User=b",                    "KEY=VALUE"                                   },
        { "a|--drop=\033[2J",               "'\\x1b[2J'"                                  },
        { "a|-pUser=secret\nGroup=b",       "line break"                                  },
        { "a|-pUser=secret\rGroup=b",       "line break"                                  },
        { "a|-pUser=secret\xff",            "UTF-8"                                       },
        { "a|-E1=secret",                   "not a valid name"                            },
};

TEST_EACH(combination, lines) {
        _cleanup_free_ char *line = strjoin("sandbox-shell|", lines[_i][0]), *message = NULL;
        _cleanup_strv_free_ char **argv = strv_split(line, "|");
        _cleanup_(shim_arguments_done) ShimArguments arguments = { .options = SANDBOX_OPTIONS_INIT };

        redirect_to_file(STDERR_FILENO, "err");
        int r = shim_arguments_parse(&arguments, (int) strv_length(argv), argv);
        ck_assert_ok(read_full_file("err", &message, /* ret_size= */ NULL));

        if (!lines[_i][1]) {
                ck_assert_str_eq(message, "");
                ck_assert_int_gt(r, 0);
                return;
        }

        ck_assert_int_eq(r, -EINVAL);
        assert_contains(message, lines[_i][1]);
        ck_assert_ptr_null(strstr(message, "secret"));
}

TEST(values_are_normalized) {
        _cleanup_(sandbox_options_done) SandboxOptions o = SANDBOX_OPTIONS_INIT;

        ck_assert_ok(chdir("/"));
        ck_assert_ok(clearenv());
        ck_assert_ok(setenv("OURS", "a=b", /* overwrite= */ true));

        ck_assert_ok(sandbox_options_set(&o, SANDBOX_OPTION_PROPERTY, " Environment = A=b "));
        ck_assert_ok(sandbox_options_set(&o, SANDBOX_OPTION_DROP, "User="));
        ck_assert_ok(sandbox_options_set(&o, SANDBOX_OPTION_SETENV, "OURS"));
        ck_assert_ok(sandbox_options_set(&o, SANDBOX_OPTION_SETENV, "UNSET"));
        ck_assert_ok(sandbox_options_set(&o, SANDBOX_OPTION_EXPLAIN, "./a//b"));
        ck_assert_ok(sandbox_options_set(&o, SANDBOX_OPTION_STRACE, "-o 'a b'"));
        ck_assert_ok(sandbox_options_set(&o, SANDBOX_OPTION_SETTLE, "250ms"));

        assert_strv(o.properties, "Environment=A=b");
        assert_strv(o.drops, "User");
        assert_strv(o.environment, "OURS=a=b|UNSET=");
        assert_strv(o.explain_paths, "/a/b");
        assert_strv(o.strace_args, "-o|a b");
        ck_assert_uint_eq(o.settle_usec, 250000);
}
