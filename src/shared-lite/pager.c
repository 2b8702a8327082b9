/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <unistd.h>

#include "sd-login.h"

#include "env-util.h"
#include "fd-util.h"
#include "log.h"
#include "pager.h"
#include "path-util.h"
#include "pidref.h"
#include "process-util.h"
#include "strv.h"
#include "terminal-util.h"

static PidRef pager = {};
static int saved_stdout = -EBADF, saved_stderr = -EBADF;

/* Most pagers can start a shell, which someone who was allowed just this command must not get. */
static bool privileges_are_borrowed(void) {
        uid_t owner;

        return getenv("SUDO_UID") || sd_pid_get_owner_uid(0, &owner) < 0 || owner != geteuid();
}

/* Returns NULL for no pager. */
static char** pick_command(bool secure, bool trust_environment) {
        const char *wanted = getenv("SYSTEMD_PAGER") ?: getenv("PAGER");

        if (wanted) {
                _cleanup_strv_free_ char **command = strv_split(wanted, WHITESPACE);

                if (strv_isempty(command) || (streq(command[0], "cat") && !command[1]))
                        return NULL;
                if (trust_environment && find_executable(command[0], /* ret_filename= */ NULL) >= 0)
                        return TAKE_PTR(command);
        }

        /* Only less has a mode without shell commands. */
        FOREACH_STRING(name, "pager", "less", "more")
                if ((!secure || streq(name, "less")) && find_executable(name, /* ret_filename= */ NULL) >= 0)
                        return strv_new(name);

        return NULL;
}

_noreturn_ static void execute_pager(char **command, const char *less_options, bool secure) {
        const char *charset = getenv("SYSTEMD_LESSCHARSET");

        if (setenv("LESS", less_options, /* overwrite= */ true) >= 0 &&
            (!charset || setenv("LESSCHARSET", charset, /* overwrite= */ true) >= 0) &&
            (secure ? setenv("LESSSECURE", "1", /* overwrite= */ true) : unsetenv("LESSSECURE")) >= 0)
                execvp(command[0], command);

        log_error_errno(errno, "Failed to execute %s: %m", command[0]);
        _exit(EXIT_FAILURE);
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
        int r;

        if ((flags & PAGER_DISABLE) || pidref_is_set(&pager) || terminal_is_dumb())
                return;

        int configured = getenv_bool("SYSTEMD_PAGERSECURE");
        bool secure = configured == -ENXIO ? privileges_are_borrowed() : configured != 0;
        const char *less_options = getenv("SYSTEMD_LESS") ?: "FRSXMK";

        _cleanup_strv_free_ char **command = pick_command(secure, /* trust_environment= */ configured >= 0);
        if (!command)
                return;

        /* Measure the terminal while we still have it. */
        (void) columns();

        if (pipe2(pipe_fds, O_CLOEXEC) < 0) {
                log_warning_errno(errno, "Failed to create a pipe for the pager, ignoring: %m");
                return;
        }

        (void) fflush(stdout);

        r = pidref_safe_fork_full("(pager)", (int[]) { pipe_fds[0], STDOUT_FILENO, STDERR_FILENO },
                                  /* except_fds= */ NULL, 0,
                                  FORK_RESET_SIGNALS|FORK_DEATHSIG_SIGTERM|FORK_REARRANGE_STDIO|FORK_LOG, &pager);
        if (r < 0)
                return;
        if (r == 0)
                execute_pager(command, less_options, secure);

        saved_stdout = redirect(STDOUT_FILENO, pipe_fds[1]);
        saved_stderr = redirect(STDERR_FILENO, pipe_fds[1]);

        /* Without K, less outlives ^C, and so must we. */
        if (streq(command[0], "less") && !strchr(less_options, 'K'))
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
