/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "sandbox-access.h"

typedef enum SandboxCallKind {
        SANDBOX_CALL_OTHER,
        SANDBOX_CALL_PATH,    /* Does one operation on a path */
        SANDBOX_CALL_OPEN,    /* The flags follow the path */
        SANDBOX_CALL_ACCESS,  /* The mode follows the path */
        SANDBOX_CALL_STAT,
        SANDBOX_CALL_MOVE,    /* A second path follows the first */
        SANDBOX_CALL_MAP,
        SANDBOX_CALL_ADDRESS, /* The path is a socket address, and its size follows */
        SANDBOX_CALL_SOCKET,
        SANDBOX_CALL_FORK,
        SANDBOX_CALL_LIMIT,   /* The path is a resource, and its limits follow */
        SANDBOX_CALL_CLOSE,   /* A descriptor may lead elsewhere afterwards */
        SANDBOX_CALL_WRITE,
        SANDBOX_CALL_WRITEV,
} SandboxCallKind;

/* What we know of a system call. */
typedef struct SandboxCallType {
        const char *name;
        SandboxCallKind kind;
        int path;                   /* Index of the argument */
        bool at;                    /* A directory descriptor comes before it */
        SandboxOperation operation;
        int capability;             /* That EPERM asks for, or negative */
} SandboxCallType;

/* Never NULL. For a call that we know nothing of, the name is empty. */
const SandboxCallType* sandbox_call_type(const char *name);
