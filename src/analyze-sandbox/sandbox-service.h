/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "sandbox-identity.h"
#include "sandbox-manager.h"
#include "sandbox-options.h"
#include "sandbox-unit.h"

/* A service as its files describe it, with the user's changes, and as the manager runs it. */
typedef struct SandboxService {
        SandboxUnit unit;
        SandboxIdentity identity; /* The one that its next start would have, whatever the options say */
        bool from_files;          /* Named by path, so a unit of that name may be another one */
        bool stale;               /* The files have changed since the manager read them */

        bool loaded;
        bool running;             /* Or about to be. Waiting to restart does not count. */
        bool restarting;
        bool in_loop;             /* It is starting again, after the manager has restarted it */
        uint32_t main_pid;
        uint32_t uid, gid;        /* While it runs as another user than root */
} SandboxService;

void sandbox_service_done(SandboxService *s);

/* These log their failures. */
int sandbox_service_load(SandboxManager *m, const SandboxOptions *o, SandboxService *s);
int sandbox_service_update_state(SandboxManager *m, SandboxService *s);
