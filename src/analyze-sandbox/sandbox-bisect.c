/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <sys/socket.h>
#include <sys/stat.h>

#include "af-list.h"
#include "alloc-util.h"
#include "capability-list.h"
#include "log.h"
#include "parse-util.h"
#include "sandbox-bisect.h"
#include "sandbox-blame.h"
#include "string-util.h"
#include "strv.h"

#define EVIDENCE_ROUNDS_MAX 24U
#define PROGRESS_WIDTH 60U

/* Where only the search speaks for a line, a command that fails at random must be unlikely to pass. */
#define CONFIRMATIONS 3U

/* One way of loosening the sandbox. A trial has the fixes of all steps that are on, in order. */
typedef struct Step {
        SandboxFinding finding;
        bool on;
        bool led_on; /* With it, the command got to a refusal that it had not got to before */
} Step;

typedef struct Search {
        SandboxTrial *trial;
        const SandboxUnit *unit;
        Step *steps;
        size_t n_steps;
        bool is_weak; /* Nothing but the runs speaks for some step */
} Search;

static void search_done(Search *s) {
        FOREACH_ARRAY(step, s->steps, s->n_steps)
                sandbox_finding_done(&step->finding);
        free(s->steps);
}

static SandboxFinding* add_step(Search *s) {
        if (!GREEDY_REALLOC(s->steps, s->n_steps + 1))
                return NULL;

        s->steps[s->n_steps] = (Step) { .finding.unit = s->unit, .on = true };
        return &s->steps[s->n_steps++].finding;
}

static int add_copy(Search *s, const SandboxFinding *source) {
        SandboxFinding *f = add_step(s);
        if (!f)
                return log_oom();

        sandbox_finding_merge(f, source);
        return 0;
}

static void set_steps(Search *s, size_t begin, size_t end, bool on) {
        for (size_t i = begin; i < end; i++)
                s->steps[i].on = on;
}

static int combine(const Search *s, SandboxFinding *f) {
        FOREACH_ARRAY(step, s->steps, s->n_steps)
                if (step->on)
                        sandbox_finding_merge(f, &step->finding);

        return sandbox_finding_result(f) < 0 ? log_oom() : 0;
}

static int try_lines(Search *s, char * const *lines, SandboxDiagnosis *d) {
        int r = sandbox_trial_run(s->trial, lines, d);
        if (r < 0 || s->trial->options->quiet)
                return r;

        size_t n = strv_length(lines);
        _cleanup_free_ char *joined = strv_join(lines, " ");

        if (n <= 1 || (joined && strlen(joined) <= PROGRESS_WIDTH))
                log_info("  Run %u %s with %s", s->trial->n_runs, r > 0 ? "works" : "fails",
                         n > 0 ? SANDBOX_SAFE(joined) : "the service's own settings");
        else
                log_info("  Run %u %s with %zu lines added, the last %s", s->trial->n_runs, r > 0 ? "works" : "fails",
                         n, SANDBOX_SAFE(lines[n - 1]));

        return r;
}

static int try_steps(Search *s, SandboxDiagnosis *d) {
        _cleanup_(sandbox_finding_done) SandboxFinding all = { .unit = s->unit };

        int r = combine(s, &all);
        if (r < 0)
                return r;

        return try_lines(s, all.fix, d);
}

/* It works with the steps of this range on. Turns off all that it can do without, in halves, which finds any
 * number of independent culprits. Unless it may work with none of them, that is not tried. */
static int minimize(Search *s, size_t begin, size_t end, bool may_need_none) {
        int r;

        if (may_need_none) {
                set_steps(s, begin, end, false);

                r = try_steps(s, /* d= */ NULL);
                if (r != 0)
                        return MIN(r, 0);

                set_steps(s, begin, end, true);
        }

        if (end - begin <= 1)
                return 0;

        size_t middle = begin + (end - begin) / 2;

        r = minimize(s, middle, end, /* may_need_none= */ true);
        if (r < 0)
                return r;

        bool second_half_needed = false;
        for (size_t i = middle; i < end; i++)
                second_half_needed = second_half_needed || s->steps[i].on;

        return minimize(s, begin, middle, second_half_needed);
}

/* Whether a loosened run has since written the file that the command was seen to be refused. */
static bool has_written(const Step *step) {
        const SandboxFinding *f = &step->finding;
        struct stat st;

        return f->unwritten && lstat(f->unwritten, &st) >= 0 &&
                (st.st_ctim.tv_sec != f->modified.tv_sec || st.st_ctim.tv_nsec != f->modified.tv_nsec);
}

static const char* last_line(const SandboxFinding *f) {
        return f->fix[strv_length(f->fix) - 1];
}

/* Gives the last line of each suspect's fix. Returns 0 if there may be more suspects than were kept. */
static int list_suspects(const SandboxDiagnosis *d, char ***lines) {
        FOREACH_ARRAY(f, d->suspects, d->n_suspects)
                if (f->fix && strv_extend(lines, last_line(f)) < 0)
                        return log_oom();

        return d->n_suspects < SANDBOX_SUSPECTS_MAX;
}

static bool has_fix(const Search *s, const SandboxFinding *f) {
        FOREACH_ARRAY(step, s->steps, s->n_steps)
                if (strv_contains(step->finding.fix, last_line(f)))
                        return true;

        return false;
}

/* Each fix may only uncover the next refusal. Returns > 0 once it works. */
static int follow_evidence(Search *s, SandboxDiagnosis *d) {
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
                        r = add_copy(s, &d->finding);
                        if (r < 0)
                                return r;
                }

                r = try_steps(s, d);
                if (r != 0)
                        return r;

                s->steps[s->n_steps - 1].led_on =
                        all_seen && !s->is_weak && d->finding.fix && !strv_contains(seen, last_line(&d->finding));
        }

        return 0;
}

/* The runs can do without a step whose work one of them has done, but a fresh machine cannot. */
static int drop_needless_steps(Search *s) {
        int r;

        /* The last step was needed, since it failed before that. */
        if (s->n_steps <= 1)
                return 0;

        r = minimize(s, 0, s->n_steps - 1, /* may_need_none= */ true);
        if (r < 0)
                return r;

        FOREACH_ARRAY(step, s->steps, s->n_steps - 1)
                if (step->led_on && has_written(step))
                        step->on = true;

        return 0;
}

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

static int add_lifting_steps(Search *s, const SandboxDiagnosis *d, bool suspected) {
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

                int r = f.fix ? add_copy(s, &f) : 0;
                if (r < 0)
                        return r;
        }

        return 0;
}

static int add_piece(Search *s, const SandboxLine *l, const char *word) {
        SandboxFinding *f = add_step(s);
        if (!f)
                return log_oom();

        sandbox_finding_blame(f, l);
        sandbox_finding_say(f, "It fails with %s=%s, and works once that allows %s.", l->key, l->written, word);
        sandbox_finding_fix(f, "%s=%s", l->key, word);
        return 0;
}

/* The things that a setting refuses one by one, as steps that allow one each. */
static int add_pieces(Search *s, const SandboxLine *l) {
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
static int replace_step(Search *s, size_t broad, size_t first) {
        if (s->n_steps == first)
                return 0;

        s->steps[broad].on = false;

        int r = try_steps(s, /* d= */ NULL);
        if (r > 0)
                return minimize(s, first, s->n_steps, /* may_need_none= */ false) ?: 1;

        s->steps[broad].on = true;
        set_steps(s, first, s->n_steps, false);
        return r;
}

static int narrow_mask(Search *s, size_t broad, const SandboxLine *l) {
        static const mode_t masks[] = { 0027, 0007, 0022, 0002 };
        mode_t current;

        if (parse_mode(l->value, &current) < 0)
                return 0;

        FOREACH_ELEMENT(mask, masks) {
                if ((current & *mask) == current)
                        continue;

                sandbox_finding_fix(&s->steps[broad].finding, "UMask=%04o", current & *mask);

                int r = try_steps(s, /* d= */ NULL);
                if (r != 0)
                        return r;
        }

        sandbox_finding_fix(&s->steps[broad].finding, "UMask=0000");
        return 0;
}

static int narrow(Search *s, size_t broad, const SandboxDiagnosis *d) {
        const SandboxLine *l = s->steps[broad].finding.n_culprits > 0 ? s->steps[broad].finding.culprits[0] : NULL;
        size_t first = s->n_steps;
        int r = 0;

        if (!l)
                return 0;

        if (sandbox_line_is(l, "UMask"))
                return narrow_mask(s, broad, l);

        FOREACH_ARRAY(f, d->suspects, d->n_suspects)
                if (r >= 0 && f->fix && !f->insufficient && blames_key(f, sandbox_setting_name(l->key)))
                        r = add_copy(s, f);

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
static int try_without_mounts(Search *s, size_t n_evident) {
        bool any = false;
        int r;

        FOREACH_ARRAY(step, s->steps, n_evident) {
                step->on = !adds_mount(&step->finding);
                any = any || !step->on;
        }
        if (!any)
                return 0;

        r = try_steps(s, /* d= */ NULL);
        if (r == 0)
                set_steps(s, 0, n_evident, true);

        return r;
}

/* Returns > 0 if lifting settings makes it work, with only those on that it takes. */
static int search_settings(Search *s, const SandboxDiagnosis *d) {
        size_t first = s->n_steps;
        int r;

        r = add_lifting_steps(s, d, /* suspected= */ true);
        if (r >= 0 && s->n_steps > first)
                r = try_steps(s, /* d= */ NULL);

        size_t n_suspected = s->n_steps;

        if (r == 0)
                r = add_lifting_steps(s, d, /* suspected= */ false);
        if (r == 0 && s->n_steps > n_suspected)
                r = try_steps(s, /* d= */ NULL);
        if (r == 0 && s->n_steps > first)
                r = try_without_mounts(s, first);
        if (r <= 0)
                return r;

        size_t end = s->n_steps;

        r = minimize(s, first, end, /* may_need_none= */ false);

        for (size_t i = first; i < end && r >= 0; i++)
                if (s->steps[i].on)
                        r = narrow(s, i, d);

        /* What the first evidence pointed to may have been beside the point. */
        if (r >= 0 && first > 0)
                r = minimize(s, 0, first, /* may_need_none= */ true);
        if (r < 0)
                return r;

        return 1;
}

/* Returns > 0 if it works with the fix and fails without, every time. */
static int confirm(Search *s, unsigned n_with, unsigned n_without) {
        for (unsigned i = 0; i < n_with + n_without; i++) {
                int r = i < n_with ? try_steps(s, /* d= */ NULL) : try_lines(s, /* lines= */ NULL, /* d= */ NULL);
                if (r < 0)
                        return r;
                if ((r > 0) != (i < n_with))
                        return 0;
        }

        return 1;
}

static const char* find_written(const Search *s) {
        FOREACH_ARRAY(step, s->steps, s->n_steps)
                if (step->on && has_written(step))
                        return step->finding.unwritten;

        return NULL;
}

static int conclude(Search *s, SandboxDiagnosis *d, bool in_setup) {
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

        r = combine(s, &d->finding);
        sandbox_finding_merge(&d->finding, &remarks);

        if (written)
                sandbox_finding_say(&d->finding,
                                    "A loosened run has written %s, so for now the command gets by without the fix.",
                                    written);

        if (r < 0)
                return r;

        return 1;
}

/* No loosening has made it work. The diagnosis is that of the last run that was watched. */
static int give_up(Search *s, SandboxDiagnosis *d, bool in_setup) {
        _cleanup_(sandbox_finding_done) SandboxFinding f = { .unit = s->unit };
        bool stands = d->verdict == SANDBOX_VERDICT_SETTINGS && (d->in_setup || !d->finding.fix);

        /* The first run stopped at a line, whatever else is wrong beyond it. */
        bool blocked = s->n_steps > 0 && s->steps[0].on && s->steps[0].finding.n_culprits > 0 &&
                (in_setup ? !d->in_setup : s->steps[0].finding.insufficient && !s->is_weak);

        if (stands || blocked) {
                int r = combine(s, &f);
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
        _cleanup_(search_done) Search s = { .trial = t, .unit = &t->service->unit };
        bool in_setup = d->in_setup;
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
                r = search_settings(&s, d);
                s.is_weak = s.is_weak || r > 0;
                if (r != 0)
                        return r < 0 ? r : conclude(&s, d, in_setup);
        }

        set_steps(&s, n_evident, s.n_steps, false);
        return give_up(&s, d, in_setup);
}
