/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "sandbox-privileges.h"

typedef enum SandboxOperation {
        SANDBOX_SEE,
        SANDBOX_READ,
        SANDBOX_WRITE,        /* Or create it, if it is missing */
        SANDBOX_EXECUTE,      /* For a directory, enter it */
        SANDBOX_MAP_CODE,     /* As for a library, which needs no x bit */
        SANDBOX_CHANGE_ENTRY, /* Create, remove or rename it */
} SandboxOperation;

typedef enum SandboxObstacle {
        SANDBOX_NO_OBSTACLE,
        SANDBOX_MISSING,
        SANDBOX_NOT_PERMITTED,
        SANDBOX_READ_ONLY,
        SANDBOX_NO_EXEC,
        SANDBOX_BROKEN,       /* Not a directory, a loop of symlinks, and the like */
} SandboxObstacle;

typedef struct SandboxAccess {
        SandboxObstacle obstacle;
        int error;
        int mode;             /* What was not permitted, as for access() */

        char *at;             /* The file that decided it, or the name that is missing, with symlinks resolved */
        char *resolved;       /* The whole path, with symlinks resolved as far as it exists */
        int fd;               /* Of the former, or of the directory that lacks the name */
        struct stat st;
} SandboxAccess;

void sandbox_access_done(SandboxAccess *a);

/* Follows a path below a root as the kernel would for a process with these privileges, or with none that
 * stand in the way. It opens nothing for reading or writing. */
int sandbox_access_check(
                SandboxAccess *a,
                int root_fd,
                const SandboxPrivileges *c,
                const char *path,
                SandboxOperation operation);

/* The interpreter or loader that a program asks for, or NULL. */
int sandbox_access_interpreter(const SandboxAccess *a, char **ret);
