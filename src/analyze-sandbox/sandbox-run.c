/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "fd-util.h"
#include "log.h"
#include "sandbox-check.h"
#include "sandbox-report.h"
#include "sandbox-run.h"
#include "string-util.h"
#include "strv.h"

#define FIRST_WAIT_USEC (5 * USEC_PER_MSEC)
#define WAITS_MAX 10U

#define IDLE_USEC (50 * USEC_PER_MSEC)

static const int handled_signals[] = { SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGTSTP };
static const int blocked_signals[] = { SIGCHLD, SIGWINCH, SIGTTIN, SIGPIPE };

void sandbox_run_end(SandboxRun *run) {
        assert(run);

        if (run->idle_timer)
                (void) sd_event_source_set_enabled(run->idle_timer, SD_EVENT_OFF);

        /* In this order: the manager cannot stop a process that we hold, and output may come until it has. */
        run->tracer = sandbox_tracer_free(run->tracer);
        sandbox_twin_done(&run->twin);
        sandbox_stdio_done(&run->stdio);
}

static void forget_twin(SandboxRun *run) {
        sandbox_run_end(run);
        sandbox_plan_done(&run->plan);
        sandbox_survey_done(&run->survey);
}

void sandbox_run_done(SandboxRun *run) {
        assert(run);

        forget_twin(run);
        sandbox_outcome_done(&run->outcome);

        if (!run->event)
                return;

        if (run->manager->bus)
                (void) sd_bus_detach_event(run->manager->bus);

        run->idle_timer = sd_event_source_disable_unref(run->idle_timer);
        run->exit_source = sd_event_source_disable_unref(run->exit_source);
        run->event = sd_event_unref(run->event);
        assert_se(sigprocmask(SIG_SETMASK, &run->saved_mask, /* oldset= */ NULL) >= 0);
}

int sandbox_run_stop(SandboxRun *run) {
        assert(run);

        if (run->stopping || !run->twin.manager)
                return 0;

        run->stopping = true;

        int r = sandbox_twin_stop(&run->twin);
        if (r < 0)
                return log_error_errno(r, "Failed to stop %s: %m", run->plan.twin);

        return 0;
}

static int on_signal(sd_event_source *source, const struct signalfd_siginfo *info, void *userdata) {
        SandboxRun *run = ASSERT_PTR(userdata);
        int signal = (int) info->ssi_signo;
        bool from_keyboard = IN_SET(signal, SIGINT, SIGQUIT);

        if (!run->twin.manager || (from_keyboard && run->ignore_interrupt))
                return 0;

        if (signal == SIGTSTP) {
                sandbox_manager_disconnect(run->manager);
                (void) raise(SIGSTOP);
        } else if (run->stopping)
                /* Asked twice, do not wait for the command. */
                (void) sandbox_twin_kill(&run->twin, SIGKILL);
        else if (from_keyboard && !run->stop_on_interrupt && !run->request.term && sandbox_twin_is_up(&run->twin))
                (void) sandbox_twin_kill(&run->twin, signal);
        else
                (void) sandbox_run_stop(run);

        if (run->stopping && signal != SIGTSTP)
                run->signal = signal;

        return 0;
}

static int open_event_loop(SandboxRun *run) {
        sigset_t mask;
        int r;

        r = sd_event_new(&run->event);
        if (r < 0)
                return r;

        assert_se(sigemptyset(&mask) >= 0);
        FOREACH_ELEMENT(signal, handled_signals)
                assert_se(sigaddset(&mask, *signal) >= 0);
        FOREACH_ELEMENT(signal, blocked_signals)
                assert_se(sigaddset(&mask, *signal) >= 0);
        assert_se(sigprocmask(SIG_BLOCK, &mask, &run->saved_mask) >= 0);

        FOREACH_ELEMENT(signal, handled_signals) {
                struct sigaction action;

                /* As under nohup. */
                if (sigaction(*signal, /* act= */ NULL, &action) >= 0 && action.sa_handler == SIG_IGN)
                        continue;

                r = sd_event_add_signal(run->event, /* ret= */ NULL, *signal, on_signal, run);
                if (r < 0)
                        return r;
        }

        return 0;
}

static int start_once(SandboxRun *run, bool may_retry) {
        int r;

        r = sandbox_survey_take(&run->survey, run->manager, run->service, &run->request);
        if (r >= 0)
                r = sandbox_plan_make(&run->plan, run->service, &run->request, &run->survey);
        if (r < 0)
                return r == -ENOEXEC ? -EINVAL : r;

        if (run->summarize)
                sandbox_report_summary(&run->plan);
        run->summarize = false;

        /* Starting the units that these need may take long. */
        if (run->plan.stands_in || run->request.sockets)
                sandbox_manager_end_turn(run->manager);

        r = sandbox_twin_prepare(&run->twin, run->manager, &run->plan);
        if (r >= 0 && run->on_trace)
                r = sandbox_tracer_new(&run->twin, run->event, run->on_trace, run->userdata, &run->tracer);
        if (r >= 0)
                r = run->request.term ? sandbox_stdio_open_pty(&run->stdio) :
                        sandbox_stdio_open_plain(&run->stdio, run->event, run->fds, run->relay_output);
        if (r >= 0)
                r = sandbox_twin_start(&run->twin, run->stdio.fds, may_retry);
        if (r < 0)
                return r;

        return sandbox_stdio_start(&run->stdio, run->event);
}

static int log_refusal(const SandboxRun *run, const char *twin) {
        _cleanup_(sandbox_messages_done) SandboxMessages messages = {};
        const char *reason = "journalctl -e has its reason.";

        if (sandbox_journal_read(run->manager, twin, SD_ID128_NULL, &messages) >= 0 && messages.n > 0)
                reason = messages.items[messages.n - 1].text;

        return log_error_errno(SYNTHETIC_ERRNO(ENOEXEC), "The manager rejects the settings of %s:\n  %s",
                               run->service->unit.id, SANDBOX_SAFE(reason));
}

int sandbox_run_start(SandboxRun *run) {
        int r;

        assert(run);

        run->request.gated = run->on_trace;

        r = open_event_loop(run);
        if (r < 0)
                return log_error_errno(r, "Failed to set up the event loop: %m");

        for (unsigned n_waits = 0;; ) {
                r = start_once(run, n_waits < WAITS_MAX);
                if (r != -ENOEXEC && (r != -EAGAIN || n_waits == WAITS_MAX))
                        return r;

                char refused[SANDBOX_TWIN_NAME_MAX];
                memcpy(refused, run->plan.twin, sizeof(refused));
                forget_twin(run);

                if (r == -EAGAIN) {
                        (void) usleep(FIRST_WAIT_USEC << n_waits++);
                        continue;
                }

                r = sandbox_check_lines(run->manager, run->service, &run->request);
                if (r < 0)
                        return r;
                if (r == 0)
                        return log_refusal(run, refused);
        }
}

static int on_command_exit(sd_event_source *source, int fd, uint32_t revents, void *userdata) {
        SandboxRun *run = ASSERT_PTR(userdata);

        run->dozing = false;
        return sd_event_source_set_enabled(source, SD_EVENT_OFF);
}

static int on_idle(sd_event_source *source, uint64_t usec, void *userdata) {
        SandboxRun *run = ASSERT_PTR(userdata);
        uint32_t pid = run->twin.main_pid;

        _cleanup_close_ int fd = (int) syscall(__NR_pidfd_open, pid, 0);

        /* Only if it is still the twin's process now is the descriptor the right one. */
        if (fd < 0 || run->stopping ||
            sandbox_manager_get_one(run->manager, run->plan.twin, SANDBOX_SERVICE_INTERFACE, "MainPID",
                                    &pid) < 0 ||
            pid == 0 || pid != run->twin.main_pid ||
            sd_event_add_io(run->event, &run->exit_source, fd, EPOLLIN, on_command_exit, run) < 0)
                return 0;

        (void) sd_event_source_set_io_fd_own(run->exit_source, true);
        TAKE_FD(fd);

        sandbox_manager_disconnect(run->manager);
        run->dozing = true;
        return 0;
}

/* The manager sends each connection a copy of every signal about every unit. A shell may be open for days,
 * so it lets go of its connection, and waits for the process instead. */
static void plan_to_doze(SandboxRun *run) {
        if (!run->idle_timer && !run->tracer && !run->plan.stands_in &&
            run->request.commands == SANDBOX_RUN_GIVEN && sandbox_twin_is_up(&run->twin))
                (void) sd_event_add_time_relative(run->event, &run->idle_timer, CLOCK_MONOTONIC, IDLE_USEC,
                                                  IDLE_USEC, on_idle, run);
}

static int listen_to_manager(SandboxRun *run) {
        /* Something else has needed the manager. */
        run->dozing = run->dozing && !run->manager->bus;
        if (run->dozing)
                return 0;

        int r = sandbox_twin_sync(&run->twin);
        if (r >= 0 && !sd_bus_get_event(run->manager->bus))
                r = sd_bus_attach_event(run->manager->bus, run->event, SD_EVENT_PRIORITY_NORMAL);
        if (r < 0)
                return log_error_errno(r, "Lost the connection to the service manager: %m");

        plan_to_doze(run);
        return 0;
}

int sandbox_run_attend(SandboxRun *run) {
        int r;

        assert(run);

        for (usec_t begin = now(CLOCK_MONOTONIC);;) {
                if (run->start_usec == 0 && run->twin.job_result)
                        run->start_usec = now(CLOCK_MONOTONIC) - begin;

                r = listen_to_manager(run);
                if (r < 0)
                        return r;

                if (run->paused)
                        return 0;
                if (sandbox_twin_has_ended(&run->twin))
                        break;

                if (run->announce_up && sandbox_twin_is_up(&run->twin)) {
                        log_info("%s is up. Ctrl-C stops it.", run->service->unit.id);
                        run->announce_up = false;
                }

                if (run->stdio.broke_out)
                        r = sandbox_run_stop(run);
                else if (run->on_change && !run->stopping)
                        r = run->on_change(run->userdata);
                if (r < 0)
                        return r;

                /* The connection that stopping it took has to be listened to. */
                if (run->manager->bus && !sd_bus_get_event(run->manager->bus))
                        continue;

                r = sd_event_run(run->event, UINT64_MAX);
                if (r < 0)
                        return log_error_errno(r, "Failed to run the event loop: %m");

                r = sandbox_tracer_error(run->tracer);
                if (r < 0)
                        return r;
        }

        /* Give the terminal back before anything is said about the end. */
        if (run->stdio.broke_out && run->signal == 0)
                run->signal = SIGHUP;
        if (run->request.term)
                sandbox_stdio_done(&run->stdio);
        else
                sandbox_stdio_flush(&run->stdio);

        if (run->stopping) {
                /* A daemon that ends cleanly on request has the status 0. */
                bool exited = run->twin.code == CLD_EXITED && run->request.commands == SANDBOX_RUN_OWN;

                run->outcome = (SandboxOutcome) {
                        .end = SANDBOX_STOPPED,
                        .exit_status = exited ? run->twin.status : 128 + (run->signal ?: SIGTERM),
                };
                return 0;
        }

        return sandbox_outcome_read(&run->outcome, &run->twin, run->classify);
}
