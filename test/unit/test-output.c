/* SPDX-License-Identifier: LGPL-2.1-or-later */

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
        int plain = log_error_errno(-ENOENT, "a: %m");
        int synthetic = log_notice_errno(SYNTHETIC_ERRNO(EIO), "b\n\nc");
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

        ck_assert_ok(table_add_many(t, TABLE_STRING, "/\u00e4/long", TABLE_STRING, "ro"));
        ck_assert_ok(table_add_many(t, TABLE_STRING, NULL, TABLE_STRING, "rw"));
        ck_assert_ok(table_print_with_pager(t, SD_JSON_FORMAT_OFF, PAGER_DISABLE, /* show_header= */ true));
        assert_file_contains("table", "PATH    ACCESS\n/\u00e4/long ro\n        rw\n");
}

static const struct {
        const char *width, *encoding, *expected;
} narrow[] = {
        { "COLUMNS=12", "SYSTEMD_UTF8=1", "PATH    MODE\r\n/\u00e4/long ro\r\n"       },
        { "COLUMNS=10", "SYSTEMD_UTF8=1", "PATH  MODE\r\n/\u00e4/l\u2026 ro\r\n"      },
        { "COLUMNS=10", "SYSTEMD_UTF8=0", "PATH  MODE\r\n/\u00e4... ro\r\n"           },
        { "COLUMNS=1",  "SYSTEMD_UTF8=1", "\u2026 \u2026\r\n\u2026 \u2026\r\n"        },
};

TEST_EACH(table_fits_the_terminal, narrow) {
        _cleanup_(table_unrefp) Table *t = table_new("path", "mode");
        _cleanup_close_ int master = openpt_allocate(O_RDWR, /* ret_peer_path= */ NULL),
                            terminal = pty_open_peer(master, O_RDWR|O_NOCTTY);
        char seen[100] = {};

        set_environment(STRV_MAKE(narrow[_i].width, narrow[_i].encoding));
        ck_assert_ok(fflush(stdout));
        ck_assert_ok(dup2(terminal, STDOUT_FILENO));

        ck_assert_ok(table_add_many(t, TABLE_STRING, "/\u00e4/long", TABLE_STRING, "ro"));
        ck_assert_ok(table_print_with_pager(t, SD_JSON_FORMAT_OFF, PAGER_DISABLE, /* show_header= */ true));

        /* With no writer left, reading ends after the last byte. */
        redirect_to_file(STDOUT_FILENO, "rest");
        terminal = safe_close(terminal);
        for (size_t n = 0; n < sizeof(seen) - 1 && read(master, seen + n, 1) > 0;)
                n++;

        ck_assert_str_eq(seen, narrow[_i].expected);
}
