/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "alloc-util.h"
#include "fd-util.h"
#include "fileio.h"
#include "libmount-util.h"
#include "process-util.h"
#include "sandbox-view.h"
#include "stdio-util.h"
#include "string-util.h"

void sandbox_view_done(SandboxView *v) {
        assert(v);

        if (!v->taken)
                return;

        safe_close(v->root_fd);
        safe_close(v->namespace_fd);
        free(v->mountinfo);
        sandbox_privileges_done(&v->privileges);

        FOREACH_ARRAY(m, v->mounts, v->n_mounts) {
                free(m->target);
                free(m->type);
                free(m->source);
                free(m->options);
        }

        free(v->mounts);
        *v = (SandboxView) {};
}

int sandbox_view_take(SandboxView *v, pid_t pid) {
        _cleanup_(sandbox_view_done) SandboxView taken = { .taken = true, .namespace_fd = -EBADF };
        int r;

        assert(v);

        taken.root_fd = open(procfs_file_alloca(pid, "root"), O_PATH|O_DIRECTORY|O_CLOEXEC);
        if (taken.root_fd < 0)
                return -errno;

        taken.namespace_fd = open(procfs_file_alloca(pid, "ns/mnt"), O_RDONLY|O_CLOEXEC);
        if (taken.namespace_fd < 0)
                return -errno;

        taken.own_network = sandbox_has_own_namespace(pid, "net");

        r = read_full_file(procfs_file_alloca(pid, "mountinfo"), &taken.mountinfo, /* ret_size= */ NULL);
        if (r < 0)
                return r;

        r = sandbox_privileges_read(&taken.privileges, pid);
        if (r < 0)
                return r;

        sandbox_view_done(v);
        *v = TAKE_STRUCT(taken);
        return 0;
}

int sandbox_mount_id(int fd) {
        char path[STRLEN("/proc/self/fdinfo/") + DECIMAL_STR_MAX(int)];
        _cleanup_free_ char *info = NULL;

        xsprintf(path, "/proc/self/fdinfo/%i", fd);

        int r = read_full_file(path, &info, /* ret_size= */ NULL);
        if (r < 0)
                return r;

        const char *field = strstr(info, "\nmnt_id:");
        return field ? (int) strtol(field + STRLEN("\nmnt_id:"), /* endptr= */ NULL, 10) : -ENODATA;
}

#if HAVE_LIBMOUNT

int sandbox_view_parse_mounts(SandboxView *v) {
        _cleanup_(mnt_free_tablep) struct libmnt_table *table = NULL;
        _cleanup_(mnt_free_iterp) struct libmnt_iter *iterator = NULL;
        struct libmnt_fs *fs;
        int r;

        assert(v);

        _cleanup_fclose_ FILE *f = fmemopen(v->mountinfo, strlen(v->mountinfo), "r");
        if (!f)
                return -ENOMEM;

        r = libmount_parse_mountinfo(f, &table, &iterator);
        if (r < 0)
                return r;

        while ((r = sym_mnt_table_next_fs(table, iterator, &fs)) == 0) {
                if (!GREEDY_REALLOC(v->mounts, v->n_mounts + 1))
                        return -ENOMEM;

                SandboxMount *m = v->mounts + v->n_mounts++;
                *m = (SandboxMount) {
                        .id = sym_mnt_fs_get_id(fs),
                        .target = strdup(strempty(sym_mnt_fs_get_target(fs))),
                        .type = strdup(strempty(sym_mnt_fs_get_fstype(fs))),
                        .source = strdup(strempty(sym_mnt_fs_get_source(fs))),
                        .options = strdup(strempty(sym_mnt_fs_get_vfs_options(fs))),
                };
                if (!m->target || !m->type || !m->source || !m->options)
                        return -ENOMEM;
        }

        return MIN(r, 0);
}

#else

int sandbox_view_parse_mounts(SandboxView *v) {
        return -EOPNOTSUPP;
}

#endif
