/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <elf.h>
#include <link.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "alloc-util.h"
#include "fd-util.h"
#include "fs-util.h"
#include "path-util.h"
#include "sandbox-access.h"
#include "string-util.h"

#define SYMLINKS_MAX 40U

void sandbox_access_done(SandboxAccess *a) {
        assert(a);

        if (a->at)
                safe_close(a->fd);

        free(a->at);
        free(a->resolved);
        *a = (SandboxAccess) {};
}

static int refuse(SandboxAccess *a, SandboxObstacle obstacle, int error) {
        a->obstacle = obstacle;
        a->error = error;
        return 0;
}

static int check_mode(SandboxAccess *a, const SandboxPrivileges *c, int mode) {
        struct statvfs vfs;

        if (mode != R_OK && fstatvfs(a->fd, &vfs) >= 0) {
                if (mode == W_OK && (vfs.f_flag & ST_RDONLY) && (S_ISREG(a->st.st_mode) || S_ISDIR(a->st.st_mode)))
                        return refuse(a, SANDBOX_READ_ONLY, EROFS);
                if (mode == X_OK && (vfs.f_flag & ST_NOEXEC) && S_ISREG(a->st.st_mode))
                        return refuse(a, SANDBOX_NO_EXEC, EACCES);
        }

        int r = c ? sandbox_privileges_access(c, a->fd, &a->st, mode) : 0;
        if (!IN_SET(r, -EACCES, -EPERM))
                return IN_SET(r, -ENOTRECOVERABLE, -ENOMEM, -EAGAIN) ? r : 0;

        a->mode = mode;
        return refuse(a, SANDBOX_NOT_PERMITTED, -r);
}

static int move_to(SandboxAccess *a, int fd, char *path) {
        safe_close(a->fd);
        a->fd = fd;

        free(a->at);
        a->at = path;

        return fd < 0 || fstat(fd, &a->st) < 0 ? -errno : 0;
}

static int restart_at_root(SandboxAccess *a, int root_fd) {
        char *root = strdup("/");

        return root ? move_to(a, fcntl(root_fd, F_DUPFD_CLOEXEC, 3), root) : -ENOMEM;
}

/* Puts something in front of what is left of the path. */
static int splice_path(char **buffer, const char **rest, const char *front) {
        char *joined = strjoin(front, "/", *rest);
        if (!joined)
                return -ENOMEM;

        free(*buffer);
        *rest = *buffer = joined;
        return 0;
}

/* Steps into one name. Returns > 0 with the path to follow in its place, if it is ".." or a symlink. */
static int step(SandboxAccess *a, const char *name, char **ret_instead) {
        struct stat st;

        if (streq(name, "..")) {
                *ret_instead = strndup(a->at, MAX(strrchr(a->at, '/') - a->at, (ptrdiff_t) 1));
                return *ret_instead ? 1 : -ENOMEM;
        }

        _cleanup_close_ int fd = openat(a->fd, name, O_PATH|O_NOFOLLOW|O_CLOEXEC);
        if (fd < 0 && errno == ENOENT)
                return refuse(a, SANDBOX_MISSING, errno);
        if (fd < 0 || fstat(fd, &st) < 0)
                return refuse(a, errno == EACCES ? SANDBOX_NOT_PERMITTED : SANDBOX_BROKEN, errno);

        if (S_ISLNK(st.st_mode)) {
                int r = readlinkat_malloc(a->fd, name, ret_instead);
                return r < 0 ? refuse(a, SANDBOX_BROKEN, -r) : 1;
        }

        char *path = path_join(a->at, name);
        return path ? move_to(a, TAKE_FD(fd), path) : -ENOMEM;
}

static int walk(
                SandboxAccess *a,
                int root_fd,
                const SandboxPrivileges *c,
                const char *path,
                SandboxOperation operation) {

        _cleanup_free_ char *buffer = NULL;
        const char *rest = path;
        int r;

        r = restart_at_root(a, root_fd);

        for (unsigned n_links = 0; r >= 0 && *(rest += strspn(rest, "/")); ) {
                _cleanup_free_ char *name = strndup(rest, strcspn(rest, "/")), *instead = NULL;
                if (!name)
                        return -ENOMEM;

                free(a->resolved);
                a->resolved = path_join(a->at, rest);
                if (!a->resolved)
                        return -ENOMEM;

                rest += strlen(name);
                bool last = rest[strspn(rest, "/")] == '\0';

                r = S_ISDIR(a->st.st_mode) ? check_mode(a, c, X_OK) : refuse(a, SANDBOX_BROKEN, ENOTDIR);
                if (r < 0 || a->obstacle != SANDBOX_NO_OBSTACLE)
                        return r;

                if (last && operation == SANDBOX_CHANGE_ENTRY)
                        return check_mode(a, c, W_OK);
                if (streq(name, "."))
                        continue;

                r = step(a, name, &instead);
                if (r == 0 && a->obstacle == SANDBOX_MISSING && last && operation == SANDBOX_WRITE) {
                        refuse(a, SANDBOX_NO_OBSTACLE, 0);
                        return check_mode(a, c, W_OK);
                }
                if (r == 0 && a->obstacle == SANDBOX_MISSING)
                        return strextend(&a->at, streq(a->at, "/") ? "" : "/", name) ? 0 : -ENOMEM;
                if (r < 0 || a->obstacle != SANDBOX_NO_OBSTACLE)
                        return r;
                if (r == 0)
                        continue;

                if (++n_links > SYMLINKS_MAX)
                        return refuse(a, SANDBOX_BROKEN, ELOOP);

                r = splice_path(&buffer, &rest, instead);
                if (r >= 0 && path_is_absolute(instead))
                        r = restart_at_root(a, root_fd);
        }
        if (r >= 0)
                r = free_and_strdup(&a->resolved, a->at);
        if (r < 0 || operation == SANDBOX_SEE)
                return MIN(r, 0);

        if (operation == SANDBOX_MAP_CODE)
                return check_mode(a, /* c= */ NULL, X_OK);

        return check_mode(a, c, operation == SANDBOX_READ ? R_OK : operation == SANDBOX_EXECUTE ? X_OK : W_OK);
}

int sandbox_access_check(
                SandboxAccess *a,
                int root_fd,
                const SandboxPrivileges *c,
                const char *path,
                SandboxOperation operation) {

        assert(a);
        assert(path);

        sandbox_access_done(a);
        a->fd = -EBADF;

        int r = walk(a, root_fd, c, path, operation);
        if (r >= 0)
                path_simplify(a->resolved);

        return r;
}

int sandbox_access_interpreter(const SandboxAccess *a, char **ret) {
        union {
                char text[256];
                ElfW(Ehdr) elf;
        } head = {};

        assert(a);

        *ret = NULL;

        _cleanup_close_ int fd = S_ISREG(a->st.st_mode) ?
                open(FORMAT_PROC_FD_PATH(a->fd), O_RDONLY|O_CLOEXEC|O_NONBLOCK) : -EBADF;
        if (fd < 0 || read(fd, head.text, sizeof(head.text) - 1) < 0)
                return 0;

        if (startswith(head.text, "#!")) {
                char *name = head.text + 2 + strspn(head.text + 2, " \t");

                /* To the kernel, a carriage return is part of the name. */
                name[strcspn(name, " \t\n")] = '\0';
                return strdup_to(ret, name);
        }

        if (!startswith(head.text, ELFMAG) || head.elf.e_phentsize != sizeof(ElfW(Phdr)))
                return 0;

        for (unsigned i = 0; i < head.elf.e_phnum; i++) {
                char name[sizeof(head.text)] = {};
                ElfW(Phdr) header;

                if (pread(fd, &header, sizeof(header),
                          (off_t) (head.elf.e_phoff + i * sizeof(header))) != sizeof(header))
                        break;

                if (header.p_type == PT_INTERP && pread(fd, name, sizeof(name) - 1, (off_t) header.p_offset) > 0)
                        return strdup_to(ret, name);
        }

        return 0;
}
