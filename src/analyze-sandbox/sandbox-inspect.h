/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "sandbox-run.h"
#include "sandbox-view.h"

/* A twin that is held before the first instruction of a program, so that we can look at its world. */
typedef struct SandboxInspection {
        SandboxRun run;
        SandboxView view;
        bool executed;
} SandboxInspection;

void sandbox_inspection_done(SandboxInspection *i);

/* Returns 0 if the sandbox cannot be set up, and the run's outcome says why. Logs its failures. */
int sandbox_inspect(SandboxInspection *i, SandboxManager *m, SandboxService *s, const SandboxRequest *request);
