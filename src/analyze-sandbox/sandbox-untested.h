/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "sandbox-trial.h"

/* After a run of the service's own commands, adds what differs from its real start and may matter. */
void sandbox_mention_untested(const SandboxTrial *t, SandboxDiagnosis *d);
