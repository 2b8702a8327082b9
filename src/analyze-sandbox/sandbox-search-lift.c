/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <sys/socket.h>

#include "af-list.h"
#include "alloc-util.h"
#include "capability-list.h"
#include "log.h"
#include "parse-util.h"
#include "sandbox-blame.h"
#include "sandbox-search.h"
#include "string-util.h"
#include "strv.h"

static bool blames_key(const SandboxFinding *f, const char *key) {
        FOREACH_ARRAY(l, f->culprits, f->n_culprits)
                if (sandbox_line_is(*l, key))
                        return true;

        return false;
}

static bool is_suspected(const SandboxDiagnosis *d, const char *key) {
        FOREACH_ARRAY(f, d->suspects, d->n_suspects)
                if (blames_key(f, key))
                        return true;

        return false;
}

/* What DynamicUser= enforces cannot be lifted for a user that only exists through it, but it can be undone. */
static void undo_enforced(SandboxFinding *f, const char *key) {
        if (streq(key, "PrivateTmp")) {
                sandbox_finding_fix(f, "PrivateTmp=yes");
                sandbox_finding_fix(f, "BindPaths=/tmp /var/tmp");
        } else if (streq(key, "ProtectSystem"))
                sandbox_finding_fix(f, "ReadWritePaths=-/etc -/mnt -/opt -/run -/srv -/usr -/var");
        else if (streq(key, "ProtectHome")) {
                sandbox_finding_fix(f, "ProtectHome=tmpfs");
                sandbox_finding_fix(f, "BindPaths=-/home/ -/root/");
        } else
                return;

        f->advice = mfree(f->advice);
}

static int add_lifting_steps(SandboxSearch *s, const SandboxDiagnosis *d, bool suspected) {
        SANDBOX_FOREACH_RESTRICTION(i) {
                _cleanup_(sandbox_finding_done) SandboxFinding f = { .unit = s->unit };

                const SandboxLine *l = i->lifted ? sandbox_restriction_line(s->unit, i) : NULL;
                if (!l || is_suspected(d, l->key) != suspected)
                        continue;

                sandbox_finding_say(&f, "It fails with %s=%s, and works once that is lifted.", i->key,
                                    sandbox_line_is(l, i->key) ? l->written : i->word ?: "yes");
                sandbox_finding_lift(&f, i->key);

                if (!f.fix)
                        undo_enforced(&f, i->key);

                /* Steps that turn off DynamicUser= restate what else it implies, so they must not be
                 * combined. */
                if (strv_contains(f.fix, "DynamicUser=no")) {
                        f.fix = strv_free(f.fix);
                        sandbox_finding_fix(&f, "DynamicUser=no");
                        sandbox_finding_fix(&f, "%s=%s", i->key, i->lifted);
                }

                int r = f.fix ? sandbox_search_add_copy(s, &f) : 0;
                if (r < 0)
                        return r;
        }

        return 0;
}

static int add_piece(SandboxSearch *s, const SandboxLine *l, const char *word) {
        SandboxFinding *f = sandbox_search_add(s);
        if (!f)
                return log_oom();

        sandbox_finding_blame(f, l);
        sandbox_finding_say(f, "It fails with %s=%s, and works once that allows %s.", l->key, l->written, word);
        sandbox_finding_fix(f, "%s=%s", l->key, word);
        return 0;
}

/* The things that a setting refuses one by one, as steps that allow one each. */
static int add_pieces(SandboxSearch *s, const SandboxLine *l) {
        int r = 0;

        if (sandbox_line_is(l, "CapabilityBoundingSet"))
                for (int i = 0; capability_to_name(i) && r >= 0; i++)
                        r = add_piece(s, l, SANDBOX_FORMAT_CAPABILITY(i));

        if (sandbox_line_is(l, "RestrictAddressFamilies") && !streq(l->value, "none"))
                for (int i = 1; i < AF_MAX && r >= 0; i++)
                        r = af_to_name(i) ? add_piece(s, l, af_to_name(i)) : 0;

        if (sandbox_line_is(l, "RestrictNamespaces"))
                FOREACH_STRING(name, "cgroup", "ipc", "net", "mnt", "pid", "user", "uts") {
                        r = add_piece(s, l, name);
                        if (r < 0)
                                return r;
                }

        return r;
}

/* Tries the steps that have been added since first in place of another. Returns > 0 if they do its work. */
static int replace_step(SandboxSearch *s, size_t broad, size_t first) {
        if (s->n_steps == first)
                return 0;

        s->steps[broad].on = false;

        int r = sandbox_search_try(s, /* d= */ NULL);
        if (r > 0)
                return sandbox_search_minimize(s, first, s->n_steps, /* may_need_none= */ false) ?: 1;

        s->steps[broad].on = true;
        sandbox_search_set(s, first, s->n_steps, false);
        return r;
}

static int narrow_mask(SandboxSearch *s, size_t broad, const SandboxLine *l) {
        static const mode_t masks[] = { 0027, 0007, 0022, 0002 };
        mode_t current;

        if (parse_mode(l->value, &current) < 0)
                return 0;

        FOREACH_ELEMENT(mask, masks) {
                if ((current & *mask) == current)
                        continue;

                sandbox_finding_fix(&s->steps[broad].finding, "UMask=%04o", current & *mask);

                int r = sandbox_search_try(s, /* d= */ NULL);
                if (r != 0)
                        return r;
        }

        sandbox_finding_fix(&s->steps[broad].finding, "UMask=0000");
        return 0;
}

static int narrow(SandboxSearch *s, size_t broad, const SandboxDiagnosis *d) {
        const SandboxLine *l = s->steps[broad].finding.n_culprits > 0 ? s->steps[broad].finding.culprits[0] : NULL;
        size_t first = s->n_steps;
        int r = 0;

        if (!l)
                return 0;

        if (sandbox_line_is(l, "UMask"))
                return narrow_mask(s, broad, l);

        FOREACH_ARRAY(f, d->suspects, d->n_suspects)
                if (r >= 0 && f->fix && !f->insufficient && blames_key(f, sandbox_setting_name(l->key)))
                        r = sandbox_search_add_copy(s, f);

        if (r >= 0)
                r = replace_step(s, broad, first);
        if (r != 0)
                return r;

        first = s->n_steps;

        r = add_pieces(s, l);
        if (r < 0)
                return r;

        return replace_step(s, broad, first);
}

static bool adds_mount(const SandboxFinding *f) {
        STRV_FOREACH(line, f->fix)
                if (startswith(*line, "Bind"))
                        return true;

        return false;
}

/* A bind mount that we have added may be in the way itself, as nothing can be renamed over it. */
static int try_without_mounts(SandboxSearch *s, size_t n_evident) {
        bool any = false;
        int r;

        FOREACH_ARRAY(step, s->steps, n_evident) {
                step->on = !adds_mount(&step->finding);
                any = any || !step->on;
        }
        if (!any)
                return 0;

        r = sandbox_search_try(s, /* d= */ NULL);
        if (r == 0)
                sandbox_search_set(s, 0, n_evident, true);

        return r;
}

int sandbox_search_lift(SandboxSearch *s, const SandboxDiagnosis *d) {
        size_t first = s->n_steps;
        int r;

        r = add_lifting_steps(s, d, /* suspected= */ true);
        if (r >= 0 && s->n_steps > first)
                r = sandbox_search_try(s, /* d= */ NULL);

        size_t n_suspected = s->n_steps;

        if (r == 0)
                r = add_lifting_steps(s, d, /* suspected= */ false);
        if (r == 0 && s->n_steps > n_suspected)
                r = sandbox_search_try(s, /* d= */ NULL);
        if (r == 0 && s->n_steps > first)
                r = try_without_mounts(s, first);
        if (r <= 0)
                return r;

        size_t end = s->n_steps;

        r = sandbox_search_minimize(s, first, end, /* may_need_none= */ false);

        for (size_t i = first; i < end && r >= 0; i++)
                if (s->steps[i].on)
                        r = narrow(s, i, d);

        /* What the first evidence pointed to may have been beside the point. */
        if (r >= 0 && first > 0)
                r = sandbox_search_minimize(s, 0, first, /* may_need_none= */ true);
        if (r < 0)
                return r;

        return 1;
}
