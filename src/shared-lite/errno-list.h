/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "forward.h"

int errno_from_name(const char *name) _pure_;
const char* errno_name_no_fallback(int id) _const_;
