/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "sd-json.h"

#include "forward.h"

/* Logs its failure. Returns 0 after answering "help", upon which the program should exit. */
int parse_json_argument(const char *s, sd_json_format_flags_t *ret);
