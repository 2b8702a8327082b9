/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "sandbox-trial.h"

/* After a run of the service's own commands that has worked, adds what the twin lacks and may fail on. */
void sandbox_mention_untested(const SandboxTrial *t, SandboxDiagnosis *d);
