/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <unistd.h>

#include "alloc-util.h"
#include "format-util.h"
#include "path-util.h"
#include "sandbox-plan-edit.h"
#include "sandbox-restriction.h"

void sandbox_plan_join(SandboxPlan *p) {
        const char *reason = "shared with the running service";
        const SandboxUnit *u = &p->service->unit;
        const SandboxJoin *j = &p->survey->join;

        if (!j->joined) {
                if (p->service->main_pid > 0 && u->specifiers.scope == RUNTIME_SCOPE_SYSTEM &&
                    (sandbox_restricted_by(u, "PrivateTmp") || sandbox_restricted_by(u, "PrivateNetwork")))
                        sandbox_plan_note(p, "The running service has its own /tmp/ or network, "
                                             "and you get fresh ones. --join shares them.");
                return;
        }

        /* Not JoinsNamespaceOf=: a service that starts later would join the twin in turn. */
        if (j->network_fd >= 0)
                sandbox_plan_add(p, SANDBOX_IN_SERVICE, reason, "NetworkNamespacePath",
                                 "/proc/" PID_FMT "/fd/%i", getpid(), j->network_fd);
        if (j->ipc_fd >= 0)
                sandbox_plan_add(p, SANDBOX_IN_SERVICE, reason, "IPCNamespacePath",
                                 "/proc/" PID_FMT "/fd/%i", getpid(), j->ipc_fd);

        for (size_t i = 0; i < ELEMENTSOF(sandbox_tmp_directories); i++) {
                if (j->tmp_fds[i] < 0)
                        continue;

                _cleanup_free_ char *stage = path_join(p->record, sandbox_tmp_directories[i].stage);

                sandbox_plan_add_bind(p, reason, "BindPaths", stage, sandbox_tmp_directories[i].path);
        }

        /* A bind mount replaces this kind of private /tmp/, but not the tmpfs of a dynamic user. */
        if (j->tmp_fds[0] >= 0 && sandbox_restricted_by(u, "PrivateTmp"))
                sandbox_plan_add(p, SANDBOX_IN_SERVICE, reason, "PrivateTmp", "yes");
}
