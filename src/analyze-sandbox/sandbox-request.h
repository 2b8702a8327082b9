/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "forward.h"

typedef enum SandboxCommands {
        SANDBOX_RUN_GIVEN,    /* A command or a shell */
        SANDBOX_RUN_PREPARED, /* The same, after the service's ExecCondition= and ExecStartPre= */
        SANDBOX_RUN_OWN,      /* Those and its ExecStart= */
} SandboxCommands;

/* What one twin is to do. */
typedef struct SandboxRequest {
        SandboxCommands commands;
        char * const *command;     /* For SANDBOX_RUN_OWN, further arguments. Otherwise NULL for a shell. */
        const char *shell;
        char * const *environment;
        const char *term;          /* Set if it runs on a terminal */

        bool force;
        bool sockets;
        bool join;
        bool host_tools;
        bool gated;                /* Hold each command back until we have attached to it */
        bool only_looks;           /* Nothing will run, so nothing is to stay */
        bool may_adopt;            /* The manager may re-own directories, as at the service's next start */
} SandboxRequest;
