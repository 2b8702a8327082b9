/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "forward.h"

/* Never fails or blocks, so it is not for secrets. */
uint64_t random_u64(void);
