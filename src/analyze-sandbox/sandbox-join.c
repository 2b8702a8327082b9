/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <sched.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "alloc-util.h"
#include "errno-util.h"
#include "fd-util.h"
#include "format-util.h"
#include "log.h"
#include "path-util.h"
#include "process-util.h"
#include "sandbox-join.h"
#include "sandbox-restriction.h"
#include "stat-util.h"

/* Older C libraries know neither the call nor its flags. */
#define SANDBOX_OPEN_TREE_CLONE 1U

const SandboxTmpDirectory sandbox_tmp_directories[2] = {
        { "/tmp",     "tmp"     },
        { "/var/tmp", "var-tmp" },
};

void sandbox_join_done(SandboxJoin *j) {
        assert(j);

        if (!j->joined)
                return;

        safe_close(j->network_fd);
        safe_close(j->ipc_fd);
        safe_close_pair(j->tmp_fds);
        *j = (SandboxJoin) {};
}

static bool is_same_as_ours(int fd, const char *path) {
        struct stat a, b;

        return fstat(fd, &a) >= 0 && stat(path, &b) >= 0 && stat_inode_same(&a, &b);
}

static int open_if_private(int process_fd, const char *name, const char *ours, int flags, int *ret) {
        _cleanup_close_ int fd = openat(process_fd, name, flags|O_CLOEXEC);
        if (fd < 0)
                return -errno;

        *ret = is_same_as_ours(fd, ours) ? -EBADF : TAKE_FD(fd);
        return 0;
}

static int clone_mount(int fd) {
        return RET_NERRNO(syscall(__NR_open_tree, fd, "", SANDBOX_OPEN_TREE_CLONE|AT_EMPTY_PATH|O_CLOEXEC));
}

/* A mount can only be copied from within its namespace. A bind mount of /proc/PID/root/tmp would silently
 * show the host's, and a dynamic user's tmpfs is mounted nowhere else. */
static int clone_tmp_directories(SandboxJoin *j, int process_fd) {
        _cleanup_close_ int theirs = -EBADF, ours = -EBADF, root = -EBADF, cwd = -EBADF;
        _cleanup_close_pair_ int fds[2] = EBADF_PAIR;
        int r;

        r = open_if_private(process_fd, "ns/mnt", "/proc/self/ns/mnt", O_RDONLY, &theirs);
        if (r < 0 || theirs < 0)
                return r;

        for (size_t i = 0; i < ELEMENTSOF(fds); i++) {
                const char *path = sandbox_tmp_directories[i].path;

                _cleanup_free_ char *name = path_join("root", path);
                if (!name)
                        return -ENOMEM;

                /* The service may have put a symlink there, which would be followed from our root. */
                r = open_if_private(process_fd, name, path, O_PATH|O_DIRECTORY|O_NOFOLLOW, fds + i);
                if (r < 0 && !IN_SET(r, -ENOENT, -ENOTDIR))
                        return r;
        }

        ours = open("/proc/self/ns/mnt", O_RDONLY|O_CLOEXEC);
        root = open("/", O_PATH|O_CLOEXEC);
        cwd = open(".", O_PATH|O_CLOEXEC);
        if (ours < 0 || root < 0 || cwd < 0 || setns(theirs, CLONE_NEWNS) < 0)
                return -errno;

        r = 0;
        for (size_t i = 0; i < ELEMENTSOF(fds) && r >= 0; i++)
                if (fds[i] >= 0)
                        r = j->tmp_fds[i] = clone_mount(fds[i]);

        /* Carrying on in the service's tree as root is out of the question. */
        assert_se(setns(ours, CLONE_NEWNS) >= 0 && fchdir(root) >= 0 && chroot(".") >= 0 && fchdir(cwd) >= 0);
        return r;
}

int sandbox_survey_join(SandboxJoin *j, const SandboxService *s) {
        int r;

        assert(j);
        assert(s);

        if (s->unit.specifiers.scope != RUNTIME_SCOPE_SYSTEM)
                return log_error_errno(SYNTHETIC_ERRNO(EOPNOTSUPP),
                                       "--join needs root: "
                                       "the namespaces of a user service belong to a user namespace that the twin cannot enter.");
        if (s->main_pid == 0)
                return log_error_errno(SYNTHETIC_ERRNO(ESRCH),
                                       "%s is not running, so there is nothing to join.", s->unit.id);

        *j = (SandboxJoin) { .joined = true, .network_fd = -EBADF, .ipc_fd = -EBADF, .tmp_fds = EBADF_PAIR };

        _cleanup_close_ int process_fd = open(procfs_file_alloca((pid_t) s->main_pid, "."),
                                              O_PATH|O_DIRECTORY|O_CLOEXEC);

        r = process_fd < 0 ? -errno :
                open_if_private(process_fd, "ns/net", "/proc/self/ns/net", O_RDONLY, &j->network_fd);
        if (r >= 0)
                r = open_if_private(process_fd, "ns/ipc", "/proc/self/ns/ipc", O_RDONLY, &j->ipc_fd);
        if (r >= 0 && (sandbox_restricted_by(&s->unit, "PrivateTmp") ||
                       sandbox_restricted_by(&s->unit, "TemporaryFileSystem")))
                r = clone_tmp_directories(j, process_fd);
        if (r < 0)
                return log_error_errno(r, "Failed to open the namespaces of %s: %m", s->unit.id);

        return 0;
}
