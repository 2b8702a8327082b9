/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "alloc-util.h"
#include "log.h"
#include "sandbox-bisect.h"
#include "sandbox-search.h"
#include "string-util.h"
#include "strv.h"

#define EVIDENCE_ROUNDS_MAX 24U

/* Where only the search speaks for a line, a command that fails at random must be unlikely to pass. */
#define CONFIRMATIONS 3U

/* Gives the last line of each suspect's fix. Returns 0 if there may be more suspects than were kept. */
static int list_suspects(const SandboxDiagnosis *d, char ***lines) {
        FOREACH_ARRAY(f, d->suspects, d->n_suspects)
                if (f->fix && strv_extend(lines, sandbox_finding_last_fix(f)) < 0)
                        return log_oom();

        return d->n_suspects < SANDBOX_SUSPECTS_MAX;
}

static bool has_fix(const SandboxSearch *s, const SandboxFinding *f) {
        FOREACH_ARRAY(step, s->steps, s->n_steps)
                if (strv_contains(step->finding.fix, sandbox_finding_last_fix(f)))
                        return true;

        return false;
}

/* Each fix may only uncover the next refusal. Returns > 0 once it works. */
static int follow_evidence(SandboxSearch *s, SandboxDiagnosis *d) {
        int r;

        for (unsigned i = 0; i < EVIDENCE_ROUNDS_MAX; i++) {
                _cleanup_strv_free_ char **seen = NULL;

                if (d->verdict != SANDBOX_VERDICT_SETTINGS || !d->finding.fix || has_fix(s, &d->finding))
                        break;

                s->is_weak = s->is_weak || d->is_weak;

                int all_seen = list_suspects(d, &seen);
                if (all_seen < 0)
                        return all_seen;

                /* A limit that is raised once more is the same step. */
                if (d->finding.n_culprits == 0 && s->n_steps > 0)
                        sandbox_finding_merge(&s->steps[s->n_steps - 1].finding, &d->finding);
                else {
                        r = sandbox_search_add_copy(s, &d->finding);
                        if (r < 0)
                                return r;
                }

                r = sandbox_search_try(s, d);
                if (r != 0)
                        return r;

                s->steps[s->n_steps - 1].led_on =
                        all_seen && !s->is_weak && d->finding.fix &&
                        !strv_contains(seen, sandbox_finding_last_fix(&d->finding));
        }

        return 0;
}

/* The runs can do without a step whose work one of them has done, but a fresh machine cannot. */
static int drop_needless_steps(SandboxSearch *s) {
        int r;

        /* The last step was needed, since it failed before that. */
        if (s->n_steps <= 1)
                return 0;

        r = sandbox_search_minimize(s, 0, s->n_steps - 1, /* may_need_none= */ true);
        if (r < 0)
                return r;

        FOREACH_ARRAY(step, s->steps, s->n_steps - 1)
                if (step->led_on && sandbox_finding_was_written(&step->finding))
                        step->on = true;

        return 0;
}

/* Returns > 0 if it works with the fix and fails without, every time. */
static int confirm(SandboxSearch *s, unsigned n_with, unsigned n_without) {
        for (unsigned i = 0; i < n_with + n_without; i++) {
                int r;

                if (i < n_with)
                        r = sandbox_search_try(s, /* d= */ NULL);
                else
                        r = sandbox_search_try_lines(s, /* lines= */ NULL, /* d= */ NULL);
                if (r < 0)
                        return r;
                if ((r > 0) != (i < n_with))
                        return 0;
        }

        return 1;
}

static const char* find_written(const SandboxSearch *s) {
        FOREACH_ARRAY(step, s->steps, s->n_steps)
                if (step->on && sandbox_finding_was_written(&step->finding))
                        return step->finding.unwritten;

        return NULL;
}

static int conclude(SandboxSearch *s, SandboxDiagnosis *d, bool in_setup) {
        /* A set-up is not flaky, and the command has not run without the fix. */
        int r = s->is_weak ? confirm(s, CONFIRMATIONS, CONFIRMATIONS) : in_setup ? 1 : confirm(s, 0, 1);
        if (r < 0)
                return r;

        const char *written = r == 0 && !s->is_weak ? find_written(s) : NULL;

        /* What the run that worked has complained of. */
        _cleanup_(sandbox_finding_done) SandboxFinding remarks = { .unit = s->unit };
        if (d->verdict == SANDBOX_VERDICT_OK)
                sandbox_finding_merge(&remarks, &d->finding);

        sandbox_diagnosis_done(d);
        d->in_setup = in_setup;

        if (r == 0 && !written) {
                sandbox_finding_say(&d->finding, "The command both failed and worked with the same settings. "
                                    "It is flaky, or a run has changed what it depends on.");

                FOREACH_ARRAY(step, s->steps, s->is_weak ? 0 : s->n_steps)
                        if (step->on)
                                sandbox_diagnosis_suspect(d, &step->finding);
                return 0;
        }

        d->verdict = SANDBOX_VERDICT_SETTINGS;

        r = sandbox_search_combine(s, &d->finding);
        sandbox_finding_merge(&d->finding, &remarks);

        if (written)
                sandbox_finding_say(&d->finding,
                                    "A loosened run has changed %s, so for now the command gets by without the fix.",
                                    written);

        if (r < 0)
                return r;

        return 1;
}

/* No loosening has made it work. The diagnosis is that of the last run that was watched. */
static int give_up(SandboxSearch *s, SandboxDiagnosis *d, bool in_setup, bool was_killed) {
        _cleanup_(sandbox_finding_done) SandboxFinding f = { .unit = s->unit };
        bool stands = d->verdict == SANDBOX_VERDICT_SETTINGS && (d->in_setup || !d->finding.fix);

        /* The first run stopped at a line, whatever else is wrong beyond it. */
        bool blocked = s->n_steps > 0 && s->steps[0].on && s->steps[0].finding.n_culprits > 0 &&
                (in_setup ? !d->in_setup : was_killed || (s->steps[0].finding.insufficient && !s->is_weak));

        if (stands || blocked) {
                int r = sandbox_search_combine(s, &f);
                if (r < 0)
                        return r;

                if (!stands)
                        sandbox_finding_say(&f, "With the drop-in below, it still fails:");

                d->verdict = SANDBOX_VERDICT_SETTINGS;
                sandbox_finding_merge(&f, &d->finding);
        } else {
                STRV_FOREACH(line, d->finding.evidence)
                        sandbox_finding_say(&f, "%s", *line);
                f.advice = TAKE_PTR(d->finding.advice);

                FOREACH_ARRAY(step, s->steps, s->n_steps)
                        if (step->on && step->finding.evidence)
                                sandbox_finding_say(&f, "Allowing this did not help: %s",
                                                    step->finding.evidence[0]);

                if (!d->in_setup) {
                        sandbox_finding_say(&f, "It also fails with every restriction lifted that can be.");
                        d->verdict = SANDBOX_VERDICT_ELSEWHERE;
                }
        }

        sandbox_finding_done(&d->finding);
        d->finding = TAKE_STRUCT(f);
        d->in_setup = in_setup;
        return 0;
}

int sandbox_bisect(SandboxTrial *t, SandboxDiagnosis *d) {
        _cleanup_(sandbox_search_done) SandboxSearch s = { .trial = t, .unit = &t->service->unit };
        bool in_setup = d->in_setup, was_killed = d->was_killed;
        int r;

        r = follow_evidence(&s, d);
        if (r > 0) {
                r = drop_needless_steps(&s);
                if (r < 0)
                        return r;

                return conclude(&s, d, in_setup);
        }
        if (r < 0)
                return r;

        size_t n_evident = s.n_steps;

        /* No setting that we could lift brings back a missing user or file. */
        if (!d->in_setup || d->verdict == SANDBOX_VERDICT_UNKNOWN || d->finding.fix) {
                r = sandbox_search_lift(&s, d);
                s.is_weak = s.is_weak || r > 0;
                if (r != 0)
                        return r < 0 ? r : conclude(&s, d, in_setup);
        }

        sandbox_search_set(&s, n_evident, s.n_steps, false);
        return give_up(&s, d, in_setup, was_killed);
}
