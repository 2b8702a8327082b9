/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include "errno-util.h"
#include "fd-util.h"
#include "log.h"
#include "process-util.h"
#include "sandbox-record.h"
#include "sandbox-watcher.h"

static _noreturn_ void watch(const SandboxManager *parent, int fd) {
        SandboxManager m = {
                .scope = parent->scope,
                .runtime_directory = parent->runtime_directory,
                .has_answered = true,
                .n_connections = parent->n_connections,
        };
        sigset_t all;
        char byte;

        /* Whatever ends the tool, such as a hangup, must not end us. */
        assert_se(sigfillset(&all) >= 0);
        assert_se(sigprocmask(SIG_BLOCK, &all, /* oldset= */ NULL) >= 0);

        if (read(fd, &byte, 1) == 0 && parent->watched_twin[0] != '\0')
                (void) sandbox_record_clean_up_abandoned(&m, parent->watched_twin);

        _exit(EXIT_SUCCESS);
}

static int start(SandboxWatcher *w) {
        _cleanup_close_pair_ int fds[2] = EBADF_PAIR;
        int r;

        void *shared = mmap(/* addr= */ NULL, SANDBOX_TWIN_NAME_MAX, PROT_READ|PROT_WRITE,
                            MAP_SHARED|MAP_ANONYMOUS, -EBADF, /* offset= */ 0);
        if (shared == MAP_FAILED)
                return -errno;

        w->manager->watched_twin = shared;

        if (socketpair(AF_UNIX, SOCK_STREAM|SOCK_CLOEXEC, 0, fds) < 0)
                return -errno;

        r = pidref_safe_fork_full("(sandbox-watch)", (const int[3]) { -EBADF, -EBADF, -EBADF }, fds, 1,
                                  FORK_CLOSE_ALL_FDS|FORK_REARRANGE_STDIO, &w->process);
        if (r < 0)
                return r;
        if (r == 0)
                watch(w->manager, fds[0]);

        w->fd = TAKE_FD(fds[1]);

        /* Nor must a signal to our process group. Done here, it holds before anything is written. */
        return RET_NERRNO(setpgid(w->process.pid, 0));
}

int sandbox_watcher_start(SandboxWatcher *w, SandboxManager *m) {
        assert(w);
        assert(m);

        *w = (SandboxWatcher) { .manager = m, .process = PIDREF_NULL, .fd = -EBADF };

        int r = start(w);
        if (r < 0)
                return log_error_errno(r, "Failed to start the process that cleans up after us: %m");

        return 0;
}

void sandbox_watcher_done(SandboxWatcher *w) {
        assert(w);

        if (!w->manager)
                return;

        /* Closing would not do, as a pager may have a copy of the descriptor. */
        if (w->fd >= 0 && shutdown(w->fd, SHUT_WR) >= 0)
                (void) pidref_wait_for_terminate_and_check(/* name= */ NULL, &w->process, /* flags= */ 0);

        pidref_done(&w->process);
        safe_close(w->fd);

        if (w->manager->watched_twin)
                (void) munmap(w->manager->watched_twin, SANDBOX_TWIN_NAME_MAX);

        w->manager->watched_twin = NULL;
        *w = (SandboxWatcher) {};
}
