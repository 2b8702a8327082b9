/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include <string.h>

#include "forward.h"

#define ERRNO_BUF_LEN 1024
#define STRERROR(error) strerror_r(__builtin_abs(error), (char[ERRNO_BUF_LEN]) {}, ERRNO_BUF_LEN)

static inline int errno_or_else(int fallback) {
        return errno > 0 ? -errno : -__builtin_abs(fallback);
}

static inline int RET_NERRNO(int result) {
        return result < 0 ? errno_or_else(EINVAL) : result;
}

static inline int keep_first_error(int *first, int error) {
        if (*first >= 0 && error < 0)
                *first = error;

        return *first;
}
#define RET_GATHER(first, error) keep_first_error(&(first), error)

static inline bool ERRNO_IS_TRANSIENT(intmax_t r) {
        return IN_SET(imaxabs(r), EAGAIN, EINTR);
}

static inline bool ERRNO_IS_DISCONNECT(intmax_t r) {
        return IN_SET(imaxabs(r),
                      ECONNABORTED, ECONNREFUSED, ECONNRESET, EHOSTDOWN, EHOSTUNREACH, ENETDOWN, ENETRESET,
                      ENETUNREACH, ENONET, ENOPROTOOPT, ENOTCONN, EPIPE, EPROTO, ESHUTDOWN, ETIMEDOUT);
}

static inline bool ERRNO_IS_NEG_DISCONNECT(intmax_t r) {
        return r < 0 && ERRNO_IS_DISCONNECT(r);
}
