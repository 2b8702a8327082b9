/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "forward.h"

int parse_boolean(const char *v) _pure_;

/* Knows the prefixes 0x, 0o, 0b and 0. */
int safe_atou(const char *s, unsigned *ret_u);

int parse_mode(const char *s, mode_t *ret);

/* As in "1G 512M" or "1.5K". The base is 1000 or 1024. */
int parse_size(const char *t, uint64_t base, uint64_t *size);
