/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "sandbox-options.h"

/* Does what the options ask for. Returns the exit status, or a negative errno that has been logged. */
int sandbox_shell_run(const SandboxOptions *options);
