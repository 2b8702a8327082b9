/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "log.h"
#include "sandbox-settling.h"
#include "string-util.h"
#include "time-util.h"

/* The manager's default for TimeoutStartSec=, in units of the default time to settle. */
#define PATIENCE 45U

/* For the unit's own timeout, as being watched slows a program down. */
#define TIMEOUT_ALLOWANCE 2U

/* A daemon that has reported readiness has little left to set up. */
#define AFTER_READINESS_USEC (1 * USEC_PER_SEC)

#define PROLONG_USEC (100 * USEC_PER_MSEC)
#define SLOW_STOP_USEC (2 * USEC_PER_SEC)

void sandbox_settling_done(SandboxSettling *s) {
        assert(s);

        s->timer = sd_event_source_disable_unref(s->timer);
}

const SandboxLine* sandbox_start_timeout(const SandboxUnit *u, usec_t *ret_usec) {
        usec_t usec;

        assert(ret_usec);

        const SandboxLine *l = sandbox_unit_last(u, "TimeoutStartSec") ?: sandbox_unit_last(u, "TimeoutSec");
        if (!l || parse_sec(l->value, &usec) < 0 || usec == 0)
                return NULL;

        *ret_usec = usec;
        return l;
}

/* How much longer an overdue start may take. */
static usec_t grace(const SandboxSettling *s) {
        usec_t usec = s->usec * (PATIENCE - 1), timeout;

        if (sandbox_start_timeout(&s->run->service->unit, &timeout) && timeout < usec / TIMEOUT_ALLOWANCE)
                return timeout * TIMEOUT_ALLOWANCE;

        return usec;
}

static const char* awaited_step(const SandboxRun *run) {
        if (!streq_ptr(run->twin.sub_state, "start"))
                return "its preparation";

        return streq(run->plan.type, "forking") ? "it to go into the background" : "it to report readiness";
}

static void announce_wait(const SandboxSettling *s, const char *awaited) {
        if (s->announce)
                log_info("%s is not up yet. Waiting up to %s for %s.",
                         s->run->service->unit.id, FORMAT_TIMESPAN(grace(s), USEC_PER_SEC), awaited);
}

static int restart_timer(SandboxSettling *s, usec_t usec) {
        int r = sd_event_source_set_time_relative(s->timer, usec);
        if (r < 0)
                return r;

        return sd_event_source_set_enabled(s->timer, SD_EVENT_ONESHOT);
}

static int on_timer(sd_event_source *source, uint64_t usec, void *userdata) {
        SandboxSettling *s = ASSERT_PTR(userdata);

        if (s->run->stopping) {
                if (s->announce && s->run->signal == 0)
                        log_info("Waiting for it to stop. Ctrl-C kills it.");
                return 0;
        }

        if (s->state != SANDBOX_STARTING) {
                s->state = sandbox_twin_is_up(&s->run->twin) ? SANDBOX_SETTLED : SANDBOX_TIMED_OUT;
                (void) restart_timer(s, SLOW_STOP_USEC);
                return 0;
        }

        s->state = SANDBOX_OVERDUE;

        announce_wait(s, awaited_step(s->run));

        if (restart_timer(s, grace(s)) < 0)
                s->state = SANDBOX_TIMED_OUT;

        return 0;
}

int sandbox_settling_update(SandboxSettling *s, const SandboxRun *run) {
        usec_t usec;
        int r;

        assert(s);
        assert(run);

        if (run->request.commands != SANDBOX_RUN_OWN || streq(run->plan.type, "oneshot"))
                return 0;
        if (IN_SET(s->state, SANDBOX_SETTLED, SANDBOX_TIMED_OUT))
                return 1;

        bool up = sandbox_twin_is_up(&run->twin);
        if (s->state == SANDBOX_UP || (s->state != SANDBOX_UNJUDGED && !up))
                return 0;

        s->run = run;
        s->state = up ? SANDBOX_UP : SANDBOX_STARTING;
        s->timer = sd_event_source_disable_unref(s->timer);

        usec = up && s->is_default && streq(run->plan.type, "notify") ? AFTER_READINESS_USEC : s->usec;
        s->up_usec = usec;

        r = sd_event_add_time_relative(run->event, &s->timer, CLOCK_MONOTONIC, usec, USEC_PER_MSEC, on_timer, s);
        if (r < 0)
                return log_error_errno(r, "Failed to set a timer: %m");

        return 0;
}

bool sandbox_settling_prolong(SandboxSettling *s, const char *awaited) {
        assert(s);
        assert(s->state == SANDBOX_SETTLED);

        if (s->prolonged_usec >= grace(s) || restart_timer(s, PROLONG_USEC) < 0)
                return false;

        if (s->prolonged_usec == 0)
                announce_wait(s, awaited);

        s->prolonged_usec += PROLONG_USEC;
        s->state = SANDBOX_UP;
        return true;
}
