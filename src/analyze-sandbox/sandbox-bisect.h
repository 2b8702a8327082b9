/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "sandbox-trial.h"

/* Takes the diagnosis of a first run that has failed, and proves or corrects it by runs with settings
 * loosened. Returns > 0 if a run has verified the fix. Logs its failures. */
int sandbox_bisect(SandboxTrial *t, SandboxDiagnosis *d);
