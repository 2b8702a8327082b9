/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <signal.h>
#include <stdio.h>

#include "alloc-util.h"
#include "exit-status.h"
#include "log.h"
#include "sandbox-outcome.h"
#include "sandbox-restriction.h"
#include "signal-util.h"
#include "string-util.h"
#include "strv.h"

#define SETUP_STATUS_MIN 200
#define SETUP_STATUS_MAX 245

/* Before this, the start job also fails for a command that exits at once. */
#define VERSION_WITH_RELIABLE_JOB 257U

void sandbox_outcome_done(SandboxOutcome *o) {
        assert(o);

        free(o->result);
        free(o->program);
        sandbox_messages_done(&o->messages);
        *o = (SandboxOutcome) {};
}

/* Once its mounts are in place, the process logs to whatever is in /run/systemd/journal/ there. */
static bool may_lose_messages(const SandboxUnit *u) {
        FOREACH_STRING(key, "RootDirectory", "RootImage", "RootMStack", "LogNamespace",
                       "TemporaryFileSystem", "InaccessiblePaths")
                if (sandbox_unit_last(u, key))
                        return true;

        return false;
}

static int setup_has_failed(SandboxOutcome *o, const SandboxTwin *t) {
        bool no_process = streq(o->result, "resources");
        bool single_command = t->plan->request->commands == SANDBOX_RUN_GIVEN;
        bool has_setup_status =
                t->code == CLD_EXITED && t->status >= SETUP_STATUS_MIN && t->status <= SETUP_STATUS_MAX;
        sd_id128_t invocation = SD_ID128_NULL;
        int r;

        if (!no_process && (!has_setup_status || streq_ptr(t->job_result, "done")))
                return false;

        (void) sandbox_manager_get_one(t->manager, t->plan->twin, SANDBOX_UNIT_INTERFACE, "InvocationID",
                                       &invocation);

        r = sandbox_journal_read(t->manager, t->plan->twin, invocation, &o->messages);
        if (r == -ENOMEM)
                return r;

        if (no_process || (single_command && t->manager->version >= VERSION_WITH_RELIABLE_JOB &&
                           streq_ptr(t->job_result, "failed")))
                return true;

        FOREACH_ARRAY(i, o->messages.items, o->messages.n)
                if (i->spawn_failed)
                        return true;

        return r < 0 || (may_lose_messages(&t->plan->service->unit) &&
                         IN_SET(t->status, EXIT_CHDIR, EXIT_EXEC, EXIT_NAMESPACE));
}

int sandbox_outcome_read(SandboxOutcome *o, SandboxTwin *t, bool classify) {
        const SandboxService *s = t->plan->service;
        int r;

        assert(o);

        if (strdup_to(&o->result, t->result ?: "success") < 0)
                return log_oom();

        if (t->plan->stands_in && !streq_ptr(t->sub_state, "exited") &&
            sandbox_manager_unit_is_busy(t->manager, s->unit.id) > 0 &&
            (t->gone || streq_ptr(t->sub_state, "dead") || !t->has_started || t->code != CLD_EXITED)) {
                o->end = SANDBOX_DISPLACED;
                o->exit_status = EXIT_FAILURE;
                return 0;
        }

        /* Someone else has stopped it, and the manager has forgotten it since. */
        if (t->gone && t->has_started && t->code == 0) {
                o->end = SANDBOX_STOPPED;
                o->exit_status = 128 + SIGTERM;
                return 0;
        }

        if (!t->has_started && !streq_ptr(t->sub_state, "failed")) {
                const char *hint = " A mount or socket that it needs has failed; see journalctl -e.";

                return log_error_errno(SYNTHETIC_ERRNO(ECANCELED),
                                       "The sandbox did not start: its job ended with \"%s\".%s",
                                       strna(t->job_result), streq_ptr(t->job_result, "dependency") ? hint : "");
        }

        if (streq(o->result, "exec-condition") ||
            (t->code == 0 && streq_ptr(t->sub_state, "dead") && streq_ptr(t->job_result, "done"))) {
                o->end = SANDBOX_SKIPPED;
                o->exit_status = EXIT_FAILURE;
                return 0;
        }

        if (t->plan->request->commands != SANDBOX_RUN_GIVEN && streq_ptr(t->sub_state, "failed")) {
                r = sandbox_twin_find_failed_command(t, &o->program);
                if (r < 0)
                        log_debug_errno(r, "Failed to learn which command failed, ignoring: %m");
        }

        o->signal = IN_SET(t->code, CLD_KILLED, CLD_DUMPED) ? t->status : 0;
        o->exit_status = o->signal > 0 ? 128 + o->signal : t->status;

        /* The manager knows the service's SuccessExitStatus=, but it also takes SIGTERM and its like for
         * success. */
        bool succeeded = streq(o->result, "success") &&
                (t->plan->request->commands == SANDBOX_RUN_OWN || o->exit_status == 0);
        o->end = succeeded ? SANDBOX_SUCCEEDED : SANDBOX_COMMAND_FAILED;

        if (!succeeded && t->code == 0)
                o->exit_status = EXIT_FAILURE;

        if (succeeded || !classify)
                return 0;

        r = setup_has_failed(o, t);
        if (r < 0)
                return log_oom();
        if (r > 0)
                o->end = SANDBOX_SETUP_FAILED;

        return 0;
}

char* sandbox_outcome_to_string(const SandboxOutcome *o) {
        char *text;
        int r;

        assert(o);

        const char *step = o->end == SANDBOX_SETUP_FAILED ?
                exit_status_to_string(o->exit_status, EXIT_STATUS_SYSTEMD) : NULL;

        if (step && o->exit_status >= SETUP_STATUS_MIN)
                r = asprintf(&text, "%i/%s", o->exit_status, step);
        else if (o->result && !STR_IN_SET(o->result, "success", "exit-code", "signal", "core-dump"))
                r = asprintf(&text, "result '%s'", o->result);
        else if (o->signal > 0)
                r = asprintf(&text, "signal SIG%s", signal_to_string(o->signal));
        else
                r = asprintf(&text, "status %i", o->exit_status);

        return r < 0 ? NULL : text;
}

int sandbox_log_displaced(const SandboxService *s) {
        return log_error_errno(SYNTHETIC_ERRNO(EBUSY),
                               "%s %s, so this run gave way to it.\nStop %s with systemctl stop first.",
                               s->unit.id,
                               s->restarting ? "keeps restarting" : "has been started meanwhile",
                               s->restarting ? "it" : "it, and what starts it,");
}
