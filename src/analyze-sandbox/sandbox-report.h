/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "sandbox-options.h"
#include "sandbox-plan.h"

/* A few lines on standard error. */
void sandbox_report_summary(const SandboxPlan *p);

/* The whole plan on standard output. Logs its failures. */
int sandbox_report_plan(const SandboxPlan *p, const SandboxOptions *o);

/* These log their failures. */
int sandbox_flush_answer(void);
int sandbox_print_json(sd_json_variant *v, const SandboxOptions *o);
