/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <unistd.h>

#include "fs-util.h"
#include "string-util.h"

int readlinkat_malloc(int fd, const char *p, char **ret) {
        assert(p);
        assert(ret);

        for (size_t size = PATH_MAX;; size *= 2) {
                _cleanup_free_ char *target = new(char, size);
                if (!target)
                        return -ENOMEM;

                ssize_t n = readlinkat(fd, p, target, size);
                if (n < 0)
                        return -errno;

                if ((size_t) n < size) {
                        target[n] = '\0';
                        return strdup_to(ret, target);
                }
        }
}
