/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "sandbox-trial.h"

/* --why and --bisect. Returns the exit status. Logs its failures. */
int sandbox_why(SandboxManager *m, SandboxService *s, const SandboxOptions *o, const SandboxRequest *request);
