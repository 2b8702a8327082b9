/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "forward.h"

/* SIZE_MAX stands for the length of a string. Does not wait for a non-blocking descriptor. */
int loop_write(int fd, const void *buf, size_t nbytes);
