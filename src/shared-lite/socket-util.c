/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <string.h>

#include "socket-util.h"

int sockaddr_un_set_path(struct sockaddr_un *ret, const char *path) {
        assert(ret);
        assert(path);

        bool abstract = path[0] == '@';
        size_t n = strlen(path);

        if (n < 2 || (!abstract && path[0] != '/'))
                return -EINVAL;
        if (n >= sizeof(ret->sun_path))
                return abstract ? -EINVAL : -ENAMETOOLONG;

        *ret = (struct sockaddr_un) { .sun_family = AF_UNIX };
        memcpy(ret->sun_path + abstract, path + abstract, n - abstract);

        /* A final NUL would be part of an abstract name. */
        return (int) (offsetof(struct sockaddr_un, sun_path) + n + !abstract);
}
