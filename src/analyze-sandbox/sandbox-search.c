/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "alloc-util.h"
#include "log.h"
#include "sandbox-search.h"
#include "string-util.h"
#include "strv.h"

#define PROGRESS_WIDTH 60U

void sandbox_search_done(SandboxSearch *s) {
        FOREACH_ARRAY(step, s->steps, s->n_steps)
                sandbox_finding_done(&step->finding);
        free(s->steps);
}

SandboxFinding* sandbox_search_add(SandboxSearch *s) {
        if (!GREEDY_REALLOC(s->steps, s->n_steps + 1))
                return NULL;

        s->steps[s->n_steps] = (SandboxStep) { .finding.unit = s->unit, .on = true };
        return &s->steps[s->n_steps++].finding;
}

int sandbox_search_add_copy(SandboxSearch *s, const SandboxFinding *source) {
        SandboxFinding *f = sandbox_search_add(s);
        if (!f)
                return log_oom();

        sandbox_finding_merge(f, source);
        return 0;
}

void sandbox_search_set(SandboxSearch *s, size_t begin, size_t end, bool on) {
        for (size_t i = begin; i < end; i++)
                s->steps[i].on = on;
}

int sandbox_search_combine(const SandboxSearch *s, SandboxFinding *f) {
        FOREACH_ARRAY(step, s->steps, s->n_steps)
                if (step->on)
                        sandbox_finding_merge(f, &step->finding);

        return sandbox_finding_result(f) < 0 ? log_oom() : 0;
}

int sandbox_search_try_lines(SandboxSearch *s, char * const *lines, SandboxDiagnosis *d) {
        int r = sandbox_trial_run(s->trial, lines, d);
        if (r < 0 || s->trial->options->quiet)
                return r;

        size_t n = strv_length(lines);
        _cleanup_free_ char *joined = strv_join(lines, " ");

        if (!lines || n <= 1 || (joined && strlen(joined) <= PROGRESS_WIDTH))
                log_info("  Run %u %s with %s", s->trial->n_runs, r > 0 ? "works" : "fails",
                         n > 0 ? SANDBOX_SAFE(joined) : "the service's own settings");
        else
                log_info("  Run %u %s with %zu lines added, the last %s",
                         s->trial->n_runs, r > 0 ? "works" : "fails", n, SANDBOX_SAFE(lines[n - 1]));

        return r;
}

int sandbox_search_try(SandboxSearch *s, SandboxDiagnosis *d) {
        _cleanup_(sandbox_finding_done) SandboxFinding all = { .unit = s->unit };

        int r = sandbox_search_combine(s, &all);
        if (r < 0)
                return r;

        return sandbox_search_try_lines(s, all.fix, d);
}

int sandbox_search_minimize(SandboxSearch *s, size_t begin, size_t end, bool may_need_none) {
        int r;

        if (may_need_none) {
                sandbox_search_set(s, begin, end, false);

                r = sandbox_search_try(s, /* d= */ NULL);
                if (r != 0)
                        return MIN(r, 0);

                sandbox_search_set(s, begin, end, true);
        }

        if (end - begin <= 1)
                return 0;

        size_t middle = begin + (end - begin) / 2;

        r = sandbox_search_minimize(s, middle, end, /* may_need_none= */ true);
        if (r < 0)
                return r;

        bool second_half_needed = false;
        for (size_t i = middle; i < end; i++)
                second_half_needed = second_half_needed || s->steps[i].on;

        return sandbox_search_minimize(s, begin, middle, second_half_needed);
}
