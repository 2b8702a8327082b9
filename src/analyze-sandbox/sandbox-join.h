/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "sandbox-plan.h"

/* What the running service has to itself. The descriptors keep it from changing under us. */
typedef struct SandboxJoin {
        bool joined;
        int network_fd, ipc_fd; /* Negative where it uses the host's */
        int tmp_fds[2];         /* Detached copies of its mounts of /tmp/ and /var/tmp/ */
} SandboxJoin;

void sandbox_join_done(SandboxJoin *j);

/* These log their failures. */
int sandbox_survey_join(SandboxJoin *j, const SandboxService *s);
int sandbox_join_stage(const SandboxJoin *j, int record_fd);

void sandbox_plan_join(SandboxPlan *p);
