/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "sandbox-service.h"

typedef struct SandboxTmpDirectory {
        const char *path;
        const char *stage; /* The name under which the twin gets the service's mount of it */
} SandboxTmpDirectory;

extern const SandboxTmpDirectory sandbox_tmp_directories[2];

/* What the running service has to itself. The descriptors keep it from changing under us. */
typedef struct SandboxJoin {
        bool joined;
        int network_fd, ipc_fd; /* Negative where it uses the host's */
        int tmp_fds[2];         /* Detached copies of its mounts of /tmp/ and /var/tmp/ */
} SandboxJoin;

void sandbox_join_done(SandboxJoin *j);

/* Logs its failures. */
int sandbox_survey_join(SandboxJoin *j, const SandboxService *s);
