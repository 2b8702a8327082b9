/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <unistd.h>

#include "dirent-util.h"
#include "errno-util.h"
#include "fd-util.h"
#include "rm-rf.h"

static int remove_at(int parent_fd, const char *name) {
        int r;

        /* Trying rmdir() first also finds mount points, bind mounts included: they give EBUSY. */
        r = RET_NERRNO(unlinkat(parent_fd, name, AT_REMOVEDIR));
        if (r == -ENOTDIR)
                return RET_NERRNO(unlinkat(parent_fd, name, /* flags= */ 0));
        if (!IN_SET(r, -ENOTEMPTY, -EEXIST))
                return r;

        int fd = openat(parent_fd, name, O_RDONLY|O_DIRECTORY|O_NOFOLLOW|O_CLOEXEC);
        if (fd < 0)
                return -errno;

        _cleanup_closedir_ DIR *d = fdopendir(fd);
        if (!d) {
                safe_close(fd);
                return -errno;
        }

        r = 0;
        FOREACH_DIRENT_ALL(entry, d, return -errno) {
                if (dot_or_dot_dot(entry->d_name))
                        continue;

                int k = remove_at(fd, entry->d_name);
                if (k != -ENOENT)
                        RET_GATHER(r, k);
        }

        return RET_GATHER(r, RET_NERRNO(unlinkat(parent_fd, name, AT_REMOVEDIR)));
}

int rm_rf(const char *path, RemoveFlags flags) {
        assert(path);
        assert(flags == (REMOVE_ROOT|REMOVE_PHYSICAL));

        /* For ".." the kernel answers ENOTEMPTY, whatever is there. */
        if (!path_is_normalized(path) || path_equal(path, "/"))
                return -EINVAL;

        return remove_at(AT_FDCWD, path);
}
