/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "sandbox-run.h"
#include "sandbox-verdict.h"

/* Finds why the set-up of a run has failed. That may take another twin, so this one is ended first. Logs its
 * failures. */
int sandbox_blame_setup(SandboxRun *run, SandboxDiagnosis *d);
