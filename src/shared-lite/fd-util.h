/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>

#include "forward.h"

#define EBADF_PAIR { -EBADF, -EBADF }
#define TAKE_FD(fd) EXCHANGE(fd, -EBADF)

/* Ignores a negative descriptor, preserves errno and returns -EBADF. */
int safe_close(int fd);
void safe_close_pair(int p[static 2]);

#define close_and_replace(a, b)                         \
        ({                                              \
                safe_close(EXCHANGE(a, TAKE_FD(b)));    \
                0;                                      \
        })

static inline void closep(const int *fd) {
        safe_close(*fd);
}

static inline void close_pairp(int (*p)[2]) {
        safe_close_pair(*p);
}

void fclosep(FILE **f);
void closedirp(DIR **d);

#define _cleanup_close_ _cleanup_(closep)
#define _cleanup_close_pair_ _cleanup_(close_pairp)
#define _cleanup_fclose_ _cleanup_(fclosep)
#define _cleanup_closedir_ _cleanup_(closedirp)

/* Returns > 0 if the flag has changed. */
int fd_nonblock(int fd, bool nonblock);

/* Spares the standard streams. */
int close_all_fds(const int except[], size_t n_except);

/* Makes these the standard streams, with /dev/null for a negative one. Those above 2 are closed, even on
 * failure. */
int rearrange_stdio(int original_input_fd, int original_output_fd, int original_error_fd);

#define PROC_FD_PATH_MAX (STRLEN("/proc/self/fd/") + DECIMAL_STR_MAX(int))
char* format_proc_fd_path(char buf[static PROC_FD_PATH_MAX], int fd);
#define FORMAT_PROC_FD_PATH(fd) format_proc_fd_path((char[PROC_FD_PATH_MAX]) {}, fd)
