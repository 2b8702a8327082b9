/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <unistd.h>

#include "dirent-util.h"
#include "errno-util.h"
#include "fd-util.h"
#include "parse-util.h"

int safe_close(int fd) {
        int saved_errno = errno;

        if (fd >= 0)
                assert_se(close(fd) >= 0 || errno != EBADF);

        errno = saved_errno;
        return -EBADF;
}

void safe_close_pair(int p[static 2]) {
        if (p[1] != p[0])
                safe_close(p[1]);

        p[0] = p[1] = safe_close(p[0]);
}

void fclosep(FILE **f) {
        int saved_errno = errno;

        if (*f)
                (void) fclose(*f);

        errno = saved_errno;
}

void closedirp(DIR **d) {
        if (*d)
                (void) closedir(*d);
}

int fd_nonblock(int fd, bool nonblock) {
        int flags = fcntl(fd, F_GETFL);
        if (flags < 0)
                return -errno;

        if (FLAGS_SET(flags, O_NONBLOCK) == nonblock)
                return 0;

        return fcntl(fd, F_SETFL, flags ^ O_NONBLOCK) < 0 ? -errno : 1;
}

static bool fd_in_set(int fd, const int fds[], size_t n) {
        FOREACH_ARRAY(i, fds, n)
                if (*i == fd)
                        return true;

        return false;
}

int close_all_fds(const int except[], size_t n_except) {
        _cleanup_closedir_ DIR *d = opendir("/proc/self/fd/");

        if (!d)
                return -errno;

        FOREACH_DIRENT(entry, d, return -errno) {
                unsigned fd;

                if (safe_atou(entry->d_name, &fd) >= 0 && fd > STDERR_FILENO && (int) fd != dirfd(d) &&
                    !fd_in_set((int) fd, except, n_except))
                        (void) close((int) fd);
        }

        return 0;
}

static int copy_above_stdio(int fd) {
        if (fd >= 0)
                return RET_NERRNO(fcntl(fd, F_DUPFD_CLOEXEC, 3));

        _cleanup_close_ int null = open("/dev/null", O_RDWR|O_CLOEXEC);
        return null < 0 ? -errno : RET_NERRNO(fcntl(null, F_DUPFD_CLOEXEC, 3));
}

int rearrange_stdio(int original_input_fd, int original_output_fd, int original_error_fd) {
        int originals[] = { original_input_fd, original_output_fd, original_error_fd }, copies[3], r = 0;

        /* Copy all three first, as one may sit where another is to go. */
        for (int i = 0; i < 3; i++) {
                copies[i] = copy_above_stdio(originals[i]);
                RET_GATHER(r, copies[i]);
        }

        for (int i = 0; i < 3; i++) {
                if (r >= 0)
                        RET_GATHER(r, RET_NERRNO(dup2(copies[i], i)));

                safe_close(copies[i]);
                if (originals[i] > STDERR_FILENO && !fd_in_set(originals[i], originals, i))
                        safe_close(originals[i]);
        }

        return r;
}

char* format_proc_fd_path(char buf[static PROC_FD_PATH_MAX], int fd) {
        assert(fd >= 0);

        (void) snprintf(buf, PROC_FD_PATH_MAX, "/proc/self/fd/%i", fd);
        return buf;
}
