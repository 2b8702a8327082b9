/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <unistd.h>

#include "sd-login.h"

#include "ansi-color.h"
#include "env-util.h"
#include "errno-util.h"
#include "fd-util.h"
#include "io-util.h"
#include "locale-util.h"
#include "log.h"
#include "pager.h"
#include "pidref.h"
#include "process-util.h"
#include "strv.h"
#include "terminal-util.h"

static PidRef pager = {};
static int saved_stdout = -EBADF, saved_stderr = -EBADF;

/* Most pagers can start a shell, which someone who was allowed just this command must not get. */
static bool privileges_are_borrowed(void) {
        uid_t owner;

        return getenv("SUDO_UID") || sd_pid_get_owner_uid(/* pid= */ 0, &owner) < 0 || owner != geteuid();
}

static int set_less_variables(const char *options, bool secure) {
        const char *charset = getenv("SYSTEMD_LESSCHARSET") ?: is_locale_utf8() ? "utf-8" : NULL;

        if (setenv("LESS", options, /* overwrite= */ true) < 0)
                return -errno;

        if (charset && setenv("LESSCHARSET", charset, /* overwrite= */ true) < 0)
                return -errno;

        if (secure)
                return RET_NERRNO(setenv("LESSSECURE", "1", /* overwrite= */ true));

        return RET_NERRNO(unsetenv("LESSSECURE"));
}

static void try_pager(char **command) {
        execvp(command[0], command);
        log_full_errno(errno == ENOENT ? LOG_DEBUG : LOG_WARNING, errno,
                       "Failed to execute the pager %s, ignoring: %m", command[0]);
}

/* Returns only if no pager can be run. */
static void execute_pager(char **chosen, const char *less_options) {
        int r;

        int configured = getenv_bool("SYSTEMD_PAGERSECURE");
        if (configured == -EINVAL)
                log_warning("$SYSTEMD_PAGERSECURE is not a boolean, assuming true.");

        bool secure = configured == -ENXIO ? privileges_are_borrowed() : configured != 0;

        r = set_less_variables(less_options, secure);
        if (r < 0)
                return (void) log_warning_errno(r, "Failed to configure the pager, doing without: %m");

        /* $PAGER is set for all programs, so by itself it does not say that this pager may run as root. */
        if (chosen && configured >= 0)
                try_pager(chosen);

        /* Only less has a mode without shell commands. */
        FOREACH_STRING(name, "pager", "less", "more")
                if (!secure || streq(name, "less"))
                        try_pager(STRV_MAKE(name));
}

static int copy_input_to_output(void) {
        for (;;) {
                char buffer[PIPE_BUF];
                int r;

                ssize_t n = read(STDIN_FILENO, buffer, sizeof(buffer));
                if (n <= 0)
                        return RET_NERRNO((int) n);

                r = loop_write(STDOUT_FILENO, buffer, n);
                if (r < 0)
                        return r;
        }
}

static int redirect(int stream, int target) {
        int saved = fcntl(stream, F_DUPFD_CLOEXEC, 3);

        return saved >= 0 && dup2(target, stream) >= 0 ? saved : safe_close(saved);
}

static int restore(int stream, int saved) {
        if (saved >= 0 && dup2(saved, stream) < 0)
                (void) close(stream);

        return safe_close(saved);
}

void pager_open(PagerFlags flags) {
        _cleanup_close_pair_ int pipe_fds[2] = EBADF_PAIR;
        _cleanup_strv_free_ char **chosen = NULL;
        int r;

        if ((flags & PAGER_DISABLE) || pidref_is_set(&pager) || terminal_is_dumb())
                return;

        const char *wanted = getenv("SYSTEMD_PAGER") ?: getenv("PAGER");
        if (wanted) {
                chosen = strv_split(wanted, WHITESPACE);
                if (strv_isempty(chosen) || (streq(chosen[0], "cat") && !chosen[1]))
                        return;
        }

        if (pipe2(pipe_fds, O_CLOEXEC) < 0)
                return (void) log_warning_errno(errno, "Failed to create the pager's pipe, ignoring: %m");

        const char *less_options = getenv("SYSTEMD_LESS") ?: "FRSXMK";

        (void) fflush(stdout);

        r = pidref_safe_fork_full(
                        "(pager)",
                        (int[]) { pipe_fds[0], STDOUT_FILENO, STDERR_FILENO },
                        /* except_fds= */ NULL,
                        /* n_except_fds= */ 0,
                        FORK_RESET_SIGNALS|FORK_DEATHSIG_SIGTERM|FORK_REARRANGE_STDIO|FORK_LOG,
                        &pager);
        if (r < 0)
                return;
        if (r == 0) {
                safe_close(pipe_fds[1]);
                execute_pager(chosen, less_options);
                _exit(copy_input_to_output() < 0 ? EXIT_FAILURE : EXIT_SUCCESS);
        }

        /* The JSON code in libsystemd decides on colours by itself, and would see only the pipe. */
        if (colors_enabled())
                (void) setenv("SYSTEMD_COLORS", "16", /* overwrite= */ true);

        saved_stdout = redirect(STDOUT_FILENO, pipe_fds[1]);
        saved_stderr = redirect(STDERR_FILENO, pipe_fds[1]);

        /* Without K, less outlives ^C, and so must we. */
        if (!strchr(less_options, 'K'))
                (void) signal(SIGINT, SIG_IGN);
}

void pager_close(void) {
        if (!pidref_is_set(&pager))
                return;

        (void) fflush(stdout);
        saved_stdout = restore(STDOUT_FILENO, saved_stdout);
        saved_stderr = restore(STDERR_FILENO, saved_stderr);

        (void) pidref_kill(&pager, SIGCONT);
        (void) pidref_wait_for_terminate(&pager, /* ret_si= */ NULL);
        pidref_done(&pager);
}
