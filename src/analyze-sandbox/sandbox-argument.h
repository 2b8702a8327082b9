/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include <limits.h>

#include "sandbox-call.h"
#include "sandbox-tracer.h"

/* What the arguments of the call that a task is stopped in stand for. What cannot be read is NULL or empty. */

char* sandbox_descriptor_path(const SandboxTask *task, int fd);
char* sandbox_make_absolute(const SandboxTask *task, int directory_fd, const char *path);

/* The path at an index, as the program passed it, and absolute. With "at", a descriptor comes before it. */
void sandbox_read_given_path(const SandboxTask *task, int index, char given[static PATH_MAX]);
char* sandbox_read_path(const SandboxTask *task, int index, bool at, char **ret_given);

/* Whether the path that was given to the call is this absolute one, which may be NULL. */
bool sandbox_is_same_path(
                const SandboxTask *task,
                const SandboxCallType *type,
                const char *given,
                const char *path);

bool sandbox_call_takes_path(const SandboxCallType *type);
uint64_t sandbox_open_flags(const SandboxTask *task, const SandboxCallType *type);
SandboxOperation sandbox_call_operation(const SandboxTask *task, const SandboxCallType *type);
