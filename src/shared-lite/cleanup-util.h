/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "assert-util.h"

/* Defines funcp() for _cleanup_(). The function has to return the empty value. */
#define DEFINE_TRIVIAL_CLEANUP_FUNC(type, func)         \
        static inline void func##p(type *p) {           \
                if (*p)                                 \
                        *p = func(*p);                  \
        }
