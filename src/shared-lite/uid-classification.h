/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "forward.h"

/* The range that systemd's default build gives to DynamicUser= */
static inline bool uid_is_dynamic(uid_t uid) {
        return uid >= 61184 && uid <= 65519;
}
