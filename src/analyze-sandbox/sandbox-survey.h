/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "sandbox-directory.h"
#include "sandbox-host-tools.h"
#include "sandbox-join.h"
#include "sandbox-program.h"
#include "sandbox-socket.h"

typedef enum SandboxUserNamespaces {
        SANDBOX_USER_NAMESPACES_NOT_NEEDED,
        SANDBOX_USER_NAMESPACES_AVAILABLE,
        SANDBOX_USER_NAMESPACES_UNAVAILABLE,
} SandboxUserNamespaces;

/* What the removal of IPC objects, which DynamicUser= enforces, would do at the twin's exit. */
typedef enum SandboxIpcRisk {
        SANDBOX_IPC_SAFE,
        SANDBOX_IPC_AT_RISK,
        SANDBOX_IPC_WOULD_BE_LOST,
} SandboxIpcRisk;

/* All that the plan needs to know about the machine. Taking it changes nothing. */
typedef struct SandboxSurvey {
        const char *runtime_directory;
        SandboxIdentity identity; /* The twin's */
        char *root;               /* RootDirectory= */
        char *pid_file;           /* PIDFile=, if the service's own commands are to run */

        SandboxDirectories directories;
        SandboxProgram program;
        SandboxHostTools host_tools;
        SandboxJoin join;
        SandboxSockets sockets;

        const SandboxLine *writable_image;
        SandboxUserNamespaces user_namespaces;
        SandboxIpcRisk ipc;
        bool slice_limits_units;
} SandboxSurvey;

void sandbox_survey_done(SandboxSurvey *survey);

/* Logs its failures. */
int sandbox_survey_take(
                SandboxSurvey *survey,
                SandboxManager *m,
                const SandboxService *s,
                const SandboxRequest *request);
