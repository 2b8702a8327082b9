/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "sandbox-service.h"

typedef struct SandboxSockets {
        char **units;
} SandboxSockets;

void sandbox_sockets_done(SandboxSockets *sockets);

/* The socket units that hand their listening sockets to the service. */
int sandbox_find_sockets(SandboxManager *m, const SandboxService *s, char ***ret);

/* Logs its failures. */
int sandbox_survey_sockets(SandboxSockets *sockets, SandboxManager *m, const SandboxService *s);
