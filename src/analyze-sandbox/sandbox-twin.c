/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <sys/statvfs.h>

#include "alloc-util.h"
#include "bus-error.h"
#include "bus-locator.h"
#include "log.h"
#include "sandbox-delivery.h"
#include "sandbox-twin.h"
#include "string-util.h"
#include "strv.h"
#include "unit-def.h"

#define TWIN_PROPERTIES(t)                                                              \
        ((const SandboxProperty[]) {                                                    \
                { SANDBOX_UNIT_INTERFACE,    "SubState",       &(t)->sub_state },       \
                { SANDBOX_SERVICE_INTERFACE, "MainPID",        &(t)->main_pid  },       \
                { SANDBOX_SERVICE_INTERFACE, "Result",         &(t)->result    },       \
                { SANDBOX_SERVICE_INTERFACE, "ExecMainCode",   &(t)->code      },       \
                { SANDBOX_SERVICE_INTERFACE, "ExecMainStatus", &(t)->status    },       \
                {},                                                                     \
        })

static bool has_heard_all(const SandboxTwin *t) {
        return t->job_result && !t->gone && t->connection == t->manager->n_connections;
}

/* Since we follow its state, this asks for no more than it takes. The manager forgets a dead unit on its own. */
static bool end_followed(SandboxTwin *t) {
        if (!has_heard_all(t))
                return false;

        if (!streq_ptr(t->sub_state, "failed") &&
            sandbox_manager_run_job(t->manager, "StopUnit", t->plan->twin, /* error= */ NULL) < 0)
                return false;

        if (streq_ptr(t->sub_state, "failed"))
                return sandbox_manager_call(t->manager, "ResetFailedUnit", /* error= */ NULL,
                                            /* ret_reply= */ NULL, "s", t->plan->twin) >= 0;

        return has_heard_all(t) && streq_ptr(t->sub_state, "dead");
}

void sandbox_twin_done(SandboxTwin *t) {
        assert(t);

        if (t->manager) {
                t->record.twin_has_ended = end_followed(t);
                t->manager->on_signal = NULL;
        }

        sandbox_record_close(&t->record);

        free(t->object_path);
        free(t->sub_state);
        free(t->result);
        free(t->job_result);
        *t = (SandboxTwin) {};
}

static int on_signal(sd_bus_message *message, void *userdata, sd_bus_error *error) {
        SandboxTwin *t = ASSERT_PTR(userdata);
        const char *member = sd_bus_message_get_member(message), *unit, *result;
        int r = 0;

        if (streq(member, "PropertiesChanged") && streq(sd_bus_message_get_path(message), t->object_path) &&
            !t->gone) {
                r = sandbox_read_changed_properties(message, TWIN_PROPERTIES(t));
                t->has_started = t->has_started || (t->sub_state && !streq(t->sub_state, "dead"));

        } else if (streq(member, "JobRemoved") && !t->job_result &&
                   sd_bus_message_read(message, "uoss", NULL, NULL, &unit, &result) > 0 &&
                   streq(unit, t->plan->twin))
                r = strdup_to(&t->job_result, result);

        if (r < 0) {
                log_debug_errno(r, "Failed to read a signal of the manager, asking instead: %m");
                t->connection = 0;
        }

        (void) sd_bus_message_rewind(message, /* complete= */ true);
        return 0;
}

static int fill_record(SandboxRecord *record, const SandboxPlan *plan) {
        const SandboxJoin *join = &plan->survey->join;
        int r;

        r = sandbox_record_claim(record, plan->service->unit.id, plan->claims, plan->n_claims);
        if (r < 0)
                return r;

        for (size_t i = 0; join->joined && i < ELEMENTSOF(join->tmp_fds); i++) {
                const SandboxTmpDirectory *d = sandbox_tmp_directories + i;

                if (join->tmp_fds[i] < 0)
                        continue;

                r = sandbox_record_add_mount(record, d->stage, join->tmp_fds[i]);
                if (r < 0)
                        return log_error_errno(r, "Failed to pass on the service's %s/: %m", d->path);
        }

        for (char **file = plan->files; file && *file; file += 2) {
                r = sandbox_record_add_file(record, file[0], file[1]);
                if (r < 0)
                        return log_error_errno(r, "Failed to write %s/%s: %m", plan->record, file[0]);
        }

        return 0;
}

int sandbox_twin_prepare(SandboxTwin *t, SandboxManager *m, const SandboxPlan *plan) {
        _cleanup_free_ char *text = NULL;
        int r;

        assert(t);
        assert(plan);

        *t = (SandboxTwin) { .manager = m, .plan = plan, .object_path = unit_dbus_path_from_name(plan->twin) };
        if (!t->object_path)
                return log_oom();

        r = sandbox_plan_render(plan, /* loadable= */ true, &text);
        if (r < 0)
                return log_error_errno(r, "Failed to write out the plan: %m");

        r = sandbox_record_open(&t->record, m, plan->twin);
        if (r < 0)
                return r;

        r = fill_record(&t->record, plan);
        if (r < 0)
                return r;

        return sandbox_deliver_drop_in(m, plan->twin, text);
}

/* A stand-in's job pulls in nothing, lest it stop the service. These are what its sandbox is made of. */
static void start_requirements(SandboxTwin *t) {
        _cleanup_strv_free_ char **required = NULL;

        (void) sandbox_manager_get_one(t->manager, t->plan->service->unit.id, SANDBOX_UNIT_INTERFACE,
                                       "Requires", &required);

        STRV_FOREACH(unit, required)
                if ((endswith(*unit, ".mount") || endswith(*unit, ".slice")) &&
                    sandbox_manager_unit_is_busy(t->manager, *unit) == 0 &&
                    sandbox_manager_run_job(t->manager, "StartUnit", *unit, /* error= */ NULL) < 0)
                        log_warning("Failed to start %s, which the service requires, ignoring.", *unit);
}

int sandbox_twin_start(SandboxTwin *t, const int stdio_fds[static 3], bool may_retry) {
        _cleanup_(sd_bus_error_free) sd_bus_error error = SD_BUS_ERROR_NULL;
        struct statvfs vfs;
        int r;

        assert(t);

        if (t->plan->stands_in)
                start_requirements(t);

        t->manager->on_signal = on_signal;
        t->manager->userdata = t;
        t->connection = t->manager->n_connections;

        r = sandbox_start_transient(t->manager, t->plan->twin, t->plan->service->unit.id,
                                    t->plan->stands_in ? "ignore-requirements" : "fail", stdio_fds, &error);
        if (sd_bus_error_has_name(&error, "org.freedesktop.systemd1.BadUnitSetting"))
                return -ENOEXEC;
        if (sd_bus_error_has_name(&error, "org.freedesktop.systemd1.TransactionIsDestructive") && may_retry)
                return -EAGAIN;
        if (r == -ENOENT && statvfs(t->manager->runtime_directory, &vfs) >= 0 &&
            (vfs.f_bavail < 4 || (vfs.f_files > 0 && vfs.f_favail < 4)))
                return log_error_errno(ENOSPC, "The manager failed to create a unit in %s/: %m",
                                       t->manager->runtime_directory);
        if (r < 0)
                return log_error_errno(SYNTHETIC_ERRNO(EIO), "Failed to start the sandbox: %s",
                                       bus_error_message(&error, r));

        return 0;
}

int sandbox_twin_sync(SandboxTwin *t) {
        uint32_t job = 0;
        int r;

        assert(t);

        r = sandbox_manager_connect(t->manager);
        if (r < 0)
                return r;

        while (t->connection != t->manager->n_connections) {
                t->connection = t->manager->n_connections;

                r = sandbox_manager_call(t->manager, "GetUnit", /* error= */ NULL, /* ret_reply= */ NULL,
                                         "s", t->plan->twin);
                t->gone = r == -ENOENT;
                if (t->gone)
                        return 0;
                if (r >= 0)
                        r = sandbox_manager_get_one(t->manager, t->plan->twin, SANDBOX_UNIT_INTERFACE, "Job",
                                                    &job);
                if (r >= 0)
                        r = sandbox_manager_get(t->manager, t->plan->twin, TWIN_PROPERTIES(t));
                if (r >= 0 && job == 0 && !t->job_result)
                        r = strdup_to(&t->job_result, "unknown");
                if (r < 0)
                        return r;

                t->has_started = t->has_started || !streq(t->sub_state, "dead");
        }

        return 0;
}

bool sandbox_twin_is_up(const SandboxTwin *t) {
        return streq_ptr(t->sub_state, "running");
}

bool sandbox_twin_has_ended(const SandboxTwin *t) {
        return t->gone ||
                (t->job_result && (!t->sub_state || STR_IN_SET(t->sub_state, "exited", "failed", "dead")));
}

int sandbox_twin_stop(SandboxTwin *t) {
        int r = sandbox_manager_call(t->manager, "StopUnit", /* error= */ NULL, /* ret_reply= */ NULL, "ss",
                                     t->plan->twin, "replace");

        return r == -ENOENT ? 0 : r;
}

int sandbox_twin_kill(SandboxTwin *t, int signal) {
        return sandbox_manager_call(t->manager, "KillUnit", /* error= */ NULL, /* ret_reply= */ NULL, "ssi",
                                    t->plan->twin, "all", signal);
}

int sandbox_twin_find_failed_command(SandboxTwin *t, char **ret_program) {
        int r;

        assert(t);
        assert(ret_program);

        FOREACH_STRING(property, "ExecCondition", "ExecStartPre", "ExecStart") {
                _cleanup_(sd_bus_message_unrefp) sd_bus_message *reply = NULL;

                r = sandbox_manager_connect(t->manager);
                if (r >= 0)
                        r = sd_bus_get_property(t->manager->bus, bus_systemd_mgr->destination,
                                                t->object_path, SANDBOX_SERVICE_INTERFACE,
                                                property, /* reterr_error= */ NULL, &reply, "a(sasbttttuii)");
                if (r >= 0)
                        r = sd_bus_message_enter_container(reply, SD_BUS_TYPE_ARRAY, "(sasbttttuii)");

                while (r >= 0 &&
                       (r = sd_bus_message_enter_container(reply, SD_BUS_TYPE_STRUCT, "sasbttttuii")) > 0) {
                        int32_t code = 0, status = 0;
                        uint32_t pid = 0;
                        const char *program;
                        int may_fail = true;

                        r = sd_bus_message_read(reply, "s", &program);
                        if (r >= 0)
                                r = sd_bus_message_skip(reply, "as");
                        if (r >= 0)
                                r = sd_bus_message_read(reply, "bttttuii", &may_fail, NULL, NULL, NULL, NULL,
                                                        &pid, &code, &status);
                        if (r >= 0)
                                r = sd_bus_message_exit_container(reply);

                        if (r >= 0 && status != 0 && !may_fail) {
                                t->failed_pid = pid;
                                t->code = code;
                                t->status = status;
                                return strdup_to(ret_program, program);
                        }
                }
                if (r < 0)
                        return r;
        }

        *ret_program = NULL;
        return 0;
}
