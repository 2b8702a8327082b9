/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "runtime-scope.h"
#include "sandbox-bus.h"

#define SANDBOX_MANAGER_PATH "/org/freedesktop/systemd1"
#define SANDBOX_MANAGER_INTERFACE "org.freedesktop.systemd1.Manager"
#define SANDBOX_UNIT_INTERFACE "org.freedesktop.systemd1.Unit"
#define SANDBOX_SERVICE_INTERFACE "org.freedesktop.systemd1.Service"

/* The connection to a service manager. It uses the private socket, which is quicker than the bus, exists in
 * rescue mode too, and carries all signals unasked. It is made again whenever the manager re-executes. */
typedef struct SandboxManager {
        RuntimeScope scope;
        char *runtime_directory; /* /run or $XDG_RUNTIME_DIR */
        unsigned version;
        char **unit_path;

        bool has_turn;
        int turn_fd;

        sd_bus *bus;
        bool has_answered;
        unsigned n_connections;  /* When this changes, signals may have been missed */

        char *watched_twin;      /* The name of ours, if we have one, in memory that the watcher shares */

        sd_bus_message_handler_t on_signal;
        void *userdata;
} SandboxManager;

void sandbox_manager_done(SandboxManager *m);

/* These two log their failures, which the others leave to the caller. The first only connects, and the second
 * waits for the manager to accept that, which takes it a millisecond or two. */
int sandbox_manager_open(SandboxManager *m, RuntimeScope scope);
int sandbox_manager_identify(SandboxManager *m);

/* Opening waits for the turn of other runs to end. Ours ends once we have asked for a unit, or have to wait. */
void sandbox_manager_end_turn(SandboxManager *m);

int sandbox_manager_connect(SandboxManager *m);

/* The manager holds back everyone's signals while one client does not read, so let go before any pause. */
void sandbox_manager_disconnect(SandboxManager *m);

/* Calls a method of the manager that is safe to call twice. */
int sandbox_manager_call(
                SandboxManager *m,
                const char *member,
                sd_bus_error *error,
                sd_bus_message **ret_reply,
                const char *types,
                ...);

/* Starts or stops a unit, and waits for the job. */
int sandbox_manager_run_job(SandboxManager *m, const char *member, const char *unit, sd_bus_error *error);

/* Whether the unit is running, or has a job. This does not load it. */
int sandbox_manager_unit_is_busy(SandboxManager *m, const char *unit);

/* Without a unit, the properties are the manager's. */
int sandbox_manager_get(SandboxManager *m, const char *unit, const SandboxProperty *properties);
int sandbox_manager_get_one(
                SandboxManager *m,
                const char *unit,
                const char *interface,
                const char *name,
                void *value);
