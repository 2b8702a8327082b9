/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "sandbox-request.h"
#include "sandbox-service.h"

/* The manager only logs that it ignores a line. So this loads the lines in a unit that cannot start, and
 * notes on each line what the manager said. It fails if the manager rejects the service, or any part of a line
 * that the user added. Returns > 0 if it found lines that end their drop-in early. Logs its failures. */
int sandbox_check_lines(SandboxManager *m, SandboxService *s, const SandboxRequest *request);
