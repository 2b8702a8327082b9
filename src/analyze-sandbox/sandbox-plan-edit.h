/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "sandbox-plan.h"

/* The steps that make up a plan, in files of their own. Only the last logs its failures. */
void sandbox_plan_directories(SandboxPlan *p);
void sandbox_plan_join(SandboxPlan *p);
void sandbox_plan_host_tools(SandboxPlan *p);
int sandbox_plan_command(SandboxPlan *p);

/* What they do to it. */
void sandbox_plan_add(
                SandboxPlan *p,
                SandboxPlace place,
                const char *reason,
                const char *key,
                const char *format,
                ...) _printf_(5, 6);
void sandbox_plan_add_bind(
                SandboxPlan *p,
                const char *reason,
                const char *key,
                const char *source,
                const char *destination);
void sandbox_plan_add_variable(SandboxPlan *p, const char *reason, const char *name, const char *value);
void sandbox_plan_set_fate(SandboxPlan *p, const char *key, SandboxFate fate, const char *reason);
void sandbox_plan_claim(SandboxPlan *p, SandboxClaimKind kind, const char *root, const char *what);
void sandbox_plan_add_file(SandboxPlan *p, const char *name, const char *content);
void sandbox_plan_note(SandboxPlan *p, const char *format, ...) _printf_(2, 3);

/* Remembers a failure. Returns whether there was none. */
bool sandbox_plan_check(SandboxPlan *p, int r);
