/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "forward.h"

typedef enum PagerFlags {
        PAGER_DISABLE = 1 << 0,
} PagerFlags;

/* On a terminal, sends standard output and standard error through a pager until pager_close(), which waits
 * for the user to leave it. */
void pager_open(PagerFlags flags);
void pager_close(void);
