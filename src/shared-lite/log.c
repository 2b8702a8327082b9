/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <stdlib.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

#define SD_JOURNAL_SUPPRESS_LOCATION
#include "sd-journal.h"

#include "ansi-color.h"
#include "env-util.h"
#include "log.h"
#include "parse-util.h"
#include "path-util.h"
#include "string-util.h"
#include "strv.h"
#include "terminal-util.h"

static const char *target = "console";
static int max_level = LOG_INFO, target_max_level = LOG_DEBUG;
static bool show_color = false, show_location = false, show_time = false;

static int level_from_string(const char *s) {
        static const char* const names[] = {
                "emerg", "alert", "crit", "err", "warning", "notice", "info", "debug",
        };
        unsigned number;

        FOREACH_ELEMENT(n, names)
                if (streq(*n, s))
                        return (int) (n - names);

        return safe_atou(s, &number) >= 0 && number <= LOG_DEBUG ? (int) number : -EINVAL;
}

/* As in "debug,console:info", where the second item limits one target further. */
static void parse_levels(const char *text) {
        _cleanup_strv_free_ char **items = strv_split(text, ",");

        STRV_FOREACH(item, items) {
                char *colon = strchr(*item, ':');

                int level = level_from_string(colon ? colon + 1 : *item);
                if (level < 0)
                        return log_warning("Failed to parse $SYSTEMD_LOG_LEVEL, ignoring: %s", text);

                if (!colon)
                        max_level = level;
                else if (startswith(*item, target) == colon)
                        target_max_level = level;
        }
}

static bool parse_switch(const char *variable, bool fallback) {
        int r = getenv_bool(variable);
        if (r == -EINVAL)
                log_warning("Failed to parse $%s, ignoring: %s", variable, getenv(variable));

        return r < 0 ? fallback : r;
}

void log_setup(void) {
        FOREACH_STRING(name, "journal", "null")
                if (streq_ptr(getenv("SYSTEMD_LOG_TARGET"), name))
                        target = name;

        parse_levels(strempty(getenv("SYSTEMD_LOG_LEVEL")));

        show_color = parse_switch("SYSTEMD_LOG_COLOR", /* fallback= */ true);
        show_location = parse_switch("SYSTEMD_LOG_LOCATION", /* fallback= */ false);
        show_time = parse_switch("SYSTEMD_LOG_TIME", /* fallback= */ false);
}

int log_set_max_level(int level) {
        return EXCHANGE(max_level, level);
}

int log_get_max_level(void) {
        return max_level;
}

static const char* level_color(int level) {
        if (!show_color || level == LOG_INFO)
                return "";

        return level <= LOG_ERR     ? ansi_highlight_red() :
               level == LOG_WARNING ? ansi_highlight_yellow() :
               level == LOG_NOTICE  ? ansi_highlight() : ansi_grey();
}

static void format_prefix(char *buffer, size_t size, const char *file, int line) {
        time_t seconds = time(NULL);
        struct tm tm;
        size_t n = 0;

        if (show_time && localtime_r(&seconds, &tm))
                n = strftime(buffer, size, "%a %F %T %Z ", &tm);

        buffer[n] = '\0';

        if (show_location)
                (void) snprintf(buffer + n, size - n, "%s:%i: ", last_path_component(file), line);
}

/* Empty lines are dropped. Nothing is allocated, as the message may be about a lack of memory. */
static void write_to_console(int level, const char *file, int line, char *text) {
        const char *on = level_color(level), *off = *on ? ansi_normal() : "";
        char prefix[256], *rest;

        format_prefix(prefix, sizeof(prefix), file, line);

        /* A terminal in raw mode does not return to the first column by itself. */
        const char *end = isatty_safe(STDERR_FILENO) && !getenv_terminal_is_dumb() ? "\r\n" : "\n";

        /* One write for all the lines, so that the command's output does not land between them. */
        struct iovec parts[5 * 64];
        int n = 0;

        for (const char *row = strtok_r(text, NEWLINE, &rest); row;) {
                FOREACH_STRING(part, prefix, on, row, off, end)
                        parts[n++] = (struct iovec) { .iov_base = (char*) part, .iov_len = strlen(part) };

                row = strtok_r(NULL, NEWLINE, &rest);
                if (!row || n == ELEMENTSOF(parts)) {
                        (void) writev(STDERR_FILENO, parts, n);
                        n = 0;
                }
        }
}

void log_write(int level, int error, const char *file, int line, const char *format, ...) {
        int saved_errno = errno;
        char text[LINE_MAX];
        va_list ap;

        if (level > target_max_level || streq(target, "null"))
                return;

        errno = ERRNO_VALUE(error);
        va_start(ap, format);
        (void) vsnprintf(text, sizeof(text), format, ap);
        va_end(ap);

        if (!streq(target, "journal") || sd_journal_print(level, "%s", text) < 0)
                write_to_console(level, file, line, text);

        errno = saved_errno;
}

void log_assert_failed(const char *text, const char *file, int line, const char *function) {
        log_write(LOG_CRIT, /* error= */ 0, file, line,
                  "Assertion in %s() at %s:%i failed: %s", function, file, line, text);
        abort();
}
