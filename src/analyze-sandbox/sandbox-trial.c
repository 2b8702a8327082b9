/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <unistd.h>

#include "errno-list.h"
#include "log.h"
#include "sandbox-blame-setup.h"
#include "sandbox-pid-file.h"
#include "sandbox-settling.h"
#include "sandbox-trial.h"
#include "string-util.h"
#include "strv.h"
#include "time-util.h"

typedef struct Watch {
        SandboxObserver observer;
        SandboxSettling settling;
        SandboxFinding pid_file; /* Says something if that is missing */
        SandboxRun *run;
        SandboxDiagnosis *diagnosis;
        bool judged;
} Watch;

static void watch_done(Watch *w) {
        sandbox_observer_done(&w->observer);
        sandbox_settling_done(&w->settling);
        sandbox_finding_done(&w->pid_file);
}

static int judge(Watch *w) {
        int r = sandbox_judge_refusals(w->diagnosis, &w->observer);
        if (r < 0)
                return log_error_errno(r, "Failed to trace what the command was refused: %m");

        w->judged = true;
        return 0;
}

static int on_trace(SandboxTask *task, SandboxTraceEvent event, void *userdata) {
        Watch *w = ASSERT_PTR(userdata);

        int r = sandbox_observer_see(&w->observer, task, event);
        if (r < 0)
                return r;

        if (event == SANDBOX_TRACE_GATE) {
                const SandboxRelay *relays = w->run->stdio.relays;

                w->observer.output = relays[STDOUT_FILENO].inode;
                w->observer.error = relays[STDERR_FILENO].inode ?: w->observer.output;
                w->judged = false;
        }

        /* Now, before the manager removes the runtime directory and the private /tmp/. */
        if (event == SANDBOX_TRACE_EXITING && task->is_command && task->has_started && task->status != 0)
                return judge(w);

        return SANDBOX_TRACE_CONTINUE;
}

static int on_change(void *userdata) {
        Watch *w = ASSERT_PTR(userdata);
        int r;

        r = sandbox_settling_update(&w->settling, w->run);
        if (r <= 0)
                return r;

        if (w->settling.state == SANDBOX_SETTLED) {
                sandbox_finding_done(&w->pid_file);

                r = sandbox_blame_pid_file(w->run, &w->observer, &w->pid_file);
                if (r < 0)
                        return log_error_errno(r, "Failed to check the PID file: %m");
                if (r > 0 && !w->pid_file.explained && sandbox_settling_prolong(&w->settling, "its PID file"))
                        return 0;
        }

        return sandbox_run_stop(w->run);
}

static int diagnose(SandboxRun *run, Watch *w) {
        const char *obstacle = sandbox_tracer_obstacle();
        SandboxDiagnosis *d = w->diagnosis;
        int r;

        /* Of a process that we have watched, we know better than the manager whether it got to run. */
        if (run->outcome.end == SANDBOX_SETUP_FAILED && !(w->judged && !streq(run->outcome.result, "resources")))
                return sandbox_blame_setup(run, d);

        /* What we have seen is of an earlier command. */
        if (streq(run->plan.type, "oneshot") && run->twin.failed_pid > 0 &&
            (pid_t) run->twin.failed_pid != w->observer.pid) {
                sandbox_observer_done(&w->observer);
                w->judged = false;
        }

        if (!w->judged) {
                r = judge(w);
                if (r < 0)
                        return r;
        }

        if (obstacle)
                sandbox_finding_say(&d->finding, "The command could not be watched: %s.", obstacle);

        return sandbox_judge_outcome(d, obstacle ? NULL : &w->observer, &run->outcome) < 0 ? log_oom() : 0;
}

/* Returns whether a daemon that has stayed up works. */
static int judge_settled(SandboxTrial *t, Watch *w) {
        SandboxDiagnosis *d = w->diagnosis;
        int r;

        if (w->pid_file.evidence) {
                /* Only watching spares the later runs the wait. */
                t->watch_always = true;

                if (d) {
                        sandbox_diagnosis_done(d);
                        sandbox_finding_merge(&d->finding, &w->pid_file);
                        d->verdict = sandbox_finding_blames_unit(&d->finding) ?
                                SANDBOX_VERDICT_SETTINGS : SANDBOX_VERDICT_ELSEWHERE;
                }

                return false;
        }

        if (!w->run->on_trace)
                return true;

        r = judge(w);
        if (r < 0)
                return r;
        if (d->verdict != SANDBOX_VERDICT_SETTINGS || !d->worker_failed)
                return true;

        t->watch_always = true;
        sandbox_finding_say(&d->finding, "The daemon stays up, but that ends its worker.");
        return false;
}

/* Returns whether it works. */
static int judge_run(SandboxTrial *t, Watch *w) {
        SandboxRun *run = w->run;

        if (w->settling.state == SANDBOX_SETTLED) {
                t->is_daemon = true;
                return judge_settled(t, w);
        }

        /* The twin has no process left. The service may only end so if its daemon has moved elsewhere, as with su. */
        if (run->outcome.end == SANDBOX_SUCCEEDED && sandbox_pid_file_is_void(run))
                run->outcome.end = SANDBOX_VANISHED;

        t->ended = run->outcome.end == SANDBOX_SUCCEEDED && !streq(run->plan.type, "oneshot") &&
                !sandbox_unit_last(&t->service->unit, "PIDFile");

        if (run->outcome.end == SANDBOX_SUCCEEDED)
                return true;

        return w->diagnosis ? diagnose(run, w) : false;
}

static int run_once(SandboxTrial *t, SandboxDiagnosis *d) {
        int r;

        bool first = t->n_runs == 0, once = !sandbox_options_has(t->options, SANDBOX_OPTION_BISECT);
        int output_fd = sd_json_format_enabled(t->options->json_flags) ? STDERR_FILENO : STDOUT_FILENO;
        const SandboxLine *error_number = sandbox_unit_last(&t->service->unit, "SystemCallErrorNumber");

        _cleanup_(watch_done) Watch watch = {
                .observer.filter_error = error_number ? errno_from_name(error_number->value) : 0,
                .settling = {
                        .usec = t->options->settle_usec,
                        .is_default = !sandbox_options_has(t->options, SANDBOX_OPTION_SETTLE),
                        .announce = first && !t->options->quiet,
                },
                .pid_file.unit = &t->service->unit,
                .diagnosis = d,
        };

        _cleanup_(sandbox_run_done) SandboxRun run = {
                .manager = t->manager,
                .service = t->service,
                .request = t->request,
                .fds = {
                        once && t->request.commands != SANDBOX_RUN_OWN ? STDIN_FILENO : -EBADF,
                        first ? output_fd : -EBADF,
                        first ? STDERR_FILENO : -EBADF,
                },
                .relay_output = d,
                .classify = d,
                .stop_on_interrupt = true,
                .on_change = on_change,
                .on_trace = d && !sandbox_tracer_obstacle() ? on_trace : NULL,
                .userdata = &watch,
        };

        watch.run = &run;

        r = sandbox_run_start(&run);
        if (r < 0)
                return r;

        r = sandbox_run_attend(&run);
        if (r < 0)
                return r;

        t->n_runs++;
        t->signal = run.signal;
        t->start_usec = run.start_usec;

        if (run.signal > 0)
                return log_notice_errno(SYNTHETIC_ERRNO(ECANCELED), "Interrupted.");
        if (run.outcome.end == SANDBOX_DISPLACED)
                return sandbox_log_displaced(t->service);

        r = judge_run(t, &watch);
        if (r <= 0 || !d)
                return r;

        sandbox_diagnosis_done(d);
        d->verdict = SANDBOX_VERDICT_OK;

        if (first && watch.settling.state == SANDBOX_SETTLED)
                sandbox_finding_say(&d->finding, "It stayed up for %s. --settle= watches it for longer.",
                                    FORMAT_TIMESPAN(watch.settling.up_usec, USEC_PER_MSEC));

        if (sandbox_mention_complaints(&d->finding, &watch.observer) < 0)
                return log_oom();

        return true;
}

int sandbox_trial_run(SandboxTrial *t, char * const *lines, SandboxDiagnosis *d) {
        _cleanup_(sandbox_diagnosis_done) SandboxDiagnosis unasked = {};
        SandboxUnit *u = &t->service->unit;
        size_t n_lines = u->n_lines;
        int r = 0;

        /* Whether a daemon's workers live, only watching tells. */
        if (!d && t->watch_always) {
                sandbox_diagnosis_init(&unasked, u);
                d = &unasked;
        }

        STRV_FOREACH(line, lines)
                if (r >= 0)
                        r = sandbox_unit_add_assignment(u, SANDBOX_FROM_TRIAL, *line);

        if (r >= 0 && t->n_runs > 0)
                r = sandbox_service_update_state(t->manager, t->service);
        if (r >= 0)
                r = run_once(t, d);

        sandbox_unit_remove_trials(u, n_lines);
        return r;
}
