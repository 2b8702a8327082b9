/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include <sys/stat.h>

#include "forward.h"
#include "sandbox-manager.h"

/* Something that a twin needs outside its record. Twins share it, and the last one undoes it, unless the
 * service has started and uses it now. */
typedef enum SandboxClaimKind {
        SANDBOX_CLAIM_MOUNT_POINT,   /* Empty directories, down to a path below a root */
        SANDBOX_CLAIM_SERVICE_PATH,  /* The same, at a path that the service uses once it starts */
        SANDBOX_CLAIM_NEW_TARGET,    /* A file or directory that the manager creates to mount on */
        SANDBOX_CLAIM_NEW_DIRECTORY, /* A directory of the service, or its symlink, while it is empty */
        SANDBOX_CLAIM_SCRATCH,       /* A directory that only this twin uses */
        SANDBOX_CLAIM_DIRECTORY,     /* A directory that the manager creates and is told to keep */
        SANDBOX_CLAIM_SOCKET,        /* A listening socket unit */
        SANDBOX_CLAIM_STAND_IN,      /* The right to run in place of a service; this one is not shared */
} SandboxClaimKind;

typedef struct SandboxClaim {
        SandboxClaimKind kind;
        char *root;
        char *what;
} SandboxClaim;

/* Whether this is a mount point of ours that no service has adopted. */
bool sandbox_is_placeholder(const struct stat *st);

/* For both, the directory of all records must be locked. The first logs its failures. */
int sandbox_claims_take(
                SandboxManager *m,
                int records_fd,
                const char *twin,
                const char *service,
                const SandboxClaim *claims,
                size_t n_claims);
void sandbox_claims_release(SandboxManager *m, int records_fd, const char *twin);
