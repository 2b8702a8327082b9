/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "sandbox-unit.h"

/* Whether a list of system calls and @groups, separated by spaces, holds the call. */
bool sandbox_calls_contain(const char *list, const char *call);

/* The SystemCallFilter= line that refuses a call, or NULL. The error is 0 if the caller is killed. */
const SandboxLine* sandbox_filter_refuses(const SandboxUnit *u, const char *call, int *ret_error);

/* The name of a system call, or its number if that is unknown. The architecture is an AUDIT_ARCH_ value. */
char* sandbox_call_name(uint32_t arch, int number);
bool sandbox_arch_is_native(uint32_t arch);
