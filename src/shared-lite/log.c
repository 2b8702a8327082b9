/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <stdlib.h>
#include <sys/uio.h>
#include <unistd.h>

#include "ansi-color.h"
#include "env-util.h"
#include "log.h"
#include "parse-util.h"
#include "string-util.h"
#include "terminal-util.h"

static int max_level = LOG_INFO;
static bool show_color = false;

static int level_from_string(const char *s) {
        static const char* const names[] = { "emerg", "alert", "crit", "err", "warning", "notice", "info", "debug" };
        unsigned number;

        FOREACH_ELEMENT(n, names)
                if (streq(*n, s))
                        return (int) (n - names);

        return safe_atou(s, &number) >= 0 && number <= LOG_DEBUG ? (int) number : -EINVAL;
}

void log_setup(void) {
        show_color = getenv_bool("SYSTEMD_LOG_COLOR") != 0;

        const char *wanted = getenv("SYSTEMD_LOG_LEVEL");
        if (!wanted)
                return;

        int level = level_from_string(wanted);
        if (level < 0)
                log_warning("$SYSTEMD_LOG_LEVEL names no log level, ignoring: %s", wanted);
        else
                max_level = level;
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

/* Empty lines are dropped. Nothing is allocated, as the message may be about a lack of memory. */
static void write_lines(int level, char *text) {
        const char *on = level_color(level), *off = *on ? ansi_normal() : "";
        struct iovec parts[256];
        size_t n = 0;
        char *rest;

        /* A terminal in raw mode does not return to the first column by itself. */
        const char *end = isatty_safe(STDERR_FILENO) && !getenv_terminal_is_dumb() ? "\r\n" : "\n";

        for (const char *line = strtok_r(text, NEWLINE, &rest); line;) {
                const char *pieces[] = { on, line, off, end };

                FOREACH_ELEMENT(p, pieces)
                        parts[n++] = (struct iovec) { .iov_base = (char*) *p, .iov_len = strlen(*p) };

                line = strtok_r(NULL, NEWLINE, &rest);
                if ((!line || n == ELEMENTSOF(parts)) && writev(STDERR_FILENO, parts, (int) EXCHANGE(n, 0)) < 0)
                        return;
        }
}

void log_write(int level, int error, const char *file, unsigned line, const char *format, ...) {
        int saved_errno = errno;
        char text[LINE_MAX] = "";
        va_list ap;

        if (file)
                (void) snprintf(text, sizeof(text), "%s:%u: ", file, line);
        size_t n = strlen(text);

        errno = ERRNO_VALUE(error);
        va_start(ap, format);
        (void) vsnprintf(text + n, sizeof(text) - n, format, ap);
        va_end(ap);

        write_lines(level, text);
        errno = saved_errno;
}

void log_assert_failed(const char *text, const char *file, int line, const char *function) {
        log_write(LOG_CRIT, /* error= */ 0, file, line, "Assertion in %s() failed: %s", function, text);
        abort();
}
