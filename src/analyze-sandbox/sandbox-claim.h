/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "sandbox-plan.h"

/* For both, the directory of all records must be locked. The first logs its failures. */
int sandbox_claims_take(
                SandboxManager *m,
                int records_fd,
                const char *twin,
                const char *service,
                const SandboxClaim *claims,
                size_t n_claims);
void sandbox_claims_release(SandboxManager *m, int records_fd, const char *twin);
