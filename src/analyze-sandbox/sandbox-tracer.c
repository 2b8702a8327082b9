/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <elf.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "alloc-util.h"
#include "errno-util.h"
#include "fd-util.h"
#include "fileio.h"
#include "log.h"
#include "path-util.h"
#include "process-util.h"
#include "rm-rf.h"
#include "sandbox-tracer.h"
#include "sandbox-tripwire.h"
#include "socket-util.h"
#include "string-util.h"
#include "time-util.h"

/* A task that we have resumed mostly stops again within microseconds, sooner than we would be woken up. */
#define SPIN_USEC 100U
#define SLICE_USEC (10 * USEC_PER_MSEC)

/* On a busy machine each turn of that hands a whole time slice to someone else, so we sleep for a while. */
#define CONTENDED_USEC 500U
#define NO_SPIN_USEC (100 * USEC_PER_MSEC)

#define TRACE_OPTIONS                                                                           \
        (PTRACE_O_TRACESYSGOOD|PTRACE_O_TRACEFORK|PTRACE_O_TRACEVFORK|PTRACE_O_TRACECLONE|      \
         PTRACE_O_TRACEEXEC|PTRACE_O_TRACEEXIT|PTRACE_O_EXITKILL)

typedef struct Task {
        SandboxTask public;
        bool has_parent;  /* A child may stop before its parent has told us about it */
        bool waiting;     /* For that */
        bool in_call;
} Task;

struct SandboxTracer {
        SandboxTwin *twin;
        SandboxTraceHandler handler;
        void *userdata;

        int gate_fd;
        sd_event_source *gate_source, *child_source, *resume_source;

        Task *tasks;
        size_t n_tasks;
        usec_t no_spin_until;
        int error;
};

const char* sandbox_tracer_obstacle(void) {
        _cleanup_free_ char *scope = NULL;

        if (read_full_file("/proc/sys/kernel/yama/ptrace_scope", &scope, /* ret_size= */ NULL) < 0 ||
            scope[0] == '0')
                return NULL;

        return scope[0] == '3' || geteuid() != 0 ?
                "kernel.yama.ptrace_scope forbids attaching to a process" : NULL;
}

static Task* find_task(SandboxTracer *t, pid_t tid) {
        FOREACH_ARRAY(task, t->tasks, t->n_tasks)
                if (task->public.tid == tid)
                        return task;

        return NULL;
}

/* This and the next move other tasks in memory. */
static Task* add_task(SandboxTracer *t, pid_t tid) {
        Task *task = find_task(t, tid);
        if (task)
                return task;

        if (!GREEDY_REALLOC(t->tasks, t->n_tasks + 1))
                return NULL;

        t->tasks[t->n_tasks] = (Task) { .public.tid = tid };
        return t->tasks + t->n_tasks++;
}

static void remove_task(SandboxTracer *t, pid_t tid) {
        Task *task = find_task(t, tid);
        if (task)
                *task = t->tasks[--t->n_tasks];
}

static long trace(int request, pid_t tid, uintptr_t address, uintptr_t data) {
        return ptrace(request, tid, address, data);
}

static void resume(const Task *task, int signal) {
        (void) trace(task->public.stepping ? PTRACE_SYSCALL : PTRACE_CONT, task->public.tid, 0, signal);
}

/* For a oneshot service's further ExecStart= lines, a newer manager loads credentials only if it finds none. */
static void close_gate(SandboxTracer *t) {
        const SandboxPlan *plan = t->twin->plan;

        if (!streq(plan->type, "oneshot"))
                return;

        _cleanup_free_ char *path = path_join(plan->survey->runtime_directory, "credentials", plan->twin);

        if (path && umount2(path, MNT_DETACH|UMOUNT_NOFOLLOW) < 0 && geteuid() != 0 && chmod(path, 0700) >= 0)
                (void) rm_rf(path, REMOVE_ROOT|REMOVE_PHYSICAL);
}

static int notify(SandboxTracer *t, Task *task, SandboxTraceEvent event) {
        pid_t tid = task->public.tid;

        int r = t->handler(&task->public, event, t->userdata);

        if (event == SANDBOX_TRACE_EXITING && task->public.is_command && task->public.is_main)
                close_gate(t);

        if (r == SANDBOX_TRACE_CONTINUE)
                resume(task, /* signal= */ 0);
        else if (r == SANDBOX_TRACE_HAND_OVER) {
                (void) kill(tid, SIGSTOP);
                (void) trace(PTRACE_DETACH, tid, 0, 0);
                remove_task(t, tid);
        }

        return r;
}

static int handle_call(SandboxTracer *t, Task *task) {
        struct __ptrace_syscall_info info = {};
        SandboxCall *call = &task->public.call;

        if (trace(PTRACE_GET_SYSCALL_INFO, task->public.tid, sizeof(info), (uintptr_t) &info) < 0)
                return errno == ESRCH ? 0 :
                        log_error_errno(errno, "Failed to read a system call, which takes Linux 5.3: %m");

        bool was_in_call = task->in_call;

        task->in_call = info.op == PTRACE_SYSCALL_INFO_ENTRY;
        if (task->in_call) {
                *call = (SandboxCall) { .arch = info.arch, .number = (int) info.entry.nr };
                memcpy(call->args, info.entry.args, sizeof(call->args));
                return notify(t, task, SANDBOX_TRACE_CALL_ENTERED);
        }

        if (!was_in_call) {
                resume(task, /* signal= */ 0);
                return 0;
        }

        call->result = info.exit.rval;
        call->failed = info.exit.is_error;
        return notify(t, task, SANDBOX_TRACE_CALL_RETURNED);
}

static int handle_fork(SandboxTracer *t, Task *task, pid_t child_tid) {
        SandboxTask parent = task->public;

        resume(task, /* signal= */ 0);

        Task *child = add_task(t, child_tid);
        if (!child)
                return log_oom();

        child->public = parent;
        child->public.tid = child_tid;
        child->public.is_command = false;
        child->has_parent = true;

        if (child->waiting)
                resume(child, /* signal= */ 0);

        return 0;
}

/* Not /proc/PID/exe, which names the interpreter of a script and the target of a symlink. */
static void read_program(SandboxTask *task) {
        unsigned long vector[64][2];

        _cleanup_close_ int fd = open(procfs_file_alloca(task->tid, "auxv"), O_RDONLY|O_CLOEXEC);
        ssize_t size = fd < 0 ? 0 : read(fd, vector, sizeof(vector));
        size_t n = 0;

        for (ssize_t i = 0; i < size / (ssize_t) sizeof(vector[0]); i++)
                if (vector[i][0] == AT_EXECFN)
                        n = sandbox_task_read(task, vector[i][1], task->program, sizeof(task->program) - 1);

        task->program[n] = '\0';
}

static int handle_exec(SandboxTracer *t, pid_t tid, pid_t former_tid) {
        bool has_command = false;

        if (former_tid != tid)
                remove_task(t, former_tid);

        FOREACH_ARRAY(i, t->tasks, t->n_tasks)
                has_command = has_command || i->public.is_command;

        /* With PrivatePIDs= the process that the manager started leaves the command to a descendant. */
        Task *task = find_task(t, tid);
        if (!task->public.has_started && !has_command)
                task->public.is_command = true;

        task->public.has_started = task->public.has_started || task->public.is_command;
        task->in_call = false;
        read_program(&task->public);
        return notify(t, task, SANDBOX_TRACE_EXECUTED);
}

static int handle_stop(SandboxTracer *t, pid_t tid, int status) {
        int event = status >> 16, signal = WSTOPSIG(status);
        unsigned long message = 0;

        Task *task = add_task(t, tid);
        if (!task)
                return log_oom();

        if (signal == (SIGTRAP|0x80))
                return handle_call(t, task);

        if (event != 0 && event != PTRACE_EVENT_STOP)
                (void) trace(PTRACE_GETEVENTMSG, tid, 0, (uintptr_t) &message);

        switch (event) {

        case PTRACE_EVENT_FORK:
        case PTRACE_EVENT_VFORK:
        case PTRACE_EVENT_CLONE:
                return handle_fork(t, task, (pid_t) message);

        case PTRACE_EVENT_EXEC:
                return handle_exec(t, tid, (pid_t) message);

        case PTRACE_EVENT_EXIT:
                task->public.status = (int) message;
                return notify(t, task, SANDBOX_TRACE_EXITING);

        case PTRACE_EVENT_STOP:
                if (!task->has_parent)
                        task->waiting = true;
                else if (signal == SIGTRAP)
                        resume(task, /* signal= */ 0);
                else
                        (void) trace(PTRACE_LISTEN, tid, 0, 0);
                return 0;

        default:
                resume(task, signal);
                return 0;
        }
}

/* Returns false if it is better to sleep until a task stops. */
static bool await_stop(SandboxTracer *t, usec_t last_stop) {
        usec_t before = now(CLOCK_MONOTONIC);

        if (before - last_stop > SPIN_USEC || before < t->no_spin_until)
                return false;

        (void) sched_yield();

        usec_t after = now(CLOCK_MONOTONIC);
        if (after - before > CONTENDED_USEC)
                t->no_spin_until = after + NO_SPIN_USEC;

        return true;
}

/* Tracees are not our children, so this waits for any process. It may reap the watcher, if that was killed. */
static int collect(SandboxTracer *t) {
        usec_t start = now(CLOCK_MONOTONIC), last_stop = start;
        bool stepping = false;

        while (t->n_tasks > 0 && t->error == 0) {
                int status;

                pid_t tid = waitpid(-1, &status, __WALL|WNOHANG);
                if (tid == 0 && stepping && await_stop(t, last_stop))
                        continue;
                if (tid <= 0)
                        return 0;

                if (WIFSTOPPED(status)) {
                        t->error = MIN(handle_stop(t, tid, status), 0);
                        stepping = WSTOPSIG(status) == (SIGTRAP|0x80);
                } else
                        remove_task(t, tid);

                /* Let the other event sources have their turn. */
                last_stop = now(CLOCK_MONOTONIC);
                if (last_stop - start > SLICE_USEC)
                        return sd_event_source_set_enabled(t->resume_source, SD_EVENT_ONESHOT);
        }

        return 0;
}

static int on_child(sd_event_source *source, const struct signalfd_siginfo *info, void *userdata) {
        return collect(userdata);
}

static int on_resume(sd_event_source *source, void *userdata) {
        return collect(userdata);
}

static void open_gate(SandboxTracer *t) {
        safe_close(accept4(t->gate_fd, /* addr= */ NULL, /* addrlen= */ NULL, SOCK_CLOEXEC));
}

static int attach_after_exec(SandboxTracer *t, SandboxTask command) {
        _cleanup_(sandbox_tripwire_done) SandboxTripwire tripwire = {};
        int r, status;

        r = sandbox_tripwire_set(&tripwire, t->twin->plan, command.tid);
        if (r < 0)
                return log_error_errno(r, "Failed to arrange for the command to stop: %m");

        open_gate(t);

        r = sandbox_tripwire_wait(&tripwire);
        if (r <= 0)
                return r < 0 ? log_oom() : 0;

        if (trace(PTRACE_SEIZE, command.tid, 0, TRACE_OPTIONS) < 0 || waitpid(command.tid, &status, __WALL) < 0)
                return log_error_errno(errno, "Failed to attach to the command: %m");

        sandbox_tripwire_done(&tripwire);

        Task *task = add_task(t, command.tid);
        if (!task)
                return log_oom();

        *task = (Task) { .public = command, .has_parent = true };
        return handle_exec(t, command.tid, command.tid);
}

static int attach(SandboxTracer *t) {
        _cleanup_free_ char *state = NULL;
        uint32_t main_pid = 0, control_pid = 0;
        int r;

        /* The peer of the socket may be a child of the process. */
        r = sandbox_manager_get(t->twin->manager, t->twin->plan->twin, (const SandboxProperty[]) {
                        { SANDBOX_UNIT_INTERFACE,    "SubState",   &state       },
                        { SANDBOX_SERVICE_INTERFACE, "MainPID",    &main_pid    },
                        { SANDBOX_SERVICE_INTERFACE, "ControlPID", &control_pid },
                        {},
                });
        if (r < 0)
                return log_error_errno(r, "Failed to get the process of %s: %m", t->twin->plan->twin);

        SandboxTask command = { .tid = (pid_t) (control_pid ?: main_pid), .is_command = true,
                                .is_main = streq(state, "start") };

        r = command.tid == 0 || find_task(t, command.tid) ? SANDBOX_TRACE_LEAVE :
                t->handler(&command, SANDBOX_TRACE_GATE, t->userdata);
        if (r < 0)
                return r;

        if (r == SANDBOX_TRACE_CONTINUE && trace(PTRACE_SEIZE, command.tid, 0, TRACE_OPTIONS) >= 0) {
                Task *task = add_task(t, command.tid);
                if (!task)
                        return log_oom();

                *task = (Task) { .public = command, .has_parent = true };

                if (command.stepping)
                        (void) trace(PTRACE_INTERRUPT, command.tid, 0, 0);

        } else if (r == SANDBOX_TRACE_CONTINUE && errno == EPERM && geteuid() != 0)
                return attach_after_exec(t, command);
        else if (r == SANDBOX_TRACE_CONTINUE && errno != ESRCH)
                return log_error_errno(errno, "Failed to attach to the command: %m");

        open_gate(t);
        return 0;
}

static int on_gate(sd_event_source *source, int fd, uint32_t revents, void *userdata) {
        SandboxTracer *t = ASSERT_PTR(userdata);

        /* The command goes on when its connection is closed. One that was never accepted is reset instead,
         * so if we fail or die first, so does its set-up. */
        t->error = MIN(attach(t), 0);
        return 0;
}

static int listen_at_gate(SandboxTracer *t) {
        union sockaddr_union address;

        /* By way of the descriptor, since the whole path may be too long for an address. */
        _cleanup_free_ char *path = path_join(FORMAT_PROC_FD_PATH(t->twin->record.fd), SANDBOX_GATE);
        if (!path)
                return -ENOMEM;

        int size = sockaddr_un_set_path(&address.un, path);
        if (size < 0)
                return size;

        t->gate_fd = socket(AF_UNIX, SOCK_STREAM|SOCK_CLOEXEC|SOCK_NONBLOCK, 0);
        if (t->gate_fd < 0 || bind(t->gate_fd, &address.sa, size) < 0)
                return -errno;

        return RET_NERRNO(listen(t->gate_fd, 1));
}

int sandbox_tracer_new(
                SandboxTwin *twin,
                sd_event *event,
                SandboxTraceHandler handler,
                void *userdata,
                SandboxTracer **ret) {

        int r;

        assert(twin);
        assert(handler);
        assert(ret);

        SandboxTracer *t = new(SandboxTracer, 1);
        if (!t)
                return log_oom();

        *t = (SandboxTracer) { .twin = twin, .handler = handler, .userdata = userdata, .gate_fd = -EBADF };

        r = listen_at_gate(t);
        if (r >= 0)
                r = sd_event_add_io(event, &t->gate_source, t->gate_fd, EPOLLIN, on_gate, t);
        if (r >= 0)
                r = sd_event_add_signal(event, &t->child_source, SIGCHLD, on_child, t);
        if (r >= 0)
                r = sd_event_add_defer(event, &t->resume_source, on_resume, t);
        if (r < 0) {
                sandbox_tracer_free(t);
                return log_error_errno(r, "Failed to prepare for attaching to the command: %m");
        }

        *ret = t;
        return 0;
}

SandboxTracer* sandbox_tracer_free(SandboxTracer *t) {
        if (!t)
                return NULL;

        sd_event_source_disable_unref(t->gate_source);
        sd_event_source_disable_unref(t->child_source);
        sd_event_source_disable_unref(t->resume_source);
        safe_close(t->gate_fd);

        FOREACH_ARRAY(task, t->tasks, t->n_tasks) {
                (void) kill(task->public.tid, SIGKILL);
                (void) trace(PTRACE_CONT, task->public.tid, 0, 0);
        }

        /* The manager sees a process end only after its tracer has. */
        for (int status; t->n_tasks > 0; ) {
                pid_t tid = waitpid(-1, &status, __WALL);
                if (tid < 0 && errno != EINTR)
                        break;

                if (tid > 0 && WIFSTOPPED(status)) {
                        (void) add_task(t, tid);
                        (void) kill(tid, SIGKILL);
                        (void) trace(PTRACE_CONT, tid, 0, 0);
                } else
                        remove_task(t, tid);
        }

        free(t->tasks);
        return mfree(t);
}

int sandbox_tracer_error(const SandboxTracer *t) {
        return t ? t->error : 0;
}

size_t sandbox_task_read(const SandboxTask *task, uint64_t address, void *buffer, size_t size) {
        /* A read fails whole for each part that touches an unmapped page, so split it where one may begin. */
        size_t first = MIN(size, (size_t) (4096 - address % 4096));
        const struct iovec local = { buffer, size }, remote[] = {
                { (void*) (uintptr_t) address,           first        }, /* NOLINT(performance-no-int-to-ptr) */
                { (void*) (uintptr_t) (address + first), size - first }, /* NOLINT(performance-no-int-to-ptr) */
        };

        ssize_t n = process_vm_readv(task->tid, &local, 1, remote, ELEMENTSOF(remote), /* flags= */ 0);
        return n < 0 ? 0 : (size_t) n;
}
