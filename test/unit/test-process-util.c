/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <unistd.h>

#include "fd-util.h"
#include "io-util.h"
#include "pidref.h"
#include "process-util.h"
#include "suite.h"

static int fork_child(const int stdio_fds[3], int *except_fd, ForkFlags flags, PidRef *ret) {
        return pidref_safe_fork_full("(test)", stdio_fds, except_fd, !!except_fd, flags, ret);
}

TEST(exit_status) {
        PidRef child;
        int r;

        r = pidref_safe_fork("(test)", /* flags= */ 0, &child);
        if (r == 0)
                _exit(7);
        ck_assert_int_eq(pidref_wait_for_terminate_and_check("test", &child, /* flags= */ 0), 7);

        r = pidref_safe_fork("(test)", FORK_WAIT, /* ret= */ NULL);
        if (r == 0)
                _exit(7);
        ck_assert_int_eq(r, -EPROTO);
}

TEST(signals_are_reset) {
        PidRef child;
        sigset_t all;

        ck_assert(sigfillset(&all) >= 0 && sigprocmask(SIG_BLOCK, &all, NULL) >= 0);
        ck_assert(signal(SIGUSR1, SIG_IGN) != SIG_ERR);

        if (pidref_safe_fork("(test)", FORK_RESET_SIGNALS, &child) == 0)
                _exit(raise(SIGUSR1));
        ck_assert_int_eq(pidref_wait_for_terminate_and_check("test", &child, /* flags= */ 0), -EPROTO);
}

TEST(descriptors_are_closed) {
        _cleanup_close_pair_ int fds[2] = EBADF_PAIR;
        int r;

        ck_assert_ok(pipe2(fds, O_CLOEXEC));

        r = fork_child(/* stdio_fds= */ NULL, &fds[1], FORK_CLOSE_ALL_FDS|FORK_WAIT, /* ret= */ NULL);
        if (r == 0)
                _exit(fcntl(fds[0], F_GETFD) >= 0 || fcntl(fds[1], F_GETFD) < 0);
        ck_assert_int_gt(r, 0);
}

TEST(streams_can_be_swapped) {
        int r;

        redirect_to_file(STDOUT_FILENO, "out");
        redirect_to_file(STDERR_FILENO, "err");

        r = fork_child((int[]) { -EBADF, STDERR_FILENO, STDOUT_FILENO }, /* except_fd= */ NULL,
                       FORK_REARRANGE_STDIO|FORK_WAIT, /* ret= */ NULL);
        if (r == 0) {
                execl("/bin/sh", "sh", "-c", "echo 1; echo 2 >&2; ! read -r line", NULL);
                _exit(EXIT_FAILURE);
        }

        ck_assert_int_gt(r, 0);
        assert_file_contains("out", "2\n");
        assert_file_contains("err", "1\n");
}

TEST(child_ends_with_parent) {
        _cleanup_close_pair_ int fds[2] = EBADF_PAIR;
        PidRef parent;
        char byte;

        ck_assert_ok(pipe2(fds, O_CLOEXEC));

        if (pidref_safe_fork("(test)", /* flags= */ 0, &parent) == 0) {
                if (pidref_safe_fork("(test)", FORK_RESET_SIGNALS|FORK_DEATHSIG_SIGTERM, /* ret= */ NULL) == 0)
                        (void) loop_write(fds[1], "x", 1);
                _exit(pause());
        }

        fds[1] = safe_close(fds[1]);
        ck_assert_int_eq(read(fds[0], &byte, 1), 1);

        pidref_done_sigkill_wait(&parent);
        ck_assert_int_eq(read(fds[0], &byte, 1), 0);
        ck_assert_int_eq(pidref_kill(&parent, SIGKILL), -ESRCH);
}

TEST(procfs_path) {
        const char *own = procfs_file_alloca(0, "fd"), *other = procfs_file_alloca(INT_MAX, "ns/mnt");

        ck_assert_str_eq(own, "/proc/self/fd");
        ck_assert_str_eq(other, "/proc/2147483647/ns/mnt");
}
