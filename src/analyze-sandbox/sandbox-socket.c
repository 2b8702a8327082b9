/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "alloc-util.h"
#include "log.h"
#include "sandbox-socket.h"
#include "string-util.h"
#include "strv.h"
#include "unit-name.h"

void sandbox_sockets_done(SandboxSockets *sockets) {
        assert(sockets);

        sockets->units = strv_free(sockets->units);
}

int sandbox_find_sockets(SandboxManager *m, const SandboxService *s, char ***ret) {
        _cleanup_(sandbox_items_done) SandboxItems named = {};
        _cleanup_strv_free_ char **triggers = NULL, **candidates = NULL, **found = NULL;
        int r;

        assert(s);
        assert(ret);

        r = sandbox_unit_items(&s->unit, "Sockets", &named);
        if (r < 0)
                return r;

        r = sandbox_manager_get_one(m, s->unit.id, SANDBOX_UNIT_INTERFACE, "TriggeredBy", &triggers);
        if (r < 0)
                return r;

        FOREACH_ARRAY(i, named.items, named.n) {
                r = strv_extend(&triggers, i->fields[0]);
                if (r < 0)
                        return r;
        }

        /* A socket unit that is not loaded triggers nothing yet, but by default it is this one. */
        r = strv_extend_strv(&candidates, triggers, /* filter_duplicates= */ true);
        if (r < 0)
                return r;

        r = strv_extendf(&candidates, "%.*s.socket", (int) (strlen(s->unit.id) - STRLEN(".service")),
                         s->unit.id);
        if (r < 0)
                return r;

        STRV_FOREACH(unit, candidates) {
                _cleanup_strv_free_ char **triggered = NULL;
                _cleanup_free_ char *state = NULL;
                bool accept = false;

                if (!endswith(*unit, ".socket") || strv_contains(found, *unit) ||
                    !unit_name_is_valid(*unit, UNIT_NAME_PLAIN|UNIT_NAME_INSTANCE))
                        continue;

                r = sandbox_manager_get(m, *unit, (const SandboxProperty[]) {
                                { SANDBOX_UNIT_INTERFACE,            "LoadState", &state     },
                                { SANDBOX_UNIT_INTERFACE,            "Triggers",  &triggered },
                                { "org.freedesktop.systemd1.Socket", "Accept",    &accept    },
                                {},
                        });
                if (r >= 0 && streq(state, "loaded") && !accept &&
                    (strv_contains(triggers, *unit) || strv_contains(triggered, s->unit.id)))
                        r = strv_extend(&found, *unit);
                if (r < 0)
                        return r;
        }

        *ret = TAKE_PTR(found);
        return 0;
}

int sandbox_survey_sockets(SandboxSockets *sockets, SandboxManager *m, const SandboxService *s) {
        assert(sockets);

        int r = sandbox_find_sockets(m, s, &sockets->units);
        if (r < 0)
                return log_error_errno(r, "Failed to find the sockets of %s: %m", s->unit.id);
        if (!sockets->units)
                return log_error_errno(SYNTHETIC_ERRNO(ENOENT),
                                       "%s has no listening sockets to pass. A socket unit with Accept=yes passes connections only.",
                                       s->unit.id);

        return 0;
}
