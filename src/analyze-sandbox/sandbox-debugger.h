/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "pidref.h"
#include "sandbox-options.h"
#include "sandbox-run.h"

/* Hands the twin's main command to strace or gdb, which run on the host. */
typedef struct SandboxDebugger {
        const SandboxOptions *options;
        SandboxRun *run;
        char *program;
        PidRef process;
        pid_t target;
        bool changed_directory;
} SandboxDebugger;

void sandbox_debugger_done(SandboxDebugger *d);

/* These log their failures. The first comes before sandbox_run_start(), and the second takes the place of
 * sandbox_run_attend(). */
int sandbox_debugger_prepare(SandboxDebugger *d, const SandboxOptions *o, SandboxRun *run);
int sandbox_debugger_attend(SandboxDebugger *d);
