/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "forward.h"

uint64_t siphash24(const void *in, size_t inlen, const uint8_t k[static 16]);
