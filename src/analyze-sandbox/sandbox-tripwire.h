/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "sandbox-plan.h"

/* A user manager often holds a capability that the user's own processes lack, and then they may not trace
 * what it has started until that has executed its program. A tripwire stops it right there: the kernel reads
 * the program and its loader during execve(), and dnotify can send any signal to any process of ours when a
 * file in a directory is read. */
typedef struct SandboxTripwire {
        pid_t pid;
        int *fds;
        size_t n_fds;
} SandboxTripwire;

/* Lets the process go on. */
void sandbox_tripwire_done(SandboxTripwire *t);

int sandbox_tripwire_set(SandboxTripwire *t, const SandboxPlan *p, pid_t pid);

/* Returns > 0 once the process has stopped in its new program, and 0 if it has ended or we are to. */
int sandbox_tripwire_wait(SandboxTripwire *t);
