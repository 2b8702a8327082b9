/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <sys/stat.h>
#include <unistd.h>

#include "fd-util.h"
#include "format-table.h"
#include "log.h"
#include "pretty-print.h"
#include "string-util.h"
#include "strv.h"
#include "suite.h"
#include "terminal-util.h"

static void set_environment(char **assignments) {
        ck_assert_ok(clearenv());

        STRV_FOREACH(a, assignments)
                ck_assert_ok(putenv(*a));
}

TEST(log) {
        int evaluated = 0;

        set_environment(STRV_MAKE("SYSTEMD_LOG_LEVEL=notice"));
        redirect_to_file(STDERR_FILENO, "log");
        log_setup();

        errno = EBUSY;
        int plain = log_error_errno(-ENOENT, "a: %m"), synthetic = log_notice_errno(SYNTHETIC_ERRNO(EIO), "b\n\nc");
        ck_assert_int_eq(errno, EBUSY);
        ck_assert_int_eq(plain, -ENOENT);
        ck_assert_int_eq(synthetic, -EIO);

        log_info("%i", ++evaluated);
        ck_assert_int_eq(evaluated, 0);
        ck_assert_int_eq(log_set_max_level(LOG_INFO), LOG_NOTICE);

        assert_file_contains("log", "a: No such file or directory\nb\nc\n");
}

TEST(colors_and_links) {
        _cleanup_free_ char *link = NULL, *unsafe = NULL;

        set_environment(STRV_MAKE("SYSTEMD_COLORS=1"));
        redirect_to_file(STDERR_FILENO, "log");
        log_setup();

        log_error("a");
        log_info("b");
        assert_file_contains("log", "\x1B[0;1;31ma\x1B[0m\nb\n");

        ck_assert_ok(terminal_urlify_man("a", "1", &link));
        ck_assert_str_eq(link, "\x1B]8;;man:a(1)\x1B\\a(1) man page\x1B]8;;\x1B\\");
        ck_assert_ok(terminal_urlify_path("/a\x1B", "text", &unsafe));
        ck_assert_str_eq(unsafe, "text");
}

TEST(table) {
        _cleanup_(table_unrefp) Table *t = table_new("path", "access");

        set_environment(/* assignments= */ NULL);
        redirect_to_file(STDOUT_FILENO, "table");

        ck_assert_ok(table_add_many(t, TABLE_STRING, "/\u00e4/long", TABLE_STRING, "ro", TABLE_STRING, NULL, TABLE_STRING, "rw"));
        ck_assert_ok(table_print_with_pager(t, SD_JSON_FORMAT_OFF, /* pager_flags= */ 0, /* show_header= */ true));
        assert_file_contains("table", "PATH    ACCESS\n/\u00e4/long ro\n        rw\n");
}

static const struct {
        const char *variable;
        const char *paged;
} pagers[] = {
        { "SYSTEMD_PAGERSECURE=0", "chosen::FRSXMK\ntext\n"  },
        { "SYSTEMD_PAGERSECURE=1", "chosen:1:FRSXMK\ntext\n" },
        { "SUDO_UID=1000",         "less:1:FRSXMK\ntext\n"   },
        { "SYSTEMD_PAGER=cat",     ""                        },
        { "TERM=dumb",             ""                        },
};

TEST_EACH(pager, pagers) {
        _cleanup_free_ char *here = get_current_dir_name();

        FOREACH_STRING(name, "chosen", "less") {
                write_file(name, "#!/bin/sh\nread -r line\nprintf '%s\\n' \"${0##*/}:$LESSSECURE:$LESS\" \"$line\" >paged\n");
                ck_assert_ok(chmod(name, 0755));
        }
        write_file("paged", "");

        set_environment(STRV_MAKE("TERM=xterm", "PAGER=chosen", pagers[_i].variable));
        ck_assert_ok(setenv("PATH", here, /* overwrite= */ true));

        _cleanup_close_ int master = openpt_allocate(O_RDWR, /* ret_peer_path= */ NULL);
        int terminal = pty_open_peer(master, O_RDWR|O_NOCTTY);
        ck_assert_ok(rearrange_stdio(terminal, terminal, terminal));

        pager_open(/* flags= */ 0);
        puts("text");
        pager_close();

        ck_assert(isatty_safe(STDOUT_FILENO) && isatty_safe(STDERR_FILENO));
        assert_file_contains("paged", pagers[_i].paged);
}
