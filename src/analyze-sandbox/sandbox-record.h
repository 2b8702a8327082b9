/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include <sys/stat.h>

#include "forward.h"
#include "pidref.h"
#include "sandbox-claim.h"
#include "sandbox-manager.h"

/* Below the manager's runtime directory. It exists only while a twin does, and only its owner may enter. */
#define SANDBOX_RECORDS "systemd/sandbox-shell"
#define SANDBOX_GATE "sandbox-shell.gate"

#define SANDBOX_TWIN_NAME_MAX sizeof("sandbox_0123456789abcdef.service")

void sandbox_make_twin_name(char ret[static SANDBOX_TWIN_NAME_MAX]);

/* A directory that says what there is to clean up after a twin. We do that ourselves; if we die, a watcher
 * process does; and if both die, the next run finds the directory unlocked and does. */
typedef struct SandboxRecord {
        SandboxManager *manager;
        char twin[SANDBOX_TWIN_NAME_MAX];
        int fd;
        int watcher_fd; /* The watcher goes to work when this is closed */
        PidRef watcher;
        bool twin_has_ended;
} SandboxRecord;

/* These log their failures. */
int sandbox_record_open(SandboxRecord *record, SandboxManager *m, const char *twin);
int sandbox_record_claim(SandboxRecord *record, const char *service, const SandboxClaim *claims, size_t n_claims);

int sandbox_record_add_file(SandboxRecord *record, const char *name, const char *content);

/* Ends the twin and removes all traces of it. */
void sandbox_record_close(SandboxRecord *record);
