/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "sandbox-run.h"

typedef enum SandboxSettlingState {
        SANDBOX_UNJUDGED,
        SANDBOX_STARTING,
        SANDBOX_OVERDUE,   /* Still starting, after the time to settle */
        SANDBOX_UP,
        SANDBOX_SETTLED,
        SANDBOX_TIMED_OUT,
} SandboxSettlingState;

/* A given command and a oneshot service are to end by themselves. A daemon works if it comes up and stays up.
 * That it forks or reports readiness is not enough: many do that before the work that fails. */
typedef struct SandboxSettling {
        usec_t usec;
        bool is_default;   /* Then less will do after readiness */
        bool announce;     /* Say what we wait for, if it takes long */

        const SandboxRun *run;
        SandboxSettlingState state;
        usec_t up_usec, prolonged_usec;
        sd_event_source *timer;
} SandboxSettling;

void sandbox_settling_done(SandboxSettling *s);

/* Follows the twin's state. Returns > 0 once there is nothing more to wait for. Logs its failures. */
int sandbox_settling_update(SandboxSettling *s, const SandboxRun *run);

/* Has a daemon that has settled do so again shortly. Returns false once its start would have timed out. */
bool sandbox_settling_prolong(SandboxSettling *s, const char *awaited);

/* The line that limits the time for the service's start, or NULL. */
const SandboxLine* sandbox_start_timeout(const SandboxUnit *u, usec_t *ret_usec);
