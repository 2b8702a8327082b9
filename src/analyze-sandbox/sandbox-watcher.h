/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "pidref.h"
#include "sandbox-manager.h"

/* A process that waits for our end, however it comes, and cleans up after the twin that we had then. */
typedef struct SandboxWatcher {
        SandboxManager *manager;
        PidRef process;
        int fd; /* It goes to work when this is closed */
} SandboxWatcher;

/* Logs its failures. */
int sandbox_watcher_start(SandboxWatcher *w, SandboxManager *m);

void sandbox_watcher_done(SandboxWatcher *w);
