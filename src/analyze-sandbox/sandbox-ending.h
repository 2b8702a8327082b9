/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "sandbox-options.h"
#include "sandbox-run.h"

/* These tell the user what there is to say about how a run has ended, and return the status to exit with. */
int sandbox_report_end(SandboxRun *run, const SandboxOptions *o);

/* Why the sandbox cannot be set up, and how to try a fix. */
int sandbox_report_setup_failure(SandboxRun *run, const SandboxOptions *o);
