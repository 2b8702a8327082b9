/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <string.h>
#include <unistd.h>

#include "io-util.h"

int loop_write(int fd, const void *buf, size_t nbytes) {
        const char *p = buf;

        if (nbytes == SIZE_MAX)
                nbytes = strlen(p);

        while (nbytes > 0) {
                ssize_t n = write(fd, p, nbytes);
                if (n < 0 && errno == EINTR)
                        continue;
                if (n <= 0)
                        return n < 0 ? -errno : -EIO;

                p += n;
                nbytes -= n;
        }

        return 0;
}
