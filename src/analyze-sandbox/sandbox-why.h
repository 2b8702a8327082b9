/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "sandbox-trial.h"

/* --why and --bisect. Returns the exit status. Logs its failures. */
int sandbox_why(SandboxManager *m, SandboxService *s, const SandboxOptions *o, const SandboxRequest *request);

/* Tells the user why a sandbox cannot be set up, and how to try a fix. */
void sandbox_report_setup_failure(
                const SandboxOptions *o,
                const SandboxOutcome *outcome,
                const SandboxDiagnosis *d);
