/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include <alloca.h>
#include <signal.h>

#include "fileio.h"
#include "format-util.h"
#include "forward.h"
#include "string-util.h"

/* PID 0 is the calling process. The path lasts until the calling function returns. */
#define PROCFS_PATH_SIZE(field) (STRLEN("/proc//") + DECIMAL_STR_MAX(pid_t) + strlen(field))
const char* format_procfs_path(char *buf, pid_t pid, const char *field);
#define procfs_file_alloca(pid, field) format_procfs_path(alloca(PROCFS_PATH_SIZE(field)), pid, field)

/* None of its flags is needed. */
typedef unsigned WaitFlags;

/* Returns the exit status, or -EPROTO after a signal. */
int pidref_wait_for_terminate_and_check(const char *name, PidRef *pidref, WaitFlags flags);

typedef enum ForkFlags {
        FORK_RESET_SIGNALS    = 1 << 0, /* Default handlers and an empty mask */
        FORK_CLOSE_ALL_FDS    = 1 << 1, /* All but the standard streams and the exceptions */
        FORK_DEATHSIG_SIGTERM = 1 << 2, /* The child gets SIGTERM when we end */
        FORK_REARRANGE_STDIO  = 1 << 5, /* The given streams, or else /dev/null */
        FORK_LOG              = 1 << 7, /* Failures are errors, not debug messages */
        FORK_WAIT             = 1 << 8, /* Wait, and return -EPROTO unless the child succeeds */
} ForkFlags;

/* Returns 0 in the child and > 0 in the parent. */
int pidref_safe_fork_full(
                const char *name,
                const int stdio_fds[3],
                int except_fds[],
                size_t n_except_fds,
                ForkFlags flags,
                PidRef *ret);

static inline int pidref_safe_fork(const char *name, ForkFlags flags, PidRef *ret) {
        return pidref_safe_fork_full(name, /* stdio_fds= */ NULL, /* except_fds= */ NULL, 0, flags, ret);
}
