/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <fcntl.h>
#include <sys/stat.h>

#include "dirent-util.h"

struct dirent* readdir_ensure_type(DIR *d) {
        struct stat st;

        do {
                errno = 0;

                struct dirent *entry = readdir(d);
                if (!entry || entry->d_type != DT_UNKNOWN)
                        return entry;

                if (fstatat(dirfd(d), entry->d_name, &st, AT_SYMLINK_NOFOLLOW) >= 0) {
                        entry->d_type = IFTODT(st.st_mode);
                        return entry;
                }
        } while (errno == ENOENT);

        return NULL;
}
