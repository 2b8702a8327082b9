/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include <stdio.h>
#include <string.h>
#include <syslog.h>

#include "forward.h"

/* Marks an error that no call has returned. */
#define SYNTHETIC_ERRNO(error) (__builtin_abs(error) | (1 << 30))
#define ERRNO_VALUE(error) (__builtin_abs(error) & ~(1 << 30))

void log_setup(void);

/* Returns the previous level. */
int log_set_max_level(int level);
int log_get_max_level(void) _pure_;

/* %m stands for the error, and errno is preserved. The file and line are those of the caller. */
void log_write(int level, int error, const char *file, int line, const char *format, ...) _printf_(5, 6);

/* Evaluates to the negative error, and leaves the message's arguments alone if the level is hidden. */
#define LOG_VIA(l, e, level, error, ...)                                        \
        ({                                                                      \
                int l = (level), e = (error);                                   \
                if (l <= log_get_max_level())                                   \
                        log_write(l, e, __FILE__, __LINE__, __VA_ARGS__);       \
                -ERRNO_VALUE(e);                                                \
        })

#define log_full_errno(level, error, ...) LOG_VIA(UNIQUE_NAME, UNIQUE_NAME, level, error, __VA_ARGS__)
#define log_syntax(unit, level, file, line, error, format, ...) \
        ((void) (unit), log_full_errno(level, error, "%s:%u: " format, file, line, ##__VA_ARGS__))
#define log_full(level, ...) ((void) log_full_errno(level, 0, __VA_ARGS__))

#define log_info(...) log_full(LOG_INFO, __VA_ARGS__)
#define log_notice(...) log_full(LOG_NOTICE, __VA_ARGS__)
#define log_warning(...) log_full(LOG_WARNING, __VA_ARGS__)
#define log_error(...) log_full(LOG_ERR, __VA_ARGS__)

#define log_debug_errno(error, ...) log_full_errno(LOG_DEBUG, error, __VA_ARGS__)
#define log_notice_errno(error, ...) log_full_errno(LOG_NOTICE, error, __VA_ARGS__)
#define log_warning_errno(error, ...) log_full_errno(LOG_WARNING, error, __VA_ARGS__)
#define log_error_errno(error, ...) log_full_errno(LOG_ERR, error, __VA_ARGS__)

static inline int log_oom(void) {
        log_error("Out of memory.");
        return -ENOMEM;
}
