/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "sandbox-request.h"
#include "sandbox-unit.h"

#define SANDBOX_EXEC_PREFIXES "-@:+!|"

/* The command or shell that the user wants. */
typedef struct SandboxProgram {
        char *path;        /* Absolute, or a name for the manager to look up */
        char **argv;
        char *terminfo;
        bool no_editing;
} SandboxProgram;

void sandbox_program_done(SandboxProgram *program);

/* Logs its failures. */
int sandbox_survey_program(
                SandboxProgram *program,
                const SandboxUnit *u,
                const char *root,
                const SandboxRequest *request);

/* The program of a line such as ExecStart=, without its prefixes. NULL if there is none, or no line. */
int sandbox_line_program(const SandboxUnit *u, const SandboxLine *l, char **ret);

/* Where the program starts, with the default and "~" spelled out. */
int sandbox_working_directory(const SandboxUnit *u, char **ret);
