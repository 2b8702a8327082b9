/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "sandbox-blame.h"
#include "sandbox-run.h"

/* The twin has no PIDFile=, which would make it adopt the real daemon. So we check what the manager would. */

/* Whether the manager would wait for the file, and it names no process. */
bool sandbox_pid_file_is_void(const SandboxRun *run);

/* Returns > 0, and why, if a daemon that is up has not written it. Unless the finding is explained,
 * it may yet. The observer may have seen nothing. */
int sandbox_blame_pid_file(const SandboxRun *run, const SandboxObserver *o, SandboxFinding *f);
