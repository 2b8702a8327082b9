/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "sandbox-plan.h"

/* A directory that says what there is to clean up after a twin. We do that ourselves; if we die, the watcher
 * does; and if both die, the next run finds the directory unlocked and does. */
typedef struct SandboxRecord {
        SandboxManager *manager;
        char twin[SANDBOX_TWIN_NAME_MAX];
        int fd;
        bool twin_has_ended;
} SandboxRecord;

/* These log their failures. */
int sandbox_record_open(SandboxRecord *record, SandboxManager *m, const char *twin);
int sandbox_record_claim(SandboxRecord *record, const char *service, const SandboxClaim *claims, size_t n_claims);

int sandbox_record_add_file(SandboxRecord *record, const char *name, const char *content);
int sandbox_record_add_mount(SandboxRecord *record, const char *name, int mount_fd);

/* Ends the twin and removes all traces of it. */
void sandbox_record_close(SandboxRecord *record);

/* The same for a twin whose process is gone. Logs its failures. */
int sandbox_record_clean_up_abandoned(SandboxManager *m, const char *twin);
