/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "sandbox-finding.h"
#include "sandbox-observer.h"
#include "sandbox-outcome.h"

typedef enum SandboxVerdict {
        SANDBOX_VERDICT_OK,
        SANDBOX_VERDICT_SETTINGS,
        SANDBOX_VERDICT_ELSEWHERE,
        SANDBOX_VERDICT_UNKNOWN,
        _SANDBOX_VERDICT_MAX,
} SandboxVerdict;

#define SANDBOX_SUSPECTS_MAX 8U

typedef struct SandboxDiagnosis {
        SandboxVerdict verdict;
        bool in_setup;
        bool is_weak;       /* It failed right after the refusal or complained of it, but not both */
        bool was_killed;    /* The filter ended the command itself, so there is no doubt */
        bool worker_failed; /* The refusal ended a child that runs the same program */
        SandboxFinding finding;

        /* Refusals by the sandbox that may or may not have mattered, the latest first. */
        SandboxFinding suspects[SANDBOX_SUSPECTS_MAX];
        size_t n_suspects;
} SandboxDiagnosis;

void sandbox_diagnosis_init(SandboxDiagnosis *d, const SandboxUnit *u);
void sandbox_diagnosis_done(SandboxDiagnosis *d);

/* Takes over the finding, unless it is a repeat or there are enough. */
void sandbox_diagnosis_suspect(SandboxDiagnosis *d, SandboxFinding *f);

/* Picks, of all that a command was refused, what made it fail. */
int sandbox_judge_refusals(SandboxDiagnosis *d, const SandboxObserver *o);

/* For a command that has not failed, the refusals by the sandbox that it has complained of. */
int sandbox_mention_complaints(SandboxFinding *f, const SandboxObserver *o);

/* Adds what the way it ended says, and settles the verdict. The observer is NULL if there was none. */
int sandbox_judge_outcome(SandboxDiagnosis *d, const SandboxObserver *o, const SandboxOutcome *outcome);
