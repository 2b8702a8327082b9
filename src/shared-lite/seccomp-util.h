/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include <seccomp.h>

#include "dlfcn-util.h"
#include "errno-util.h"
#include "forward.h"

#define LIBSECCOMP_FUNCTIONS(X)                 \
        X(seccomp_arch_native)                  \
        X(seccomp_syscall_resolve_num_arch)

LIBSECCOMP_FUNCTIONS(DLSYM_DECLARE)

int dlopen_libseccomp(int log_level);

typedef struct SyscallFilterSet {
        const char *name;  /* With its "@" */
        const char *value; /* A nulstr of system calls and other groups */
} SyscallFilterSet;

/* The groups are those of the installed systemd, which the first call asks for them. Returns NULL for an
 * unknown group, and for all of them if there was no answer. */
const SyscallFilterSet* syscall_filter_set_find(const char *name);
