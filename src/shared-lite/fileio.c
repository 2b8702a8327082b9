/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <unistd.h>

#include "alloc-util.h"
#include "errno-util.h"
#include "fd-util.h"
#include "fileio.h"

#define FULL_FILE_MAX (64U << 20)

static bool skip_byte(FILE *f, int wanted) {
        int c = getc_unlocked(f);

        if (c != wanted && c != EOF)
                (void) ungetc(c, f);

        return c == wanted;
}

int read_line(FILE *f, size_t limit, char **ret) {
        _cleanup_free_ char *line = NULL;
        size_t n = 0, room = 0;
        int c;

        assert(f);

        errno = 0;
        for (;; n++) {
                if (n >= MIN(limit, (size_t) INT_MAX - 3))
                        return -ENOBUFS;

                if (n == room) {
                        room = 2 * room + 64;
                        if (!GREEDY_REALLOC(line, room))
                                return -ENOMEM;
                }

                c = getc_unlocked(f);
                if (c == EOF || c == '\n' || c == '\r' || c == '\0')
                        break;

                line[n] = (char) c;
        }

        line[n] = '\0';
        n += c != EOF;

        if (IN_SET(c, '\n', '\r')) {
                n += skip_byte(f, c == '\n' ? '\r' : '\n');
                n += skip_byte(f, '\0');
        }

        if (ferror(f))
                return errno_or_else(EIO);

        if (ret)
                *ret = TAKE_PTR(line);
        return (int) n;
}

int read_full_file(const char *filename, char **ret_contents, size_t *ret_size) {
        _cleanup_free_ char *text = NULL;
        size_t size = 0;

        assert(filename);
        assert(ret_contents);

        _cleanup_close_ int fd = open(filename, O_RDONLY|O_CLOEXEC|O_NOCTTY);
        if (fd < 0)
                return -errno;

        for (;;) {
                size_t chunk = MAX(size / 4, (size_t) 4096);

                if (!GREEDY_REALLOC(text, size + chunk + 1))
                        return -ENOMEM;

                ssize_t n = TEMP_FAILURE_RETRY(read(fd, text + size, chunk));
                if (n < 0)
                        return -errno;
                if (n == 0)
                        break;

                size += n;
                if (size >= FULL_FILE_MAX)
                        return -E2BIG;
        }

        text[size] = '\0';

        if (ret_size)
                *ret_size = size;
        else if (strlen(text) != size)
                return -EBADMSG;

        *ret_contents = TAKE_PTR(text);
        return 0;
}

int fflush_and_check(FILE *f) {
        assert(f);

        errno = 0;
        return fflush(f) != 0 || ferror(f) ? errno_or_else(EIO) : 0;
}
