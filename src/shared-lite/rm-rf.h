/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "forward.h"

typedef enum RemoveFlags {
        REMOVE_ROOT     = 1 << 1, /* The path itself too */
        REMOVE_PHYSICAL = 1 << 2, /* On any kind of file system */
} RemoveFlags;

/* Both flags are required. Follows no symbolic link and enters no mount. Carries on after an error, and
 * returns the first. */
int rm_rf(const char *path, RemoveFlags flags);
