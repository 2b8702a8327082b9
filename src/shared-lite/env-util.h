/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "forward.h"

bool env_name_is_valid(const char *e);

/* The last assignment counts. */
char* strv_env_get(char * const *x, const char *n);

/* Returns -ENXIO if the variable is not set. */
int getenv_bool(const char *p);
