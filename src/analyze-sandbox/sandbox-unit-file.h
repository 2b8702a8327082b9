/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "sandbox-unit.h"

#define SANDBOX_FILE_SIZE_MAX (8U * 1024U * 1024U)

typedef enum SandboxFileKind {
        SANDBOX_FILE_FRAGMENT, /* A syntax error rejects the unit */
        SANDBOX_FILE_DROP_IN,  /* A syntax error only ends the file */
        SANDBOX_FILE_GIVEN,    /* Named by the user: must hold settings, and may lack the section header */
} SandboxFileKind;

/* Appends the lines of a file to the unit. These log their failures. */
int sandbox_unit_parse(SandboxUnit *u, const char *path, SandboxFileKind kind, char *text, size_t size);
int sandbox_unit_read(SandboxUnit *u, const char *path, SandboxFileKind kind);
