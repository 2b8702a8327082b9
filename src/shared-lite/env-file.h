/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "forward.h"

/* Looks up one variable in a file with the syntax of EnvironmentFile=. *value is replaced if the file
 * assigns the variable, with NULL if the value is empty. The stream has to be NULL. */
int parse_env_file(FILE *f, const char *fname, const char *key, char **value);
