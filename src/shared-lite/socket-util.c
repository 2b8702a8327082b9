/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <string.h>

#include "socket-util.h"

int sockaddr_un_set_path(struct sockaddr_un *ret, const char *path) {
        assert(ret);
        assert(path);

        if (path[0] != '/')
                return -EINVAL;

        size_t size = strlen(path) + 1;
        if (size > sizeof(ret->sun_path))
                return -ENAMETOOLONG;

        *ret = (struct sockaddr_un) { .sun_family = AF_UNIX };
        memcpy(ret->sun_path, path, size);

        return (int) (offsetof(struct sockaddr_un, sun_path) + size);
}
