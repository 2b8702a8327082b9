/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "sandbox-manager.h"

/* How the settings reach the manager: as the only drop-in of a transient unit, so that its own parser reads
 * them. Nothing else knows this. */

/* Logs its failures. */
int sandbox_deliver_drop_in(const SandboxManager *m, const char *twin, const char *text);

void sandbox_withdraw_drop_in(const SandboxManager *m, const char *twin);

/* Creates and starts the unit. The descriptors may be NULL. No command is ever sent this way, so the unit
 * cannot run unless the manager has read the drop-in to its end. */
int sandbox_start_transient(
                SandboxManager *m,
                const char *twin,
                const char *service,
                const char *job_mode,
                const int stdio_fds[3],
                sd_bus_error *error);
