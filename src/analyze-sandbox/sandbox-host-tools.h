/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "sandbox-unit.h"

/* Where the host's programs appear inside. */
#define SANDBOX_HOST_TOOLS_ROOT "/run/.host"
#define SANDBOX_HOST_TOOLS_SCRIPT SANDBOX_HOST_TOOLS_ROOT "/bashrc"

typedef struct SandboxHostTools {
        char *loader;       /* As paths inside */
        char *library_path;
        char **directories; /* On the host */
} SandboxHostTools;

void sandbox_host_tools_done(SandboxHostTools *t);

/* Logs its failures. */
int sandbox_survey_host_tools(SandboxHostTools *t, const SandboxUnit *u);

/* Where a program of the host is inside. Returns 0 if the host has no such binary. */
int sandbox_host_tools_find(const char *name, char **ret);

/* The path and the arguments, from argv[0] on, that run it with the host's libraries. */
int sandbox_host_tools_command(const SandboxHostTools *t, const char *path, char ***ret);
