/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <sys/prctl.h>
#include <unistd.h>

#include "fd-util.h"
#include "log.h"
#include "pidref.h"
#include "process-util.h"
#include "signal-util.h"

const char* format_procfs_path(char *buf, pid_t pid, const char *field) {
        assert(pid >= 0);

        if (pid == 0)
                (void) snprintf(buf, PROCFS_PATH_SIZE(field), "/proc/self/%s", field);
        else
                (void) snprintf(buf, PROCFS_PATH_SIZE(field), "/proc/" PID_FMT "/%s", pid, field);

        return buf;
}

int pidref_wait_for_terminate_and_check(const char *name, PidRef *pidref, WaitFlags flags) {
        siginfo_t si;
        int r;

        assert(flags == 0);

        name = name ?: "The child process";

        r = pidref_wait_for_terminate(pidref, &si);
        if (r < 0)
                return log_debug_errno(r, "Failed to wait for %s: %m", name);

        if (si.si_code != CLD_EXITED)
                return log_debug_errno(SYNTHETIC_ERRNO(EPROTO),
                                       "%s was killed by SIG%s.", name, signal_to_string(si.si_status));

        return si.si_status;
}

static int set_up_child(
                pid_t parent,
                const int stdio_fds[3],
                const int except_fds[],
                size_t n_except_fds,
                ForkFlags flags) {

        int r;

        if (flags & FORK_RESET_SIGNALS)
                for (int sig = 1; sig < NSIG; sig++)
                        (void) signal(sig, SIG_DFL);

        if (flags & FORK_DEATHSIG_SIGTERM) {
                if (prctl(PR_SET_PDEATHSIG, (unsigned long) SIGTERM) < 0)
                        return -errno;

                /* The parent may have ended before that took effect. */
                if (getppid() != parent)
                        _exit(EXIT_FAILURE);
        }

        if (flags & FORK_REARRANGE_STDIO) {
                r = stdio_fds ? rearrange_stdio(stdio_fds[0], stdio_fds[1], stdio_fds[2]) :
                                rearrange_stdio(-EBADF, -EBADF, -EBADF);
                if (r < 0)
                        return r;
        }

        if (flags & FORK_CLOSE_ALL_FDS) {
                r = close_all_fds(except_fds, n_except_fds);
                if (r < 0)
                        return r;
        }

        /* The child must not speak to a service manager in our name. */
        (void) unsetenv("NOTIFY_SOCKET");
        return 0;
}

int pidref_safe_fork_full(
                const char *name,
                const int stdio_fds[3],
                int except_fds[],
                size_t n_except_fds,
                ForkFlags flags,
                PidRef *ret) {

        int level = flags & FORK_LOG ? LOG_ERR : LOG_DEBUG, r;
        pid_t parent = getpid();
        sigset_t all, mask;

        /* No handler of ours may run in the child before it is set up. */
        assert_se(sigfillset(&all) >= 0);
        assert_se(sigprocmask(SIG_SETMASK, &all, &mask) >= 0);

        PidRef child = { .pid = fork() };
        r = child.pid < 0 ? -errno : child.pid > 0;

        if (r == 0) {
                if (name)
                        (void) prctl(PR_SET_NAME, name);

                r = set_up_child(parent, stdio_fds, except_fds, n_except_fds, flags);
                if (r < 0) {
                        log_full_errno(level, r, "Failed to set up %s: %m", strna(name));
                        _exit(EXIT_FAILURE);
                }

                if (flags & FORK_RESET_SIGNALS)
                        assert_se(sigemptyset(&mask) >= 0);

                child.pid = getpid();
        }

        assert_se(sigprocmask(SIG_SETMASK, &mask, NULL) >= 0);

        if (r < 0)
                return log_full_errno(level, r, "Failed to fork %s: %m", strna(name));

        if (r > 0 && (flags & FORK_WAIT)) {
                int status = pidref_wait_for_terminate_and_check(name, &child, /* flags= */ 0);
                if (status != EXIT_SUCCESS)
                        return status < 0 ? status : -EPROTO;
        }

        if (ret)
                *ret = child;
        return r;
}
