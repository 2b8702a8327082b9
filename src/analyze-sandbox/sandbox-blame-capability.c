/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <stdio.h>

#include "capability-list.h"
#include "sandbox-blame.h"
#include "string-util.h"
#include "strv.h"

const char* sandbox_format_capability(char buffer[static 32], int capability) {
        (void) snprintf(buffer, 32, "%s", strna(capability_to_name(capability)));
        return ascii_strupper(buffer);
}

static bool list_grants(const SandboxUnit *u, const char *key, int capability, const SandboxLine **ret_deciding) {
        bool granted = !streq(key, "AmbientCapabilities"), first = true;

        FOREACH_ARRAY(i, u->lines, u->n_lines) {
                const SandboxLine *l = *i;

                if (!sandbox_line_is(l, key) || l->dropped || l->ignored)
                        continue;

                bool inverted = l->value[0] == '~', named = false;

                _cleanup_strv_free_ char **words = strv_split(l->value + inverted, WHITESPACE "\"'");
                STRV_FOREACH(word, words)
                        named = named || capability_from_name(*word) == capability;

                /* The first line, and one without names, says it all. The others change what they name. */
                if (first || strv_isempty(words) || named) {
                        granted = named != inverted;
                        *ret_deciding = l;
                }

                first = strv_isempty(words) && inverted == !streq(key, "AmbientCapabilities");
        }

        return granted;
}

static void advise_granting(int capability, SandboxFinding *f) {
        const char *name = SANDBOX_FORMAT_CAPABILITY(capability);
        const SandboxUnit *u = f->unit;
        const SandboxLine *l;

        if (u->specifiers.scope != RUNTIME_SCOPE_SYSTEM)
                return;

        /* Giving up root clears the ambient set. */
        if (!sandbox_unit_last(u, "User") && !sandbox_unit_switch(u, "DynamicUser")) {
                sandbox_finding_advise(f, "The program has given up root by itself. To keep %s, "
                                          "it has to be started with User= and AmbientCapabilities=.",
                                       name);
                return;
        }

        bool bounded = !list_grants(u, "CapabilityBoundingSet", capability, &l);

        sandbox_finding_advise(f, "If the service is to have it, add AmbientCapabilities=%s%s%s%s.",
                               name, bounded ? " and CapabilityBoundingSet=" : "", bounded ? name : "",
                               sandbox_unit_switch(u, "PrivateUsers") ? " and PrivateUsers=no" : "");
}

void sandbox_blame_capability(const SandboxPrivileges *c, int capability, SandboxFinding *f) {
        const char *name = SANDBOX_FORMAT_CAPABILITY(capability);
        const SandboxLine *l = NULL;

        if (sandbox_privileges_have(c, capability)) {
                if (!c->in_user_namespace)
                        return;

                sandbox_finding_say(f, "That takes %s, which has no effect from within a user namespace (PrivateUsers=).",
                                    name);
                sandbox_finding_lift_user_namespace(f);
                return;
        }

        if (c->uid != 0 && !list_grants(f->unit, "AmbientCapabilities", capability, &l)) {
                sandbox_finding_say(f, "That takes %s, which the user does not have, with or without a sandbox.",
                                    name);
                f->explained = true;
                advise_granting(capability, f);
                return;
        }

        if (!list_grants(f->unit, "CapabilityBoundingSet", capability, &l)) {
                sandbox_finding_blame(f, l);
                sandbox_finding_say(f, "That takes %s, which is not in the bounding set.", name);
                sandbox_finding_fix(f, "CapabilityBoundingSet=%s", name);
        }

        SANDBOX_FOREACH_RESTRICTION(i)
                if ((i->capabilities & (UINT64_C(1) << capability)) && sandbox_finding_lift(f, i->key))
                        sandbox_finding_say(f, "That takes %s, which %s= takes away.", name, i->key);
}
