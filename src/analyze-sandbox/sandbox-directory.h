/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include <sys/stat.h>

#include "sandbox-service.h"

/* From this release on, their variables list them sorted, and with no colon escaped. */
#define SANDBOX_VERSION_SORTING_DIRECTORIES 252U

typedef struct SandboxDirectoryType {
        const char *key, *mode_key, *variable, *base;
        int exit_status;
} SandboxDirectoryType;

#define SANDBOX_N_DIRECTORY_TYPES 4

/* Those that the manager re-owns, moves or deletes. ConfigurationDirectory= it only creates. */
extern const SandboxDirectoryType sandbox_directory_types[SANDBOX_N_DIRECTORY_TYPES];

typedef struct SandboxDirectory {
        const SandboxDirectoryType *type;
        const SandboxLine *line;
        char *path;
        char *private_path;     /* Where DynamicUser= keeps it */
        const char *name;       /* The part of the path below the base */
        char *link;             /* The name of a symlink to it, or NULL */
        bool read_only;

        bool exists;
        bool is_private;
        bool is_placeholder;    /* Only a mount point for another twin */
        bool is_owned;          /* The manager would leave its owner as it is */
        mode_t mode;
} SandboxDirectory;

typedef struct SandboxDirectories {
        SandboxDirectory *items;
        size_t n;
} SandboxDirectories;

/* A mount point that we make has this mode. A service that adopts the directory sets its own. */
#define SANDBOX_PLACEHOLDER_MODE 01755

bool sandbox_is_placeholder(const struct stat *st);

void sandbox_directories_done(SandboxDirectories *d);

/* Logs its failures. */
int sandbox_survey_directories(
                SandboxDirectories *d,
                SandboxManager *m,
                const SandboxService *s,
                const SandboxIdentity *identity);
