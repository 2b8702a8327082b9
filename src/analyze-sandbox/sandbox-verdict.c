/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "alloc-util.h"
#include "path-util.h"
#include "sandbox-blame.h"
#include "sandbox-link.h"
#include "sandbox-verdict.h"
#include "string-util.h"
#include "strv.h"

#define SILENT_WORKERS_MIN 3U
#define QUOTED_LINES_MAX 3U
#define COMPLAINTS_MAX 3U

void sandbox_diagnosis_init(SandboxDiagnosis *d, const SandboxUnit *u) {
        *d = (SandboxDiagnosis) { .verdict = SANDBOX_VERDICT_UNKNOWN, .finding.unit = u };
}

void sandbox_diagnosis_done(SandboxDiagnosis *d) {
        assert(d);

        FOREACH_ARRAY(f, d->suspects, d->n_suspects)
                sandbox_finding_done(f);

        sandbox_finding_done(&d->finding);
        sandbox_diagnosis_init(d, d->finding.unit);
}

void sandbox_diagnosis_suspect(SandboxDiagnosis *d, SandboxFinding *f) {
        const char *fix = sandbox_finding_last_fix(f);

        FOREACH_ARRAY(known, d->suspects, d->n_suspects)
                if (fix && streq_ptr(sandbox_finding_last_fix(known), fix))
                        return;

        if (d->n_suspects < SANDBOX_SUSPECTS_MAX) {
                d->suspects[d->n_suspects++] = *f;
                *f = (SandboxFinding) { .unit = f->unit };
        }
}

/* The refusals come newest first, so the earlier one needs a reason to win. */
static bool is_better(const SandboxCandidate *earlier, const SandboxCandidate *best) {
        if (earlier->link == SANDBOX_LINK_NONE || best->link == SANDBOX_LINK_NONE)
                return earlier->link != SANDBOX_LINK_NONE;

        bool earlier_blames = sandbox_finding_blames_unit(&earlier->finding);
        bool best_blames = sandbox_finding_blames_unit(&best->finding);

        /* A file is missing because it could not be created. */
        if (earlier_blames && !best_blames && best->refusal->error == ENOENT &&
            earlier->refusal->path && best->refusal->path &&
            path_startswith(best->refusal->path, earlier->refusal->path))
                return true;

        if (earlier->complaint != best->complaint &&
            !(earlier->link == SANDBOX_LINK_LAST_ACT && best->link == SANDBOX_LINK_LAST_ACT))
                return earlier->complaint > best->complaint &&
                        (earlier->link >= best->link || earlier->link != SANDBOX_LINK_OBJECT_NAMED);

        if (earlier->link != best->link)
                return earlier->link > best->link;

        /* Of several places that it has tried, take the first that the sandbox alone keeps it from. */
        return earlier_blames && !earlier->finding.insufficient && earlier->link >= SANDBOX_LINK_OBJECT_NAMED &&
                (!best_blames ||
                 (earlier->refusal->error == best->refusal->error && earlier->refusal->name == best->refusal->name));
}

static bool repeats_newer(const SandboxObserver *o, size_t age) {
        const SandboxRefusal *a = sandbox_observer_refusal(o, age),
                *b = age > 0 ? sandbox_observer_refusal(o, age - 1) : NULL;

        return b && a->kind == b->kind && a->name == b->name && a->error == b->error &&
                streq_ptr(a->path, b->path) &&
                (a->path || memcmp(a->call.args, b->call.args, sizeof(a->call.args)) == 0);
}

static bool is_suspect(const SandboxObserver *o, const SandboxCandidate *c) {
        const SandboxRefusal *refusal = c->refusal;
        const SandboxWords *last = sandbox_observer_words(o, 0);

        if (!sandbox_finding_blames_unit(&c->finding))
                return false;
        if (c->link != SANDBOX_LINK_NONE)
                return true;

        switch (refusal->kind) {

        case SANDBOX_SAW_OWNER:
                return o->now.progress - refusal->when.progress <= SANDBOX_ON_THE_SPOT_DISTANCE + 1;

        case SANDBOX_SAW_LIMIT:
                /* Many programs ask, and few mind. */
                return !last || sandbox_mentions_any(
                                last->text,
                                STRV_MAKE("limit", "descriptor", "open files", "too low", "mask", "memlock"));

        default:
                return !refusal->overcome && !sandbox_refusal_is_routine(refusal);
        }
}

static int weigh(const SandboxScene *scene, const SandboxObserver *o, SandboxCandidate *c) {
        _cleanup_(sandbox_finding_done) SandboxFinding cause = { .unit = scene->unit };

        int r = sandbox_blame_refusal(scene, c->refusal, &cause);
        if (r < 0)
                return r;

        /* Nothing came of a call that did not fail. */
        if (r == 0 && (c->refusal->kind != SANDBOX_CALL_FAILED || c->refusal->error == EINPROGRESS))
                return 0;

        sandbox_describe_refusal(c->refusal, &c->finding);
        sandbox_finding_merge(&c->finding, &cause);
        sandbox_find_link(o, c);

        return sandbox_finding_result(&c->finding);
}

/* The candidate's own worker may be one that our stop has cut short, so this goes by all like it. */
static bool has_ended_workers(const SandboxObserver *o, const SandboxCandidate *c) {
        const SandboxRefusal *refusal = c->refusal, *other;
        unsigned n = 0;

        if (c->link == SANDBOX_LINK_NONE || !refusal->is_worker)
                return false;

        for (size_t age = 0; (other = sandbox_observer_refusal(o, age)); age++)
                n += other->is_worker && other->kind == refusal->kind && other->name == refusal->name &&
                        other->error == refusal->error && streq_ptr(other->path, refusal->path) &&
                        other->status > 0 && (WIFEXITED(other->status) || other->kind == SANDBOX_CALL_KILLED);

        /* Workers may tell only their master. Then it takes several. */
        return n >= (c->link >= SANDBOX_LINK_ERROR_QUOTED ? 1 : SILENT_WORKERS_MIN);
}

int sandbox_judge_refusals(SandboxDiagnosis *d, const SandboxObserver *o) {
        _cleanup_(sandbox_scene_done) SandboxScene scene = {};
        const SandboxUnit *u = d->finding.unit;
        SandboxCandidate best = { .finding.unit = u };
        const SandboxRefusal *refusal;
        int r;

        sandbox_diagnosis_done(d);

        if (!o->view.taken)
                return 0;

        r = sandbox_scene_init(&scene, u, &o->view);

        for (size_t age = 0; r >= 0 && (refusal = sandbox_observer_refusal(o, age)); age++) {
                SandboxCandidate c = { .refusal = refusal, .finding.unit = u };

                if (repeats_newer(o, age))
                        continue;

                r = weigh(&scene, o, &c);

                if (is_suspect(o, &c)) {
                        _cleanup_(sandbox_finding_done) SandboxFinding copy = { .unit = u };

                        sandbox_finding_merge(&copy, &c.finding);
                        sandbox_diagnosis_suspect(d, &copy);
                }

                if (is_better(&c, &best)) {
                        sandbox_finding_done(&best.finding);
                        best = c;
                } else
                        sandbox_finding_done(&c.finding);
        }

        d->finding = best.finding;
        d->is_weak = best.link == SANDBOX_LINK_LAST_ACT || best.is_distant;
        d->was_killed = best.link == SANDBOX_LINK_KILLED && best.refusal->tid == o->pid;
        d->worker_failed = has_ended_workers(o, &best);

        /* A refusal that we cannot trace to anything is no proof that the unit is innocent. */
        bool explained = d->finding.explained ||
                (best.refusal && !IN_SET(best.refusal->error, EPERM, EACCES, ENOSYS));

        if (sandbox_finding_blames_unit(&d->finding))
                d->verdict = SANDBOX_VERDICT_SETTINGS;
        else if (explained && (best.link > SANDBOX_LINK_LAST_ACT || d->n_suspects == 0))
                d->verdict = SANDBOX_VERDICT_ELSEWHERE;

        return MIN(r, 0);
}

int sandbox_mention_complaints(SandboxFinding *f, const SandboxObserver *o) {
        _cleanup_(sandbox_scene_done) SandboxScene scene = {};
        const SandboxRefusal *refusal;
        unsigned n = 0;
        int r;

        if (!o->view.taken)
                return 0;

        r = sandbox_scene_init(&scene, f->unit, &o->view);
        if (r < 0)
                return r;

        for (size_t age = 0; n < COMPLAINTS_MAX && (refusal = sandbox_observer_refusal(o, age)); age++) {
                _cleanup_(sandbox_finding_done) SandboxFinding cause = { .unit = f->unit };

                if (refusal->kind != SANDBOX_CALL_FAILED || repeats_newer(o, age) ||
                    !sandbox_has_complained(o, &(const SandboxCandidate) { .refusal = refusal }))
                        continue;

                sandbox_describe_refusal(refusal, &cause);

                r = sandbox_blame_refusal(&scene, refusal, &cause);
                if (r < 0)
                        return r;
                if (cause.n_culprits == 0)
                        continue;

                sandbox_finding_say(f, "It complained, but went on: %s (%s)",
                                    cause.evidence[0], SANDBOX_FORMAT_LINE(cause.culprits[0]));

                _cleanup_free_ char *fix = strv_join(cause.fix, " ");
                if (!isempty(fix))
                        sandbox_finding_advise(f, "If that matters, try %s", fix);

                n++;
        }

        return sandbox_finding_result(f);
}

static void quote_last_words(SandboxFinding *f, const SandboxObserver *o) {
        const SandboxWords *w, *last[QUOTED_LINES_MAX];
        size_t n = 0;

        for (SandboxDestination d = SANDBOX_TO_ERROR; d >= SANDBOX_TO_LOG && n == 0; d--)
                for (size_t age = 0; n < ELEMENTSOF(last) && (w = sandbox_observer_words(o, age)); age++)
                        if (w->destination == d && !in_charset(w->text, WHITESPACE "^~") &&
                            (n == 0 || (w->tid == last[0]->tid &&
                                        last[0]->when.progress - w->when.progress <= SANDBOX_GIVING_UP_DISTANCE)))
                                last[n++] = w;

        /* What comes before the first error is only chatter, unless that error is just the farewell. */
        for (size_t i = n; i > 0; i--)
                if (sandbox_is_error_message(last[i - 1]->text) && !strcasestr(last[i - 1]->text, "exiting")) {
                        n = i;
                        break;
                }

        while (n > 0) {
                const char *text = skip_leading_chars(last[--n]->text, WHITESPACE);

                sandbox_finding_say(f, "It said: %.*s", (int) strcspn(text, NEWLINE), text);
        }
}

/* The daemon may as well be stuck, so the line is not blamed. */
static void describe_timeout(SandboxFinding *f) {
        const SandboxLine *type = sandbox_unit_last(f->unit, "Type");

        sandbox_finding_say(f, "The command did not come up, and was stopped.");

        if (type && streq(type->value, "forking"))
                sandbox_finding_advise(f, "If the program stays in the foreground, it needs Type=exec: %s",
                                       SANDBOX_FORMAT_LINE(type));
        else if (type && startswith(type->value, "notify"))
                sandbox_finding_advise(f, "If the program does not report readiness, it needs Type=exec: %s",
                                       SANDBOX_FORMAT_LINE(type));
}

int sandbox_judge_outcome(SandboxDiagnosis *d, const SandboxObserver *o, const SandboxOutcome *outcome) {
        _cleanup_(sandbox_finding_done) SandboxFinding end = { .unit = d->finding.unit };
        _cleanup_free_ char *how = sandbox_outcome_to_string(outcome);
        if (!how)
                return -ENOMEM;

        if (outcome->end == SANDBOX_STOPPED)
                describe_timeout(&end);
        else if (outcome->end == SANDBOX_VANISHED)
                sandbox_finding_say(&end, "The start leaves no process running.");
        else if (outcome->end == SANDBOX_SKIPPED)
                sandbox_finding_say(&end, "ExecCondition= tells the manager to skip the service.");
        else
                sandbox_finding_say(&end, "The command failed with %s.", how);

        /* These end a process without any call failing. */
        if ((streq_ptr(outcome->result, "oom-kill") && sandbox_blame_limit("MemoryMax", &end)) ||
            (outcome->signal == SIGXCPU && sandbox_blame_limit("LimitCPU", &end)) ||
            (outcome->signal == SIGXFSZ && sandbox_blame_limit("LimitFSIZE", &end))) {
                sandbox_finding_done(&d->finding);
                sandbox_finding_merge(&d->finding, &end);
                d->verdict = SANDBOX_VERDICT_SETTINGS;
                d->is_weak = false;
        }

        /* After most refusals, a crash may as well be a coincidence. */
        if (d->verdict == SANDBOX_VERDICT_SETTINGS && d->is_weak &&
            IN_SET(outcome->signal, SIGSEGV, SIGBUS, SIGILL, SIGFPE) &&
            !strv_contains(d->finding.fix, "MemoryDenyWriteExecute=no")) {
                sandbox_finding_done(&d->finding);
                d->verdict = SANDBOX_VERDICT_UNKNOWN;
        }

        if (d->verdict == SANDBOX_VERDICT_SETTINGS)
                return sandbox_finding_result(&d->finding);

        if (outcome->signal > 0 || outcome->exit_status > 128)
                FOREACH_STRING(key, "MemoryMax", "LimitCPU", "LimitSTACK", "LimitDATA", "SystemCallFilter") {
                        _cleanup_(sandbox_finding_done) SandboxFinding f = { .unit = end.unit };

                        if ((!streq(key, "SystemCallFilter") || outcome->exit_status == 128 + SIGSYS) &&
                            sandbox_finding_lift(&f, key)) {
                                sandbox_finding_say(&f, "%s= can end a process with a signal.", key);
                                sandbox_diagnosis_suspect(d, &f);
                        }
                }

        if (d->verdict == SANDBOX_VERDICT_UNKNOWN && !d->finding.evidence && d->n_suspects == 0 && o &&
            o->view.taken && outcome->end != SANDBOX_STOPPED) {
                sandbox_finding_say(&end, "The sandbox refused it nothing.");
                d->verdict = SANDBOX_VERDICT_ELSEWHERE;
        }

        if (o && !o->view.taken && outcome->end == SANDBOX_COMMAND_FAILED)
                sandbox_finding_say(&end, "This command was not watched, as the manager gave us no chance to attach.");

        sandbox_finding_merge(&d->finding, &end);
        if (o)
                quote_last_words(&d->finding, o);

        return sandbox_finding_result(&d->finding);
}
