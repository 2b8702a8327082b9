/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "sandbox-record.h"

/* The transient unit that runs with the service's settings, as far as the manager has told us. */
typedef struct SandboxTwin {
        SandboxManager *manager;
        const SandboxPlan *plan;
        SandboxRecord record;

        char *object_path;
        unsigned connection;  /* The one on which we have heard everything since */

        char *sub_state;
        char *result;
        char *job_result;     /* Of the start job, once that is done */
        uint32_t main_pid, failed_pid;
        int32_t code, status; /* Of the main process, as in siginfo_t */
        bool has_started;
        bool gone;
} SandboxTwin;

/* Ends it, and removes all traces. */
void sandbox_twin_done(SandboxTwin *t);

/* These log their failures, but for two of the second: -ENOEXEC says that the manager rejects a line, and
 * -EAGAIN that a unit we need is being stopped, which is not for us to cancel. */
int sandbox_twin_prepare(SandboxTwin *t, SandboxManager *m, const SandboxPlan *plan);
int sandbox_twin_start(SandboxTwin *t, const int stdio_fds[static 3], bool may_retry);

/* Catches up after the manager has re-executed. */
int sandbox_twin_sync(SandboxTwin *t);

bool sandbox_twin_is_up(const SandboxTwin *t);
bool sandbox_twin_has_ended(const SandboxTwin *t);

int sandbox_twin_stop(SandboxTwin *t);
int sandbox_twin_kill(SandboxTwin *t, int signal);

/* Takes code and status from the command that failed, if that was not the main process. */
int sandbox_twin_find_failed_command(SandboxTwin *t, char **ret_program);
