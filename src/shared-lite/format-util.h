/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "forward.h"
#include "stdio-util.h"

#define PID_FMT "%" PRIi32
#define UID_FMT "%" PRIu32
