/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include <dirent.h>

#include "forward.h"
#include "path-util.h"

/* Like readdir(), but d_type is always known, and errno is 0 at the end. */
struct dirent* readdir_ensure_type(DIR *d);

#define FOREACH_DIRENT_ALL(de, d, on_error)                     \
        for (struct dirent *de;;)                               \
                if (!(de = readdir_ensure_type(d))) {           \
                        if (errno != 0) {                       \
                                on_error;                       \
                        }                                       \
                        break;                                  \
                } else

#define FOREACH_DIRENT(de, d, on_error)                         \
        FOREACH_DIRENT_ALL(de, d, on_error)                     \
                if (hidden_or_backup_file(de->d_name)) {        \
                } else
