/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "forward.h"

static inline int unhexchar(char c) {
        return c >= '0' && c <= '9' ? c - '0' :
               c >= 'a' && c <= 'f' ? c - 'a' + 10 :
               c >= 'A' && c <= 'F' ? c - 'A' + 10 : -EINVAL;
}
