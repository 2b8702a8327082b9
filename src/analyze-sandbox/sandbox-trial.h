/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "sandbox-options.h"
#include "sandbox-request.h"
#include "sandbox-service.h"
#include "sandbox-verdict.h"

/* Runs the command that --why and --bisect ask about. */
typedef struct SandboxTrial {
        SandboxManager *manager;
        SandboxService *service;
        const SandboxOptions *options;
        SandboxRequest request;

        unsigned n_runs;
        usec_t start_usec; /* How long the last run took to come up */
        bool ended;        /* The last run was to stay up, and has exited successfully */
        bool is_daemon;    /* A run has stayed up */
        bool watch_always;
        int signal;        /* That interrupted us */
} SandboxTrial;

/* Runs it once, with these lines added, and returns whether it works. Without a diagnosis to fill in, it
 * is not watched. Only the first run has the user's streams. Logs its failures. */
int sandbox_trial_run(SandboxTrial *t, char * const *lines, SandboxDiagnosis *d);
