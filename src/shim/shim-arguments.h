/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "sandbox-options.h"

typedef struct ShimArguments {
        SandboxOptions options;
        char **debugger_args; /* Lent to the options */
} ShimArguments;

void shim_arguments_done(ShimArguments *a);

/* Returns > 0 if there is work to do, and 0 after answering --help or the like. Logs its failures. The
 * options borrow strings from argv. */
int shim_arguments_parse(ShimArguments *a, int argc, char *argv[]);
