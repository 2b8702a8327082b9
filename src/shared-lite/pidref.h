/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include <signal.h>

#include "forward.h"

/* Only ever refers to our own child, whose PID cannot be reused before we have waited for it. */
typedef struct PidRef {
        pid_t pid;
} PidRef;

#define PIDREF_NULL (PidRef) {}

static inline bool pidref_is_set(const PidRef *pidref) {
        return pidref && pidref->pid > 0;
}

void pidref_done(PidRef *pidref);
void pidref_done_sigkill_wait(PidRef *pidref);

int pidref_kill(const PidRef *pidref, int sig);
int pidref_wait_for_terminate(PidRef *pidref, siginfo_t *ret_si);
