/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <fcntl.h>
#include <unistd.h>

#include "alloc-util.h"
#include "format-util.h"
#include "fs-util.h"
#include "path-util.h"
#include "sandbox-argument.h"
#include "stdio-util.h"
#include "string-util.h"

#define SHORT_PATH_MAX 256U

char* sandbox_descriptor_path(const SandboxTask *task, int fd) {
        char link[STRLEN("/proc//fd/") + 2 * DECIMAL_STR_MAX(int)], *target;

        if (fd == AT_FDCWD)
                xsprintf(link, "/proc/" PID_FMT "/cwd", task->tid);
        else
                xsprintf(link, "/proc/" PID_FMT "/fd/%i", task->tid, fd);

        if (readlinkat_malloc(AT_FDCWD, link, &target) < 0)
                return NULL;

        return path_is_absolute(target) ? target : mfree(target);
}

char* sandbox_make_absolute(const SandboxTask *task, int directory_fd, const char *path) {
        if (path_is_absolute(path))
                return strdup(path);

        _cleanup_free_ char *directory = sandbox_descriptor_path(task, directory_fd);

        return directory ? path_join(directory, path) : NULL;
}

void sandbox_read_given_path(const SandboxTask *task, int index, char given[static PATH_MAX]) {
        /* Most paths are short, and the copying is what takes time. */
        size_t n = sandbox_task_read(task, task->call.args[index], given, SHORT_PATH_MAX);
        if (n == SHORT_PATH_MAX && !memchr(given, 0, n))
                n = sandbox_task_read(task, task->call.args[index], given, PATH_MAX - 1);

        given[n] = '\0';
}

static int directory_argument(const SandboxTask *task, int index, bool at) {
        return at ? (int) task->call.args[index - 1] : AT_FDCWD;
}

char* sandbox_read_path(const SandboxTask *task, int index, bool at, char **ret_given) {
        char given[PATH_MAX];

        sandbox_read_given_path(task, index, given);

        if (ret_given)
                *ret_given = strdup(given);

        return sandbox_make_absolute(task, directory_argument(task, index, at), given);
}

uint64_t sandbox_open_flags(const SandboxTask *task, const SandboxCallType *type) {
        uint64_t flags = task->call.args[type->path + 1];

        if (streq(type->name, "openat2") && sandbox_task_read(task, flags, &flags, sizeof(flags)) != sizeof(flags))
                return 0;

        return flags;
}

SandboxOperation sandbox_call_operation(const SandboxTask *task, const SandboxCallType *type) {
        if (type->kind == SANDBOX_CALL_OPEN) {
                uint64_t flags = sandbox_open_flags(task, type);

                return flags & O_PATH ? SANDBOX_SEE : flags & (O_WRONLY|O_RDWR|O_CREAT) ? SANDBOX_WRITE :
                        SANDBOX_READ;
        }

        if (type->kind == SANDBOX_CALL_ACCESS) {
                uint64_t mode = task->call.args[type->path + 1];

                return mode & W_OK ? SANDBOX_WRITE : mode & X_OK ? SANDBOX_EXECUTE :
                        mode & R_OK ? SANDBOX_READ : SANDBOX_SEE;
        }

        return type->operation;
}

bool sandbox_call_takes_path(const SandboxCallType *type) {
        return IN_SET(type->kind, SANDBOX_CALL_PATH, SANDBOX_CALL_OPEN, SANDBOX_CALL_ACCESS,
                      SANDBOX_CALL_STAT, SANDBOX_CALL_MOVE);
}

/* Finding the directory of a relative path takes a while, so the names are compared first. */
bool sandbox_is_same_path(
                const SandboxTask *task,
                const SandboxCallType *type,
                const char *given,
                const char *path) {

        if (!path || !streq(last_path_component(given), last_path_component(path)))
                return false;

        int directory_fd = directory_argument(task, type->path, type->at);
        _cleanup_free_ char *absolute = sandbox_make_absolute(task, directory_fd, given);

        return streq_ptr(absolute, path);
}
