/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <sys/wait.h>

#include "alloc-util.h"
#include "exit-status.h"
#include "log.h"
#include "path-util.h"
#include "sandbox-inspect.h"
#include "string-util.h"
#include "strv.h"
#include "user-util.h"

void sandbox_inspection_done(SandboxInspection *i) {
        assert(i);

        sandbox_view_done(&i->view);
        sandbox_run_done(&i->run);
        *i = (SandboxInspection) {};
}

static int on_trace(SandboxTask *task, SandboxTraceEvent event, void *userdata) {
        SandboxInspection *i = ASSERT_PTR(userdata);

        /* Without a program, the set-up ends after the mounts are in place. */
        bool no_program = event == SANDBOX_TRACE_EXITING && WIFEXITED(task->status) &&
                WEXITSTATUS(task->status) == EXIT_EXEC;

        if (!no_program && !(event == SANDBOX_TRACE_EXECUTED && task->is_command))
                return SANDBOX_TRACE_CONTINUE;

        int r = sandbox_view_take(&i->view, task->tid);
        if (r < 0)
                return log_error_errno(r, "Failed to look into the sandbox: %m");

        i->executed = !no_program;
        i->run.paused = true;
        return SANDBOX_TRACE_HOLD;
}

static int hold(
                SandboxInspection *i,
                SandboxManager *m,
                SandboxService *s,
                const SandboxRequest *request,
                char * const *command) {

        sandbox_inspection_done(i);

        i->run = (SandboxRun) {
                .manager = m,
                .service = s,
                .request = {
                        .command = command,
                        .environment = request->environment,
                        .join = request->join,
                        .host_tools = request->host_tools,
                        .only_looks = true,
                },
                .fds = { -EBADF, -EBADF, -EBADF },
                .classify = true,
                .stop_on_interrupt = true,
                .on_trace = on_trace,
                .userdata = i,
        };

        int r = sandbox_run_start(&i->run);
        if (r >= 0)
                r = sandbox_run_attend(&i->run);

        i->run.request.command = NULL;
        if (r < 0)
                return r;

        return i->run.paused;
}

/* The process has not become the service's user yet. */
static void assume_user(SandboxInspection *i) {
        SandboxPrivileges *c = &i->view.privileges;
        uint32_t uid = UID_INVALID, gid = GID_INVALID;

        (void) sandbox_manager_get(i->run.manager, i->run.plan.twin, (const SandboxProperty[]) {
                        { SANDBOX_SERVICE_INTERFACE, "UID", &uid },
                        { SANDBOX_SERVICE_INTERFACE, "GID", &gid },
                        {},
                });

        if (uid_is_valid(gid))
                c->gid = gid;
        if (uid_is_valid(uid) && uid != c->uid) {
                c->uid = uid;
                c->effective = 0;
        }
}

int sandbox_inspect(SandboxInspection *i, SandboxManager *m, SandboxService *s, const SandboxRequest *request) {
        _cleanup_free_ char *own = NULL;
        int r;

        assert(i);
        assert(s);

        const char *obstacle = sandbox_tracer_obstacle();
        if (obstacle)
                return log_error_errno(SYNTHETIC_ERRNO(EPERM), "Cannot look into the sandbox: %s.", obstacle);

        /* Any program will do, as none gets to run. A bare root has at least the service's own. */
        r = hold(i, m, s, request, STRV_MAKE("/bin/true"));
        if (r <= 0 || i->executed)
                return r;

        if (sandbox_line_program(&s->unit, sandbox_unit_last(&s->unit, "ExecStart"), &own) < 0)
                return log_oom();

        if (own && path_is_absolute(own)) {
                r = hold(i, m, s, request, STRV_MAKE(own));
                if (r <= 0 || i->executed)
                        return r;
        }

        assume_user(i);
        return 1;
}
