/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "alloc-util.h"
#include "sandbox-settling.h"
#include "sandbox-untested.h"
#include "string-util.h"
#include "strv.h"
#include "time-util.h"

static void mention_timeout(const SandboxTrial *t, SandboxDiagnosis *d) {
        usec_t timeout;

        const SandboxLine *l = sandbox_start_timeout(&t->service->unit, &timeout);
        if (!l || t->start_usec <= timeout)
                return;

        d->verdict = SANDBOX_VERDICT_UNKNOWN;
        sandbox_finding_say(&d->finding,
                            "It came up after %s, slowed down by being watched. The manager waits no longer than: %s",
                            FORMAT_TIMESPAN(t->start_usec, USEC_PER_MSEC), SANDBOX_FORMAT_LINE(l));
}

/* These are only remarks, since the cause may have been mended after the service's last start. */
static void mention_last_start(SandboxManager *m, const SandboxService *s, SandboxFinding *f) {
        _cleanup_strv_free_ char **required = NULL, **parts = NULL;
        _cleanup_free_ char *result = NULL;
        bool condition = true, assertion = true;
        usec_t condition_usec = 0, assertion_usec = 0;

        if (s->from_files ||
            sandbox_manager_get(m, s->unit.id, (const SandboxProperty[]) {
                            { SANDBOX_UNIT_INTERFACE,    "ConditionResult",    &condition      },
                            { SANDBOX_UNIT_INTERFACE,    "ConditionTimestamp", &condition_usec },
                            { SANDBOX_UNIT_INTERFACE,    "AssertResult",       &assertion      },
                            { SANDBOX_UNIT_INTERFACE,    "AssertTimestamp",    &assertion_usec },
                            { SANDBOX_UNIT_INTERFACE,    "Requires",           &required       },
                            { SANDBOX_UNIT_INTERFACE,    "ConsistsOf",         &parts          },
                            { SANDBOX_SERVICE_INTERFACE, "Result",             &result         },
                            {},
                    }) < 0)
                return;

        if (condition_usec > 0 && !condition)
                sandbox_finding_say(f, "The service's last start was skipped for one of its Condition lines.");
        else if (assertion_usec > 0 && !assertion)
                sandbox_finding_say(f, "The service's last start failed on one of its Assert lines.");
        else if (streq(result, "watchdog"))
                sandbox_finding_say(f, "The service was last ended by its watchdog, which this run did not have.");
        else if (!streq(result, "success"))
                sandbox_finding_say(f, "The service itself has last failed, with result '%s'.", result);

        STRV_FOREACH(unit, parts)
                if (endswith(*unit, ".service"))
                        sandbox_finding_say(f, "%s is a part of it, with a sandbox of its own.", *unit);

        STRV_FOREACH(unit, required) {
                _cleanup_free_ char *state = NULL;

                if (sandbox_manager_get_one(m, *unit, SANDBOX_UNIT_INTERFACE, "ActiveState", &state) >= 0 &&
                    streq(state, "failed"))
                        sandbox_finding_say(f, "It requires %s, which has failed.", *unit);
        }
}

/* Whether that has mattered, we cannot tell. */
static void mention_lacks(SandboxManager *m, const SandboxService *s, SandboxFinding *f) {
        _cleanup_strv_free_ char **required = NULL, **wanted = NULL;

        if (!s->from_files)
                (void) sandbox_manager_get(m, s->unit.id, (const SandboxProperty[]) {
                                { SANDBOX_UNIT_INTERFACE, "Requires", &required },
                                { SANDBOX_UNIT_INTERFACE, "Wants",    &wanted   },
                                {},
                        });

        (void) strv_extend_strv(&required, wanted, /* filter_duplicates= */ true);

        STRV_FOREACH(unit, required)
                if (endswith(*unit, ".service") && sandbox_manager_unit_is_busy(m, *unit) == 0)
                        sandbox_finding_say(f, "The service's start would start %s, which this run did not.", *unit);

        FOREACH_STRING(key,
                       "JoinsNamespaceOf", "OpenFile", "StandardInput", "StandardInputData", "StandardInputText",
                       "WatchdogSec") {
                const SandboxLine *l = sandbox_unit_last(&s->unit, key);

                if (l && !streq(l->value, "null"))
                        sandbox_finding_say(f, "This run was without: %s", SANDBOX_FORMAT_LINE(l));
        }
}

void sandbox_mention_untested(const SandboxTrial *t, SandboxDiagnosis *d) {
        assert(t);
        assert(d);

        const SandboxUnit *u = &t->service->unit;
        SandboxFinding *f = &d->finding;

        if (t->request.commands != SANDBOX_RUN_OWN || t->n_runs == 0)
                return;

        if (d->verdict != SANDBOX_VERDICT_OK) {
                if (d->verdict != SANDBOX_VERDICT_SETTINGS || d->in_setup)
                        mention_lacks(t->manager, t->service, f);
                return;
        }

        if (t->ended && !sandbox_unit_switch(u, "RemainAfterExit"))
                sandbox_finding_say(f, "It exits without an error, so the service does not stay active.");

        mention_last_start(t->manager, t->service, f);

        SANDBOX_FOREACH_LINE(l, u, "ExecStartPost") {
                sandbox_finding_say(f, "This was not run: %s", SANDBOX_FORMAT_LINE(l));

                if (!strchr("-+", l->value[0]))
                        sandbox_finding_advise(f, "To try ExecStartPost=, give its command to --why.");
        }

        /* Such a script may be what removes a lock. */
        const SandboxLine *type = sandbox_unit_last(u, "Type"), *stop = sandbox_unit_last(u, "ExecStop");
        if (t->is_daemon && stop && type && streq(type->value, "forking"))
                sandbox_finding_say(f, "It was stopped with a signal, and not with: %s", SANDBOX_FORMAT_LINE(stop));

        mention_timeout(t, d);
}
