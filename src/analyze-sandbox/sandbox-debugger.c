/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "alloc-util.h"
#include "fileio.h"
#include "format-util.h"
#include "log.h"
#include "path-util.h"
#include "process-util.h"
#include "sandbox-debugger.h"
#include "stdio-util.h"
#include "string-util.h"
#include "strv.h"
#include "terminal-util.h"

#define VERSION_WITH_HANDOFF_TIMESTAMP 256U
#define HANDOFF_SIZE_MAX 16U

/* Nothing tells a third process that a tracer has attached. */
#define ATTACH_INTERVAL_USEC 500U

static bool uses_gdb(const SandboxDebugger *d) {
        return sandbox_options_has(d->options, SANDBOX_OPTION_GDB);
}

void sandbox_debugger_done(SandboxDebugger *d) {
        assert(d);

        if (d->options)
                pidref_done_sigkill_wait(&d->process);

        d->program = mfree(d->program);
}

/* strace is to show the execve(), but not the credentials that the set-up writes. Late in the set-up the
 * process changes its directory, and as its last act it writes a few bytes to the manager, if it is asked
 * to. */
static bool is_about_to_execute(SandboxDebugger *d, const SandboxCall *call) {
        bool reports = streq(d->run->plan.type, "exec") ||
                d->run->manager->version >= VERSION_WITH_HANDOFF_TIMESTAMP;

        if (call->number == __NR_chdir)
                d->changed_directory = true;

        return d->changed_directory &&
                (!reports || (call->number == __NR_write && call->args[2] <= HANDOFF_SIZE_MAX));
}

static int on_trace(SandboxTask *task, SandboxTraceEvent event, void *userdata) {
        SandboxDebugger *d = ASSERT_PTR(userdata);

        if (event == SANDBOX_TRACE_GATE) {
                task->stepping = !uses_gdb(d);
                d->changed_directory = false;
                return task->is_main && !(uses_gdb(d) && d->target > 0) ? SANDBOX_TRACE_CONTINUE :
                        SANDBOX_TRACE_LEAVE;
        }

        if (!task->is_command ||
            !(event == SANDBOX_TRACE_EXECUTED ||
              (event == SANDBOX_TRACE_CALL_RETURNED && is_about_to_execute(d, &task->call))))
                return SANDBOX_TRACE_CONTINUE;

        d->target = task->tid;
        d->run->paused = true;
        return SANDBOX_TRACE_HAND_OVER;
}

int sandbox_debugger_prepare(SandboxDebugger *d, const SandboxOptions *o, SandboxRun *run) {
        int r;

        assert(d);
        assert(run);

        *d = (SandboxDebugger) { .options = o, .run = run, .process = PIDREF_NULL };

        const char *name = uses_gdb(d) ? o->debugger ?: getenv("SYSTEMD_DEBUGGER") ?: "gdb" : "strace";

        r = find_executable(name, &d->program);
        if (r < 0)
                return log_error_errno(r, "%s is not installed on the host: %m", SANDBOX_SAFE(name));

        const char *obstacle = sandbox_tracer_obstacle();
        if (obstacle)
                return log_error_errno(SYNTHETIC_ERRNO(EPERM), "Cannot use %s: %s.", SANDBOX_SAFE(name), obstacle);

        run->on_trace = on_trace;
        run->userdata = d;

        /* The keyboard is the debugger's. */
        if (uses_gdb(d)) {
                run->request.term = NULL;
                run->fds[STDIN_FILENO] = -EBADF;
        }

        return 0;
}

static int add_gdb_arguments(const SandboxDebugger *d, char ***argv) {
        char sysroot[STRLEN("set sysroot /proc//root") + DECIMAL_STR_MAX(pid_t)];
        char release[STRLEN("shell kill -CONT ") + DECIMAL_STR_MAX(pid_t)];

        if (!strstr(last_path_component(d->program), "gdb"))
                return 0;

        /* Otherwise gdb tries to enter the namespaces, which it cannot do for a user namespace. */
        xsprintf(sysroot, "set sysroot /proc/" PID_FMT "/root", d->target);

        /* The command waits in a group stop, which the SIGCONT from gdb's first command ends unnoticed. */
        xsprintf(release, "shell kill -CONT " PID_FMT, d->target);

        return strv_extend_many(argv,
                                "-q",
                                "-iex", "pipe handle SIGCONT nostop noprint | cat >/dev/null",
                                "-iex", "pipe handle SIGSTOP nostop noprint nopass | cat >/dev/null",
                                "-iex", sysroot,
                                "-ex", release);
}

static int build_command(const SandboxDebugger *d, char ***ret) {
        char * const *arguments = uses_gdb(d) ? d->options->debugger_args : d->options->strace_args;
        char pid[DECIMAL_STR_MAX(pid_t)];
        int r;

        _cleanup_strv_free_ char **argv = strv_new(d->program);
        if (!argv)
                return -ENOMEM;

        if (uses_gdb(d))
                r = add_gdb_arguments(d, &argv);
        else
                r = strv_extend_many(&argv, "-f", "-q", "-e", "signal=!SIGSTOP,SIGCONT");
        if (r < 0)
                return r;

        r = strv_extend_strv(&argv, arguments, /* filter_duplicates= */ false);
        if (r < 0)
                return r;

        xsprintf(pid, PID_FMT, d->target);

        r = strv_extend_many(&argv, "-p", pid);
        if (r < 0)
                return r;

        *ret = TAKE_PTR(argv);
        return 0;
}

static bool has_exited(const PidRef *process) {
        siginfo_t info = {};

        return waitid(P_PID, process->pid, &info, WEXITED|WNOHANG|WNOWAIT) < 0 || info.si_pid != 0;
}

static int release_to_strace(SandboxDebugger *d) {
        const char *path = procfs_file_alloca(d->target, "status");

        while (!has_exited(&d->process)) {
                _cleanup_free_ char *status = NULL;

                if (read_full_file(path, &status, /* ret_size= */ NULL) < 0 ||
                    !strstr(status, "\nTracerPid:\t0\n")) {
                        (void) kill(d->target, SIGCONT);
                        return 0;
                }

                (void) usleep(ATTACH_INTERVAL_USEC);
        }

        return log_error_errno(SYNTHETIC_ERRNO(ECHILD), "strace did not attach, so the command was not run.");
}

static int on_debugger_exit(sd_event_source *source, const siginfo_t *info, void *userdata) {
        SandboxDebugger *d = ASSERT_PTR(userdata);

        d->run->ignore_interrupt = false;
        d->run->paused = true;
        return 0;
}

static void wait_for_debugger(SandboxDebugger *d) {
        if (pidref_is_set(&d->process))
                (void) pidref_wait_for_terminate_and_check(/* name= */ NULL, &d->process, /* flags= */ 0);

        pidref_done(&d->process);
}

static int start_debugger(SandboxDebugger *d) {
        _cleanup_strv_free_ char **argv = NULL;
        int r;

        /* Of a oneshot service's earlier ExecStart=, whose processes may be gone or not. */
        if (pidref_is_set(&d->process))
                (void) pidref_kill(&d->process, SIGTERM);
        wait_for_debugger(d);

        if (build_command(d, &argv) < 0)
                return log_oom();

        /* Our terminal is raw while we forward the command's, so that is the one to write to. */
        bool shares_pty = d->run->request.term && isatty_safe(STDERR_FILENO);
        int error_fd = shares_pty ? d->run->stdio.fds[0] : STDERR_FILENO;

        r = pidref_safe_fork_full(
                        "(debugger)",
                        (const int[3]) { STDIN_FILENO, STDOUT_FILENO, error_fd },
                        /* except_fds= */ NULL,
                        /* n_except_fds= */ 0,
                        FORK_RESET_SIGNALS|FORK_CLOSE_ALL_FDS|FORK_REARRANGE_STDIO|FORK_DEATHSIG_SIGTERM|FORK_LOG,
                        &d->process);
        if (r < 0)
                return r;
        if (r == 0) {
                /* Ctrl-C is for the command, and strace is to show how that ends. */
                if (!uses_gdb(d))
                        (void) setsid();

                execv(argv[0], argv);
                log_error_errno(errno, "Failed to execute %s: %m", argv[0]);
                _exit(EXIT_FAILURE);
        }

        return uses_gdb(d) ? 0 : release_to_strace(d);
}

/* The twin ends with the debugger, and the debugger is the user's to end. */
static int attend_gdb(SandboxDebugger *d) {
        _cleanup_(sd_event_source_unrefp) sd_event_source *source = NULL;
        SandboxRun *run = d->run;
        int r;

        run->ignore_interrupt = true;

        r = sd_event_add_child(run->event, &source, d->process.pid, WEXITED, on_debugger_exit, d);
        if (r < 0)
                return log_error_errno(r, "Failed to watch the debugger: %m");

        r = sandbox_run_attend(run);
        if (r < 0 || !run->paused)
                return r;

        run->paused = false;
        pidref_done(&d->process);

        /* If the command has ended under the debugger, this finds nothing, and its status stands. */
        (void) sandbox_twin_kill(&run->twin, SIGKILL);

        return sandbox_run_attend(run);
}

int sandbox_debugger_attend(SandboxDebugger *d) {
        SandboxRun *run = ASSERT_PTR(d->run);
        int r;

        while ((r = sandbox_run_attend(run)) >= 0 && run->paused) {
                run->paused = false;

                r = start_debugger(d);
                if (r >= 0 && uses_gdb(d))
                        r = attend_gdb(d);
                if (r < 0 || uses_gdb(d))
                        break;
        }
        if (r < 0)
                return r;

        /* strace ends with the last of the processes. */
        sandbox_run_end(run);
        sandbox_manager_disconnect(run->manager);

        if (run->signal > 0 && uses_gdb(d) && pidref_is_set(&d->process))
                (void) pidref_kill(&d->process, SIGTERM);

        wait_for_debugger(d);
        return 0;
}
