/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <signal.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <unistd.h>

#include "alloc-util.h"
#include "bus-locator.h"
#include "errno-util.h"
#include "fd-util.h"
#include "log.h"
#include "path-util.h"
#include "sandbox-manager.h"
#include "socket-util.h"
#include "string-util.h"
#include "strv.h"
#include "time-util.h"
#include "unit-def.h"

#define VERSION_MIN 247U
#define TURN_TIMEOUT_SEC 5U

/* While the manager re-executes, its socket refuses connections, and nothing tells when it is back. */
#define RECONNECT_INTERVAL_USEC (20 * USEC_PER_MSEC)
#define RECONNECT_TIMEOUT_USEC (60 * USEC_PER_SEC)
#define FIRST_CONNECT_TIMEOUT_USEC (2 * USEC_PER_SEC)

void sandbox_manager_done(SandboxManager *m) {
        assert(m);

        sandbox_manager_end_turn(m);
        sandbox_manager_disconnect(m);
        m->runtime_directory = mfree(m->runtime_directory);
        m->unit_path = strv_free(m->unit_path);
}

static void on_alarm(int signal) {
}

/* The manager copies every signal to every connection, so its work grows with the square of the number of
 * runs that start at once. They do better to take turns, unconnected. The lock is on a directory that is always
 * there and that only root can open. It is a courtesy, so we go on without it after a while. */
static void take_turn(SandboxManager *m) {
        struct sigaction saved;

        m->turn_fd = open("/proc/1/fd", O_RDONLY|O_DIRECTORY|O_CLOEXEC);
        m->has_turn = m->turn_fd >= 0;

        if (!m->has_turn || flock(m->turn_fd, LOCK_EX|LOCK_NB) >= 0 ||
            sigaction(SIGALRM, &(const struct sigaction) { .sa_handler = on_alarm }, &saved) < 0)
                return;

        (void) alarm(TURN_TIMEOUT_SEC);
        (void) flock(m->turn_fd, LOCK_EX);
        (void) alarm(0);
        (void) sigaction(SIGALRM, &saved, /* oldact= */ NULL);
}

void sandbox_manager_end_turn(SandboxManager *m) {
        assert(m);

        if (!m->has_turn)
                return;

        /* A child may not have closed its copy yet. */
        (void) flock(m->turn_fd, LOCK_UN);
        safe_close(m->turn_fd);
        m->has_turn = false;
}

void sandbox_manager_disconnect(SandboxManager *m) {
        assert(m);

        m->bus = sd_bus_close_unref(m->bus);
}

static int filter_signal(sd_bus_message *message, void *userdata, sd_bus_error *error) {
        SandboxManager *m = ASSERT_PTR(userdata);

        if (m->on_signal && sd_bus_message_is_signal(message, /* interface= */ NULL, /* member= */ NULL) > 0)
                return m->on_signal(message, m->userdata, error);

        return 0;
}

static int connect_once(SandboxManager *m) {
        _cleanup_(sd_bus_close_unrefp) sd_bus *bus = NULL;
        _cleanup_close_ int fd = -EBADF;
        union sockaddr_union address;
        int r;

        _cleanup_free_ char *path = path_join(m->runtime_directory, "systemd/private");
        if (!path)
                return -ENOMEM;

        r = sockaddr_un_set_path(&address.un, path);
        if (r < 0)
                return r;

        fd = socket(AF_UNIX, SOCK_STREAM|SOCK_CLOEXEC, 0);
        if (fd < 0 || connect(fd, &address.sa, r) < 0)
                return -errno;

        r = sd_bus_new(&bus);
        if (r < 0)
                return r;

        r = sd_bus_set_fd(bus, fd, fd);
        if (r < 0)
                return r;
        TAKE_FD(fd);

        r = sd_bus_add_filter(bus, /* ret_slot= */ NULL, filter_signal, m);
        if (r < 0)
                return r;

        r = sd_bus_start(bus);
        if (r < 0)
                return r;

        m->bus = TAKE_PTR(bus);
        m->n_connections++;
        return 0;
}

int sandbox_manager_connect(SandboxManager *m) {
        assert(m);

        if (m->bus && sd_bus_is_open(m->bus) > 0)
                return 0;

        sandbox_manager_disconnect(m);

        bool first = m->n_connections == 0;
        usec_t deadline = now(CLOCK_MONOTONIC) + (first ? FIRST_CONNECT_TIMEOUT_USEC : RECONNECT_TIMEOUT_USEC);

        for (;;) {
                int r = connect_once(m);
                if (r >= 0)
                        return 0;

                bool may_return = ERRNO_IS_NEG_DISCONNECT(r) || r == -EAGAIN || (r == -ENOENT && !first);
                if (!may_return || now(CLOCK_MONOTONIC) > deadline)
                        return r == -ECONNREFUSED ? -ETIMEDOUT : r;

                (void) usleep(RECONNECT_INTERVAL_USEC);
        }
}

static int log_connect_error(const SandboxManager *m, int r) {
        if (IN_SET(r, -ENOENT, -ETIMEDOUT))
                return log_error_errno(r, "The %s service manager is not running.",
                                       m->scope == RUNTIME_SCOPE_SYSTEM ? "system" : "user");

        return log_error_errno(r, "Failed to connect to the service manager: %m");
}

int sandbox_manager_open(SandboxManager *m, RuntimeScope scope) {
        bool system = scope == RUNTIME_SCOPE_SYSTEM;
        int r;

        assert(m);

        const char *directory = system ? "/run" : getenv("XDG_RUNTIME_DIR");
        if (!directory || !path_is_absolute(directory))
                return log_error_errno(SYNTHETIC_ERRNO(ENOMEDIUM),
                                       "$XDG_RUNTIME_DIR is not set, so your service manager cannot be found. Log in as the user.");

        if (system && access("/run/systemd/system/", F_OK) < 0)
                return log_error_errno(SYNTHETIC_ERRNO(EHOSTDOWN),
                                       "systemd is not running as the init system (PID 1) here.");

        if (system && geteuid() != 0)
                return log_error_errno(SYNTHETIC_ERRNO(EPERM),
                                       "Entering the sandbox of a system service needs root. Use sudo, or --user for your own services.");

        *m = (SandboxManager) { .scope = scope, .runtime_directory = strdup(directory) };
        if (!m->runtime_directory)
                return log_oom();

        if (system)
                take_turn(m);

        r = sandbox_manager_connect(m);
        if (r < 0)
                return log_connect_error(m, r);

        return 0;
}

int sandbox_manager_identify(SandboxManager *m) {
        _cleanup_free_ char *version = NULL;
        int r;

        assert(m);

        r = sandbox_manager_get(m, /* unit= */ NULL, (const SandboxProperty[]) {
                        { SANDBOX_MANAGER_INTERFACE, "Version",  &version      },
                        { SANDBOX_MANAGER_INTERFACE, "UnitPath", &m->unit_path },
                        {},
                });
        if (r < 0)
                return log_connect_error(m, r);

        m->has_answered = true;
        m->version = strtoul(version + strcspn(version, DIGITS), /* endptr= */ NULL, 10);
        if (m->version < VERSION_MIN)
                return log_error_errno(SYNTHETIC_ERRNO(EOPNOTSUPP), "systemd %s is too old, %u is needed.",
                                       version, VERSION_MIN);

        return 0;
}

/* Whether to try again, on a new connection. */
static bool connection_lost(SandboxManager *m, int r) {
        if (r >= 0 || !m->bus || (sd_bus_is_open(m->bus) > 0 && !ERRNO_IS_NEG_DISCONNECT(r)))
                return false;

        /* A manager that refuses us hangs up before it has answered anything. */
        if (!m->has_answered && m->n_connections >= 3)
                return false;

        sandbox_manager_disconnect(m);
        return true;
}

int sandbox_manager_call(
                SandboxManager *m,
                const char *member,
                sd_bus_error *error,
                sd_bus_message **ret_reply,
                const char *types,
                ...) {

        int r;

        do {
                _cleanup_(sd_bus_message_unrefp) sd_bus_message *call = NULL;
                va_list ap;

                sd_bus_error_free(error);

                r = sandbox_manager_connect(m);
                if (r < 0)
                        return r;

                r = bus_message_new_method_call(m->bus, &call, bus_systemd_mgr, member);
                if (r < 0)
                        continue;

                va_start(ap, types);
                r = sd_bus_message_appendv(call, types, ap);
                va_end(ap);
                if (r < 0)
                        return r;

                r = sd_bus_call(m->bus, call, UINT64_MAX, error, ret_reply);
        } while (connection_lost(m, r));

        return r;
}

typedef struct JobWait {
        const char *path;
        bool removed, failed;
} JobWait;

static int on_job_signal(sd_bus_message *message, void *userdata, sd_bus_error *error) {
        JobWait *w = ASSERT_PTR(userdata);
        const char *path, *result;

        if (sd_bus_message_is_signal(message, SANDBOX_MANAGER_INTERFACE, "JobRemoved") > 0 &&
            sd_bus_message_read(message, "uoss", NULL, &path, NULL, &result) > 0 &&
            streq(path, w->path)) {
                w->removed = true;
                w->failed = !streq(result, "done");
        }

        return 0;
}

int sandbox_manager_run_job(SandboxManager *m, const char *member, const char *unit, sd_bus_error *error) {
        JobWait w = {};
        int r;

        /* If the manager re-executes meanwhile, ask again: that joins the job, or does nothing. */
        while (!w.removed) {
                _cleanup_(sd_bus_message_unrefp) sd_bus_message *reply = NULL;
                _cleanup_(sd_bus_slot_unrefp) sd_bus_slot *slot = NULL;

                r = sandbox_manager_call(m, member, error, &reply, "ss", unit, "replace");
                if (r < 0)
                        return r;

                r = sd_bus_message_read(reply, "o", &w.path);
                if (r < 0)
                        return r;

                r = sd_bus_add_filter(m->bus, &slot, on_job_signal, &w);
                while (r >= 0 && !w.removed)
                        r = sandbox_bus_dispatch(m->bus);
                if (r < 0 && !connection_lost(m, r))
                        return r;
        }

        return w.failed ? -ECANCELED : 0;
}

int sandbox_manager_unit_is_busy(SandboxManager *m, const char *unit) {
        _cleanup_free_ char *state = NULL;
        uint32_t job = 0;
        int r;

        r = sandbox_manager_call(m, "GetUnit", /* error= */ NULL, /* ret_reply= */ NULL, "s", unit);
        if (r < 0)
                return r == -ENOENT ? 0 : r;

        r = sandbox_manager_get(m, unit, (const SandboxProperty[]) {
                        { SANDBOX_UNIT_INTERFACE, "ActiveState", &state },
                        { SANDBOX_UNIT_INTERFACE, "Job",         &job   },
                        {},
                });
        if (r < 0)
                return r;

        return job != 0 || !STR_IN_SET(state, "inactive", "failed");
}

int sandbox_manager_get(SandboxManager *m, const char *unit, const SandboxProperty *properties) {
        int r;

        assert(properties);

        _cleanup_free_ char *path = unit ? unit_dbus_path_from_name(unit) : strdup(SANDBOX_MANAGER_PATH);
        if (!path)
                return -ENOMEM;

        do {
                r = sandbox_manager_connect(m);
                if (r < 0)
                        return r;

                r = sandbox_get_properties(m->bus, path, properties);
        } while (connection_lost(m, r));

        return r;
}

int sandbox_manager_get_one(
                SandboxManager *m,
                const char *unit,
                const char *interface,
                const char *name,
                void *value) {

        return sandbox_manager_get(m, unit, (const SandboxProperty[]) { { interface, name, value }, {} });
}
