/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "sandbox-trial.h"

/* One way of loosening the sandbox. A trial has the fixes of all steps that are on, in order. */
typedef struct SandboxStep {
        SandboxFinding finding;
        bool on;
        bool led_on; /* With it, the command got to a refusal that it had not got to before */
} SandboxStep;

typedef struct SandboxSearch {
        SandboxTrial *trial;
        const SandboxUnit *unit;
        SandboxStep *steps;
        size_t n_steps;
        bool is_weak; /* Nothing but the runs speaks for some step */
} SandboxSearch;

void sandbox_search_done(SandboxSearch *s);

/* Returns NULL without memory. The others log their failures. */
SandboxFinding* sandbox_search_add(SandboxSearch *s);
int sandbox_search_add_copy(SandboxSearch *s, const SandboxFinding *source);

void sandbox_search_set(SandboxSearch *s, size_t begin, size_t end, bool on);

/* Merges the steps that are on. */
int sandbox_search_combine(const SandboxSearch *s, SandboxFinding *f);

/* These return whether it works. With a diagnosis to fill in, the run is watched. */
int sandbox_search_try_lines(SandboxSearch *s, char * const *lines, SandboxDiagnosis *d);
int sandbox_search_try(SandboxSearch *s, SandboxDiagnosis *d);

/* It works with the steps of this range on. Turns off all that it can do without, in halves, which finds any
 * number of independent culprits. Unless it may work with none of them, that is not tried. */
int sandbox_search_minimize(SandboxSearch *s, size_t begin, size_t end, bool may_need_none);

/* Returns > 0 if lifting settings makes it work, with only those on that it takes. */
int sandbox_search_lift(SandboxSearch *s, const SandboxDiagnosis *d);
