/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include <grp.h>
#include <pwd.h>

#include "errno-util.h"
#include "forward.h"

#define UID_NOBODY ((uid_t) 65534U)
#define GID_NOBODY ((gid_t) 65534U)

/* -1 means "unchanged" to the kernel, in 16 bits as in 32. */
static inline bool uid_is_valid(uid_t uid) {
        return uid != UID_INVALID && uid != UINT16_MAX;
}

/* By the strict rules, so the flags have to be 0. */
bool valid_user_group_name(const char *u, unsigned flags);

/* An ID without a name gives its number. */
char* uid_to_name(uid_t uid);
char* gid_to_name(gid_t gid);
