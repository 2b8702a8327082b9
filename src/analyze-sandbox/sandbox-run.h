/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include <signal.h>

#include "sandbox-outcome.h"
#include "sandbox-stdio.h"
#include "sandbox-tracer.h"

/* One twin, from its plan to its end. The caller fills in the first part, and frees it with
 * sandbox_run_done(). The functions log their failures. */
typedef struct SandboxRun {
        SandboxManager *manager;
        SandboxService *service;
        SandboxRequest request;
        int fds[3];                /* Unless it runs on a terminal. Negative for /dev/null. */
        bool relay_output;         /* Through pipes, whatever those are */
        bool summarize;
        bool announce_up;
        bool classify;
        bool ignore_interrupt;     /* Ctrl-C is meant for a debugger */
        bool stop_on_interrupt;    /* Otherwise Ctrl-C is passed on to a given command */
        SandboxTraceHandler on_trace;
        int (*on_change)(void *userdata); /* Called after each event, until it is being stopped */
        void *userdata;

        SandboxSurvey survey;
        SandboxPlan plan;
        SandboxTwin twin;
        SandboxStdio stdio;
        SandboxTracer *tracer;
        sd_event *event;
        sd_event_source *idle_timer, *exit_source;
        sigset_t saved_mask;

        bool paused;               /* Set by a handler to make sandbox_run_attend() return early */
        usec_t start_usec;         /* How long its start job took */
        bool dozing;               /* Not connected to the manager */
        bool stopping;
        int signal;                /* That told us to stop */
        SandboxOutcome outcome;
} SandboxRun;

void sandbox_run_done(SandboxRun *run);

int sandbox_run_start(SandboxRun *run);

/* Returns once the twin has ended, with the outcome, or when paused. */
int sandbox_run_attend(SandboxRun *run);

/* Asks the twin to stop, which sandbox_run_attend() then waits for. */
int sandbox_run_stop(SandboxRun *run);

/* Gets rid of the twin at once. The plan and the outcome stay. */
void sandbox_run_end(SandboxRun *run);
