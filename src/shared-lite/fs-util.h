/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "forward.h"

int readlinkat_malloc(int fd, const char *p, char **ret);
