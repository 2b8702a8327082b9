/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "sandbox-privileges.h"

typedef struct SandboxMount {
        int id;
        char *target, *type, *source, *options;
} SandboxMount;

/* The world of one process. It stays as it is after the process has gone. */
typedef struct SandboxView {
        bool taken;
        int root_fd;
        int namespace_fd; /* Keeps its mounts in place */
        char *mountinfo;
        bool own_network;
        SandboxPrivileges privileges;

        SandboxMount *mounts;
        size_t n_mounts;
} SandboxView;

void sandbox_view_done(SandboxView *v);
int sandbox_view_take(SandboxView *v, pid_t pid);

/* Fills in the mounts. */
int sandbox_view_parse_mounts(SandboxView *v);

/* The ID of the mount that the file is on. */
int sandbox_mount_id(int fd);
