/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include <time.h>

#include "forward.h"

#define NSEC_PER_USEC UINT64_C(1000)
#define USEC_PER_MSEC UINT64_C(1000)
#define USEC_PER_SEC (1000 * USEC_PER_MSEC)
#define USEC_PER_MINUTE (60 * USEC_PER_SEC)
#define USEC_PER_HOUR (60 * USEC_PER_MINUTE)
#define USEC_PER_DAY (24 * USEC_PER_HOUR)
#define USEC_PER_WEEK (7 * USEC_PER_DAY)
#define USEC_PER_YEAR (365 * USEC_PER_DAY + 6 * USEC_PER_HOUR)
#define USEC_PER_MONTH (USEC_PER_YEAR / 12)

usec_t timespec_load(const struct timespec *ts) _pure_;
usec_t now(clockid_t clock);

/* See systemd.time(7). A bare number counts seconds. */
int parse_sec(const char *t, usec_t *ret);

#define FORMAT_TIMESPAN_MAX 64U
char* format_timespan(char *buf, size_t l, usec_t t, usec_t accuracy);
#define FORMAT_TIMESPAN(t, accuracy) \
        format_timespan((char[FORMAT_TIMESPAN_MAX]) {}, FORMAT_TIMESPAN_MAX, t, accuracy)
