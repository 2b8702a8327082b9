/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <stdio.h>

#include "alloc-util.h"
#include "log.h"
#include "memstream-util.h"
#include "path-util.h"
#include "random-util.h"
#include "sandbox-plan-edit.h"
#include "sandbox-restriction.h"
#include "stdio-util.h"
#include "string-util.h"
#include "strv.h"
#include "unit-name.h"

/* Before it, the manager mounts the directory of credentials for ExecStartPre=, but creates it only later. */
#define VERSION_PREPARING_WITH_CREDENTIALS 252U

/* Returns NULL for a line that is carried. */
static const char* reason_to_leave_out(const SandboxLine *l, SandboxCommands commands) {
        if (l->dropped)
                return "dropped with --drop=";

        /* A newer systemd may run such a line at any time. */
        if (!l->setting)
                return startswith(l->key, "Exec") ? "may be a command" : NULL;

        switch (l->setting->class) {

        case SANDBOX_LIFECYCLE:
                return "concerns the service's lifecycle";

        case SANDBOX_COMMAND:
                if (commands == SANDBOX_RUN_OWN ||
                    (commands == SANDBOX_RUN_PREPARED && !streq(l->key, "ExecStart")))
                        return NULL;
                return "one of the service's own commands";

        case SANDBOX_COMMAND_OPTION:
                if (commands == SANDBOX_RUN_OWN ||
                    (commands == SANDBOX_RUN_PREPARED && endswith(l->key, "StartOnly")))
                        return NULL;
                return "concerns the service's own commands";

        case SANDBOX_STREAM:
                return "the streams are yours";

        case SANDBOX_HARMFUL:
                return "would act on the service's resources";

        case SANDBOX_LOG_FILTER:
                return "would hide why a set-up fails";

        case SANDBOX_UNIT:
                return streq(l->key, "JoinsNamespaceOf") ? "a service could end up in our namespaces" : NULL;

        default:
                return NULL;
        }
}

static SandboxPlace line_place(const SandboxLine *l) {
        if (l->setting && l->setting->class == SANDBOX_COMMAND)
                return streq(l->key, "ExecStart") ? SANDBOX_IN_COMMAND : SANDBOX_IN_PREPARATION;

        return l->setting && l->setting->class == SANDBOX_UNIT ? SANDBOX_IN_UNIT : SANDBOX_IN_SERVICE;
}

static int plan_lines(SandboxPlan *p) {
        const SandboxUnit *u = &p->service->unit;

        if (!GREEDY_REALLOC(p->entries, u->n_lines + 1))
                return log_oom();

        FOREACH_ARRAY(i, u->lines, u->n_lines) {
                SandboxLine *l = *i;
                const char *reason = l->ignored ?: reason_to_leave_out(l, p->request->commands);

                if (reason && l->origin == SANDBOX_FROM_OPTION)
                        return log_error_errno(SYNTHETIC_ERRNO(EINVAL),
                                               "-p %s= cannot apply to this run (%s).", l->key, reason);

                p->entries[p->n_entries++] = (SandboxEntry) {
                        .line = l,
                        .key = l->key,
                        .fate = l->ignored ? SANDBOX_IGNORED : reason ? SANDBOX_LEFT_OUT : SANDBOX_CARRIED,
                        .place = line_place(l),
                        .reason = reason,
                };
        }

        return 0;
}

static void plan_dependencies(SandboxPlan *p) {
        const SandboxUnit *u = &p->service->unit;
        const char *reason = "starts nothing else, even in emergency mode";

        sandbox_plan_set_fate(p, "DefaultDependencies", SANDBOX_REWRITTEN, reason);
        sandbox_plan_add(p, SANDBOX_IN_UNIT, reason, "DefaultDependencies", "no");
        sandbox_plan_add(p, SANDBOX_IN_UNIT, "ends at shutdown", "Conflicts", "shutdown.target");
        sandbox_plan_add(p, SANDBOX_IN_UNIT, "ends at shutdown", "Before", "shutdown.target");

        /* Without default dependencies, the manager makes do with less than a private /tmp/ and /var/tmp/. */
        if (sandbox_restricted_by(u, "PrivateTmp") &&
            (!sandbox_unit_last(u, "DefaultDependencies") || sandbox_unit_switch(u, "DefaultDependencies")))
                sandbox_plan_add(p, SANDBOX_IN_UNIT, "the same /tmp/ as with default dependencies",
                                 "RequiresMountsFor", "/tmp /var /var/tmp");

        if (!p->stands_in)
                return;

        /* The manager stops the twin before it starts the service. The twin's start leaves the service alone,
         * as we ask to ignore requirements, and the condition closes the gap since we last looked. */
        reason = "gives way when the service starts";
        sandbox_plan_add(p, SANDBOX_IN_UNIT, reason, "Conflicts", "%s", u->id);
        sandbox_plan_add(p, SANDBOX_IN_UNIT, reason, "After", "%s", u->id);
        sandbox_plan_add(p, SANDBOX_IN_UNIT, reason, "ConditionPathIsSymbolicLink",
                         "!%%t/systemd/units/invocation:%s", u->id);

        if (!p->request->force)
                sandbox_plan_claim(p, SANDBOX_CLAIM_STAND_IN, /* root= */ NULL, u->id);
}

static void plan_identity(SandboxPlan *p) {
        const SandboxUnit *u = &p->service->unit;
        _cleanup_free_ char *prefix = NULL, *escaped = NULL;

        if (p->survey->identity.dynamic && !sandbox_unit_last(u, "User"))
                sandbox_plan_add(p, SANDBOX_IN_SERVICE, "the service's dynamic user", "User", "%s",
                                 p->survey->identity.user);

        if (!unit_name_is_valid(u->id, UNIT_NAME_INSTANCE) ||
            !sandbox_plan_check(p, unit_name_to_prefix(u->id, &prefix)))
                return;

        escaped = unit_name_escape(prefix);
        if (sandbox_plan_check(p, escaped ? 0 : -ENOMEM))
                sandbox_plan_add(p, SANDBOX_IN_DEFAULTS, "the default slice of an instance", "Slice",
                                 "%s-%s.slice",
                                 u->specifiers.scope == RUNTIME_SCOPE_SYSTEM ? "system" : "app", escaped);
}

static bool has_credentials(const SandboxUnit *u) {
        FOREACH_STRING(key, "SetCredential", "SetCredentialEncrypted", "LoadCredential",
                       "LoadCredentialEncrypted", "ImportCredential")
                if (sandbox_unit_next(u, key, &(size_t) { 0 }))
                        return true;

        return false;
}

static void plan_credentials(SandboxPlan *p) {
        const SandboxUnit *u = &p->service->unit;
        const char *reason = "credentials at the service's path";
        bool has_own = has_credentials(u);

        if (p->request->gated) {
                sandbox_plan_add(p, SANDBOX_IN_SUPERVISION, "waits for us to attach", "LoadCredential",
                                 SANDBOX_GATE ":%%t/" SANDBOX_RECORDS "/%s/" SANDBOX_GATE, p->twin);
                if (!has_own)
                        sandbox_plan_add(p, SANDBOX_IN_SUPERVISION, "hides that", "UnsetEnvironment",
                                         "CREDENTIALS_DIRECTORY");
        }

        if (!has_own && !p->request->gated)
                return;

        /* A bind mount would break the twin of a user service, or put it in a user namespace. */
        if (u->specifiers.scope != RUNTIME_SCOPE_SYSTEM) {
                if (has_own)
                        sandbox_plan_note(p, "Credentials are in $CREDENTIALS_DIRECTORY, which has another path than for the service.");
                return;
        }

        _cleanup_free_ char *ours = strjoin("-/run/credentials/", p->twin),
                *theirs = path_join("/run/credentials", u->id);

        if (p->survey->root)
                sandbox_plan_claim(p, SANDBOX_CLAIM_MOUNT_POINT, p->survey->root, ours ? ours + 1 : NULL);

        if (u->specifiers.version < VERSION_PREPARING_WITH_CREDENTIALS &&
            p->request->commands != SANDBOX_RUN_GIVEN)
                sandbox_plan_claim(p, SANDBOX_CLAIM_MOUNT_POINT, /* root= */ NULL, ours ? ours + 1 : NULL);

        if (has_own) {
                sandbox_plan_add_bind(p, reason, "BindReadOnlyPaths", ours, theirs);
                sandbox_plan_add_variable(p, reason, "CREDENTIALS_DIRECTORY", theirs);
        }
}

/* The manager creates what is missing to mount on, and leaves it. An empty file at the place of the service's
 * configuration must not be what remains of a trial. */
static void plan_mount_points(SandboxPlan *p) {
        _cleanup_(sandbox_items_done) SandboxItems items = {};

        FOREACH_STRING(key, "BindPaths", "BindReadOnlyPaths", "TemporaryFileSystem")
                SANDBOX_FOREACH_LINE(l, &p->service->unit, key)
                        if (l->origin != SANDBOX_FROM_FILE)
                                sandbox_plan_check(p, sandbox_line_items(&p->service->unit, l, &items));

        FOREACH_ARRAY(i, items.items, items.n) {
                _cleanup_free_ char *parent = NULL,
                        *path = path_join(strempty(p->survey->root), sandbox_item_target(i));

                if (path_extract_directory(sandbox_item_target(i), &parent) < 0 || !path_is_absolute(parent))
                        continue;

                sandbox_plan_claim(p, SANDBOX_CLAIM_MOUNT_POINT, p->survey->root, parent);
                sandbox_plan_claim(p, SANDBOX_CLAIM_NEW_TARGET, /* root= */ NULL, path);
        }
}

static void plan_firewall_sets(SandboxPlan *p) {
        _cleanup_(sandbox_items_done) SandboxItems items = {};
        const char *reason = "user and group entries would be removed at exit";

        if (!sandbox_plan_check(p, sandbox_unit_items(&p->service->unit, "NFTSet", &items)))
                return;

        sandbox_plan_set_fate(p, "NFTSet", SANDBOX_REWRITTEN, reason);

        FOREACH_ARRAY(i, items.items, items.n) {
                _cleanup_free_ char *escaped = NULL;

                if (startswith(i->fields[0], "cgroup:") &&
                    sandbox_plan_check(p, sandbox_escape_value(i->fields[0], SANDBOX_SYNTAX_WORDS, &escaped)))
                        sandbox_plan_add(p, SANDBOX_IN_SERVICE, reason, "NFTSet", "%s", escaped);
        }
}

/* A file outranks the unit's own EnvironmentFile=, and unlike Environment= it is not shown to other users. */
static void plan_environment(SandboxPlan *p) {
        _cleanup_(memstream_done) MemStream m = {};
        _cleanup_free_ char *text = NULL;

        if (!p->request->environment)
                return;

        FILE *f = memstream_init(&m);
        if (!sandbox_plan_check(p, f ? 0 : -ENOMEM))
                return;

        STRV_FOREACH(assignment, p->request->environment) {
                const char *value = strchr(*assignment, '=') + 1;

                fprintf(f, "%.*s\"", (int) (value - *assignment), *assignment);
                for (const char *c = value; *c; c++)
                        fprintf(f, "%s%c", strchr("\"\\`$", *c) ? "\\" : "", *c);
                fputs("\"\n", f);
        }

        sandbox_plan_check(p, memstream_finalize(&m, &text, /* ret_size= */ NULL));
        sandbox_plan_add_file(p, "environment", text);
        sandbox_plan_add(p, SANDBOX_IN_SERVICE, "the variables of --setenv=", "EnvironmentFile",
                         "%%t/" SANDBOX_RECORDS "/%s/environment", p->twin);
}

static void plan_sockets(SandboxPlan *p) {
        STRV_FOREACH(unit, p->survey->sockets.units) {
                _cleanup_free_ char *escaped = NULL;

                if (sandbox_plan_check(p, sandbox_escape_value(*unit, SANDBOX_SYNTAX_WORDS, &escaped)))
                        sandbox_plan_add(p, SANDBOX_IN_SERVICE, "the service's listening sockets", "Sockets",
                                         "%s", escaped);

                sandbox_plan_claim(p, SANDBOX_CLAIM_SOCKET, /* root= */ NULL, *unit);
        }
}

static void plan_supervision(SandboxPlan *p) {
        const char *reason = "lets us read the exit status";

        sandbox_plan_add(p, SANDBOX_IN_SUPERVISION, reason, "Type", "%s", p->type);
        sandbox_plan_add(p, SANDBOX_IN_SUPERVISION, reason, "RemainAfterExit", "yes");
        sandbox_plan_add(p, SANDBOX_IN_SUPERVISION, "runs for as long as you like", "TimeoutStartSec", "infinity");

        /* One that appears later is not masked, but it is read before ours. */
        reason = "no hook of a later service.d/ drop-in";
        FOREACH_STRING(key, "ExecStartPost", "ExecStop", "ExecStopPost")
                sandbox_plan_add(p, SANDBOX_IN_SUPERVISION, reason, key, "%s", "");
        sandbox_plan_add(p, SANDBOX_IN_SUPERVISION, reason, "Restart", "no");
        sandbox_plan_add(p, SANDBOX_IN_SUPERVISION, reason, "FailureAction", "none");

        reason = "leaves no process behind";
        sandbox_plan_add(p, SANDBOX_IN_SUPERVISION, reason, "TimeoutStopSec",
                         p->request->commands == SANDBOX_RUN_OWN ? "30s" : "2s");

        if (p->request->commands != SANDBOX_RUN_OWN) {
                sandbox_plan_add(p, SANDBOX_IN_SUPERVISION, reason, "SendSIGHUP", "yes");
                sandbox_plan_add(p, SANDBOX_IN_SUPERVISION,
                                 "a shell outlives a child that runs out of memory", "OOMPolicy",
                                 "continue");
        }
}

static void note_user_namespace(SandboxPlan *p) {
        const SandboxUnit *u = &p->service->unit;
        _cleanup_free_ char *keys = NULL;

        if (p->survey->user_namespaces == SANDBOX_USER_NAMESPACES_NOT_NEEDED)
                return;

        SANDBOX_FOREACH_RESTRICTION(i)
                if (FLAGS_SET(i->flags, SANDBOX_RESTRICTION_NAMESPACE) && sandbox_restriction_line(u, i))
                        sandbox_plan_check(p, strextendf_with_separator(&keys, ", ", "%s=", i->key));

        if (p->survey->user_namespaces == SANDBOX_USER_NAMESPACES_UNAVAILABLE)
                sandbox_plan_note(p, "User namespaces are unavailable, so PrivateUsers= cannot work, "
                                     "and the user manager skips or fails on: %s",
                                  keys ?: "PrivateUsers=");
        else if (sandbox_unit_switch(u, "PrivateUsers"))
                sandbox_plan_note(p, "With PrivateUsers=, other users appear as nobody%s%s",
                                  keys ? ". It lets the user manager apply: " : ".", strempty(keys));
        else if (u->specifiers.version >= SANDBOX_VERSION_IMPLYING_PRIVATE_USERS)
                sandbox_plan_note(p, "Other users appear as nobody, since for a user manager PrivateUsers=yes is implied by: %s",
                                  strempty(keys));
        else
                sandbox_plan_note(p, "Without PrivateUsers=yes, a user manager before systemd %u skips or fails on: %s",
                                  SANDBOX_VERSION_IMPLYING_PRIVATE_USERS, strempty(keys));
}

static void note_shared_resources(SandboxPlan *p) {
        const SandboxService *s = p->service;

        if (s->stale)
                sandbox_plan_note(p, "The files differ from what the manager has loaded. "
                                     "These are the files; the service gets them after systemctl %sdaemon-reload.",
                                  s->unit.specifiers.scope == RUNTIME_SCOPE_SYSTEM ? "" : "--user ");
        if (sandbox_unit_last(&s->unit, "PAMName"))
                sandbox_plan_note(p, "PAMName= opens a session of its own. Processes that you leave in it may outlive the command.");
        if (s->running && sandbox_restricted_by(&s->unit, "LimitNPROC"))
                sandbox_plan_note(p, "LimitNPROC= counts per user: your processes count against the running service.");
        if (p->survey->slice_limits_units)
                sandbox_plan_note(p, "The slice limits how many units run at once, and this counts as one.");
        if (p->survey->ipc == SANDBOX_IPC_AT_RISK)
                sandbox_plan_note(p, "DynamicUser= removes IPC objects that the existing user or group gains meanwhile, as it does when the service stops.");
        if (s->restarting && p->stands_in)
                sandbox_plan_note(p, "%s is waiting to restart. When it does, this run ends.", s->unit.id);
}

static int refuse_harm(const SandboxPlan *p) {
        const SandboxService *s = p->service;
        const SandboxRequest *request = p->request;

        if (s->running && !request->force && request->commands != SANDBOX_RUN_GIVEN)
                return log_error_errno(SYNTHETIC_ERRNO(EBUSY),
                                       "%s %s, and a second copy could corrupt its data.\n"
                                       "Stop it with systemctl stop%s.",
                                       s->unit.id, s->in_loop ? "keeps restarting" : "is running",
                                       s->in_loop ? " first" : ", or use --force");
        if (s->running && !request->force && request->sockets)
                return log_error_errno(SYNTHETIC_ERRNO(EBUSY),
                                       "%s is running, and would lose connections to this command. Stop it, or use --force.",
                                       s->unit.id);
        if (s->running && p->survey->writable_image)
                return log_error_errno(SYNTHETIC_ERRNO(EBUSY),
                                       "%s is running, and mounting its writable image twice could corrupt it. Stop it first.\n  %s",
                                       s->unit.id, SANDBOX_FORMAT_LINE(p->survey->writable_image));
        if (p->survey->ipc == SANDBOX_IPC_WOULD_BE_LOST)
                return log_error_errno(SYNTHETIC_ERRNO(EBUSY),
                                       "At exit, DynamicUser= would remove the IPC objects that the existing user or group %s owns. Use --drop=DynamicUser.",
                                       SANDBOX_SAFE(p->survey->identity.user));

        return 0;
}

int sandbox_plan_make(
                SandboxPlan *p,
                const SandboxService *service,
                const SandboxRequest *request,
                const SandboxSurvey *survey) {

        int r;

        assert(p);
        assert(service);
        assert(request);
        assert(survey);

        *p = (SandboxPlan) {
                .service = service,
                .request = request,
                .survey = survey,
                .stands_in = !service->running &&
                             (request->commands != SANDBOX_RUN_GIVEN || survey->writable_image),
        };

        xsprintf(p->twin, SANDBOX_TWIN_PREFIX "%016" PRIx64 ".service", random_u64());

        p->record = path_join(survey->runtime_directory, SANDBOX_RECORDS, p->twin);
        if (!p->record)
                return log_oom();

        r = refuse_harm(p);
        if (r < 0)
                return r;

        r = plan_lines(p);
        if (r < 0)
                return r;

        /* Unlike a second copy of the service, this is not the user's to force. */
        if (survey->writable_image && request->force)
                sandbox_plan_claim(p, SANDBOX_CLAIM_STAND_IN, /* root= */ NULL, service->unit.id);

        plan_dependencies(p);
        plan_identity(p);
        sandbox_plan_directories(p);
        plan_credentials(p);
        plan_mount_points(p);
        plan_firewall_sets(p);
        plan_environment(p);
        plan_sockets(p);
        sandbox_plan_join(p);
        sandbox_plan_host_tools(p);

        r = sandbox_plan_command(p);
        if (r < 0)
                return r;

        plan_supervision(p);
        note_user_namespace(p);
        note_shared_resources(p);

        if (p->error == -ENOMEM)
                return log_oom();
        if (p->error < 0)
                return log_error_errno(p->error, "Failed to plan the sandbox of %s: %m", service->unit.id);

        return 0;
}
