/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "alloc-util.h"
#include "format-util.h"
#include "log.h"
#include "path-util.h"
#include "process-util.h"
#include "sandbox-argument.h"
#include "sandbox-filter.h"
#include "sandbox-observer.h"
#include "stdio-util.h"
#include "string-util.h"
#include "strv.h"

#define CALL_NUMBERS_MAX 1024
#define FIRST_KERNEL_ERRNO 512
#define OVERCOME_LOOKBACK 16U
#define LOG_DISTANCE_MAX 2000U
#define UNSHOWN_LINES_MAX 8U
#define IOVECS_MAX 8U

static void refusal_done(SandboxRefusal *refusal) {
        free(refusal->program);
        free(refusal->path);
        free(refusal->second_path);
        free(refusal->given_path);
        sandbox_privileges_done(&refusal->privileges);
        *refusal = (SandboxRefusal) {};
}

static void forget_command(SandboxObserver *o) {
        SandboxRefusal *refusal;

        for (size_t age = 0; (refusal = sandbox_observer_refusal(o, age)); age++)
                refusal_done(refusal);

        o->n_refusals = o->n_early = o->n_words = o->n_unshown = 0;
        o->command_started = false;
        o->last_created = mfree(o->last_created);
        o->pid_file = mfree(o->pid_file);
        o->program = mfree(o->program);
        o->status = 0;
        sandbox_view_done(&o->view);
}

void sandbox_observer_done(SandboxObserver *o) {
        assert(o);

        forget_command(o);

        FOREACH_ARRAY(name, o->names, o->n_names) {
                if (*name)
                        free((*name)->name);
                free(*name);
        }

        free(o->names);
        free(o->refusals);
        free(o->early);
        free(o->words);
        *o = (SandboxObserver) {};
}

SandboxRefusal* sandbox_observer_refusal(const SandboxObserver *o, size_t age) {
        size_t n = MIN(o->n_refusals, (size_t) SANDBOX_REFUSALS_MAX);

        if (age < n)
                return o->refusals + (o->n_refusals - 1 - age) % SANDBOX_REFUSALS_MAX;

        age -= n;

        return age < MIN(o->n_early, (size_t) SANDBOX_EARLY_REFUSALS_MAX) ?
                o->early + (o->n_early - 1 - age) % SANDBOX_EARLY_REFUSALS_MAX : NULL;
}

SandboxWords* sandbox_observer_words(const SandboxObserver *o, size_t age) {
        return age < MIN(o->n_words, (size_t) SANDBOX_WORDS_MAX) ?
                o->words + (o->n_words - 1 - age) % SANDBOX_WORDS_MAX : NULL;
}

bool sandbox_path_is_routine(const char *path) {
        FOREACH_STRING(part,
                       "/__pycache__", "/etc/ld.so.", "/gconv/", "/locale", "/nscd/", "/proc/filesystems",
                       "/proc/mounts", "/proc/self/fd", "/proc/sys/crypto/", "/proc/sys/kernel/",
                       "/proc/sys/vm/overcommit_memory", "/run/systemd/userdb", "/selinux")
                if (strstr(path, part))
                        return true;

        return false;
}

/* The first slots are indexed by number. What does not find its place there goes after them. */
static const SandboxCallName* look_up_call(SandboxObserver *o, const SandboxCall *call) {
        size_t slot = (unsigned) call->number % CALL_NUMBERS_MAX;

        while (slot < o->n_names && o->names[slot]) {
                if (o->names[slot]->number == call->number && o->names[slot]->arch == call->arch)
                        return o->names[slot];

                slot = MAX(slot + 1, (size_t) CALL_NUMBERS_MAX);
        }

        if (!GREEDY_REALLOC(o->names, slot + 1))
                return NULL;

        _cleanup_free_ char *name = sandbox_call_name(call->arch, call->number);
        SandboxCallName *entry = name ? new(SandboxCallName, 1) : NULL;
        if (!entry)
                return NULL;

        *entry = (SandboxCallName) { .arch = call->arch, .number = call->number, .type = sandbox_call_type(name) };
        entry->name = TAKE_PTR(name);

        o->n_names = MAX(o->n_names, slot + 1);
        return o->names[slot] = entry;
}

static void read_objects(SandboxRefusal *refusal, const SandboxTask *task) {
        const SandboxCallType *type = refusal->type;
        const uint64_t *args = task->call.args;

        refusal->operation = sandbox_call_operation(task, type);

        if (sandbox_call_takes_path(type))
                refusal->path = sandbox_read_path(task, type->path, type->at, &refusal->given_path);

        if (type->kind == SANDBOX_CALL_MOVE)
                refusal->second_path = sandbox_read_path(task, type->path + 1 + type->at, type->at,
                                                         /* ret_given= */ NULL);

        if (type->kind == SANDBOX_CALL_MAP && refusal->error == EPERM && !(args[3] & MAP_ANONYMOUS))
                refusal->path = sandbox_descriptor_path(task, (int) args[4]);

        if (IN_SET(type->kind, SANDBOX_CALL_WRITE, SANDBOX_CALL_WRITEV))
                refusal->path = sandbox_descriptor_path(task, (int) args[0]);

        if (type->kind == SANDBOX_CALL_LIMIT) {
                uint64_t limits[2] = {};

                (void) sandbox_task_read(task, args[type->path + 1], limits, sizeof(limits));
                refusal->limit = limits[1];
        }

        if (type->kind == SANDBOX_CALL_ADDRESS) {
                const struct sockaddr_un *un = &refusal->address.un;

                refusal->address_size = sandbox_task_read(task, args[type->path], &refusal->address,
                                                          MIN((size_t) args[type->path + 1],
                                                              sizeof(refusal->address.un)));

                if (refusal->address_size > 0 && un->sun_family == AF_UNIX && un->sun_path[0] != '\0') {
                        refusal->given_path = strndup(un->sun_path, sizeof(un->sun_path));
                        refusal->path = refusal->given_path ?
                                sandbox_make_absolute(task, AT_FDCWD, refusal->given_path) : NULL;
                }
        }
}

static void retire(SandboxObserver *o, SandboxRefusal *refusal) {
        if (refusal->overcome ||
            (refusal->kind != SANDBOX_CALL_KILLED && !IN_SET(refusal->error, EROFS, EACCES, EPERM)))
                return refusal_done(refusal);

        SandboxRefusal *slot = ASSERT_PTR(o->early) + o->n_early++ % SANDBOX_EARLY_REFUSALS_MAX;

        if (o->n_early > SANDBOX_EARLY_REFUSALS_MAX)
                refusal_done(slot);

        *slot = *refusal;
}

/* What cannot be read about a task is left out: it may have been killed. */
static void note_refusal(
                SandboxObserver *o,
                const SandboxTask *task,
                const SandboxCallName *call,
                SandboxRefusalKind kind,
                int error) {

        SandboxRefusal *refusal = ASSERT_PTR(o->refusals) + o->n_refusals++ % SANDBOX_REFUSALS_MAX;

        if (o->n_refusals > SANDBOX_REFUSALS_MAX)
                retire(o, refusal);

        if (kind == SANDBOX_CALL_FAILED && error != ENOENT)
                o->n_unshown = 0;

        *refusal = (SandboxRefusal) {
                .kind = kind,
                .when = o->now,
                .tid = task->tid,
                .name = call->name,
                .type = call->type,
                .call = task->call,
                .error = error,
                .program = isempty(task->program) ? NULL : strdup(task->program),
                .set_id = task->set_id,
                .is_worker = !task->is_command && streq_ptr(task->program, o->program),
                .status = -1,
        };

        read_objects(refusal, task);
        refusal->own_file = refusal->path && streq_ptr(refusal->path, o->last_created);

        /* A daemon may have given up privileges since it started. */
        if (IN_SET(error, EPERM, EACCES, EROFS, EINVAL))
                refusal->has_privileges = sandbox_privileges_read(&refusal->privileges, task->tid) >= 0;
}

static void note_text(
                SandboxObserver *o,
                const SandboxTask *task,
                SandboxDestination destination,
                uint64_t address,
                size_t size) {

        char text[4096];

        /* Of a long text, the end says what went wrong. */
        size_t skipped = size > sizeof(text) ? size - sizeof(text) : 0;

        size = sandbox_task_read(task, address + skipped, text, size - skipped);
        if (memchr(text, 0, size))
                return;

        for (const char *p = text, *end = text + size; p < end; ) {
                const char *newline = memchr(p, '\n', end - p), *next = newline ? newline + 1 : end;
                SandboxWords *w = sandbox_observer_words(o, 0);

                /* Many programs write a line in pieces. */
                if (!w || w->tid != task->tid || w->destination != destination || w->is_complete) {
                        /* Data must not push the messages out. */
                        if (destination == SANDBOX_TO_FILE && o->n_unshown++ >= UNSHOWN_LINES_MAX)
                                return;

                        w = ASSERT_PTR(o->words) + o->n_words++ % SANDBOX_WORDS_MAX;
                        w->tid = task->tid;
                        w->destination = destination;
                        w->text[0] = '\0';
                }

                size_t used = strlen(w->text), n = MIN((size_t) (next - p), sizeof(w->text) - 1 - used);

                *(char*) mempcpy(w->text + used, p, n) = '\0';
                w->when = o->now;
                w->is_complete = newline || used + n == sizeof(w->text) - 1;
                p = next;
        }
}

/* By what the descriptor leads to, as a shell moves them around. */
static SandboxDestination find_destination(const SandboxObserver *o, const SandboxTask *task) {
        char path[STRLEN("/proc//fd/") + 2 * DECIMAL_STR_MAX(int)];
        struct stat st;

        xsprintf(path, "/proc/" PID_FMT "/fd/%i", task->tid, (int) task->call.args[0]);
        if (stat(path, &st) < 0)
                return SANDBOX_TO_NOBODY;

        if (S_ISFIFO(st.st_mode))
                return st.st_ino == o->error ? SANDBOX_TO_ERROR :
                        st.st_ino == o->output ? SANDBOX_TO_OUTPUT : SANDBOX_TO_NOBODY;

        if (!S_ISREG(st.st_mode))
                return S_ISSOCK(st.st_mode) ? SANDBOX_TO_SOCKET : SANDBOX_TO_NOBODY;

        _cleanup_free_ char *file = sandbox_descriptor_path(task, (int) task->call.args[0]);

        return file && endswith(file, ".log") ? SANDBOX_TO_LOG : SANDBOX_TO_FILE;
}

/* Returns whether it is a message of syslog(), which begins as in "<27>Jan  2 14:00:00 ". */
static bool note_syslog(SandboxObserver *o, const SandboxTask *task) {
        const uint64_t *args = task->call.args;
        char head[sizeof("<191>Jan  2 14:00:00 ")] = {};

        (void) sandbox_task_read(task, args[1], head, MIN((size_t) args[2], sizeof(head) - 1));

        size_t n_digits = strspn(head + 1, DIGITS), size = n_digits + STRLEN("<>Jan  2 14:00:00 ");

        if (head[0] != '<' || n_digits == 0 || size > strlen(head) || head[n_digits + 1] != '>' ||
            head[size - STRLEN(":00 ")] != ':')
                return false;

        note_text(o, task, SANDBOX_TO_LOG, args[1] + size, args[2] - size);

        SandboxWords *w = sandbox_observer_words(o, 0);
        if (w)
                w->is_complete = true;

        return true;
}

static void note_output(SandboxObserver *o, const SandboxTask *task, const SandboxCallType *type) {
        const uint64_t *args = task->call.args;
        struct iovec parts[IOVECS_MAX];

        if (type->kind == SANDBOX_CALL_ADDRESS && note_syslog(o, task))
                return;

        /* Other files mostly get data. A message in one of them follows a refusal closely. */
        const SandboxRefusal *last = sandbox_observer_refusal(o, 0);
        if (args[0] > STDERR_FILENO && !(last && o->now.sequence - last->when.sequence < LOG_DISTANCE_MAX))
                return;

        if (o->last_write.tid != task->tid || o->last_write.fd != (int) args[0]) {
                o->last_write.tid = task->tid;
                o->last_write.fd = (int) args[0];
                o->last_write.destination = find_destination(o, task);
        }

        SandboxDestination destination = o->last_write.destination;
        if (destination == SANDBOX_TO_NOBODY)
                return;

        if (type->kind != SANDBOX_CALL_WRITEV)
                return note_text(o, task, destination, args[1], args[2]);

        size_t n = sandbox_task_read(task, args[1], parts,
                                     MIN((size_t) args[2], (size_t) IOVECS_MAX) * sizeof(struct iovec));

        FOREACH_ARRAY(part, parts, n / sizeof(struct iovec))
                note_text(o, task, destination, (uintptr_t) part->iov_base, part->iov_len);
}

static void note_creation(SandboxObserver *o, const SandboxTask *task, const SandboxCallType *type) {
        SandboxRefusal created = { .type = type };

        read_objects(&created, task);

        if (type->kind == SANDBOX_CALL_OPEN && created.path && endswith(created.path, "pid"))
                (void) free_and_strdup(&o->pid_file, created.path);

        free_and_replace(o->last_created, created.path);
        refusal_done(&created);
}

/* Returns whether that has got the program anywhere. */
static bool note_use_of_path(SandboxObserver *o, const SandboxTask *task, const SandboxCallName *call) {
        const SandboxCallType *type = call->type;
        SandboxOperation operation = sandbox_call_operation(task, type);
        SandboxRefusal *refusal;
        char given[PATH_MAX];

        sandbox_read_given_path(task, type->path, given);

        /* The first is how the C library says fstat(). */
        if (isempty(given) || sandbox_path_is_routine(given) || strstr(given, ".so."))
                return false;

        for (size_t age = 0; age < OVERCOME_LOOKBACK && (refusal = sandbox_observer_refusal(o, age)); age++)
                if (refusal->kind == SANDBOX_CALL_FAILED && refusal->operation == operation &&
                    sandbox_is_same_path(task, type, given, refusal->path))
                        refusal->overcome = true;

        uint64_t flags = type->kind == SANDBOX_CALL_OPEN ? sandbox_open_flags(task, type) : 0;

        if (type->kind == SANDBOX_CALL_STAT && sandbox_is_same_path(task, type, given, o->last_created))
                note_refusal(o, task, call, SANDBOX_SAW_OWN_FILE, /* error= */ 0);
        else if (type->kind == SANDBOX_CALL_STAT && o->view.privileges.in_user_namespace)
                note_refusal(o, task, call, SANDBOX_SAW_OWNER, /* error= */ 0);
        else if (operation == SANDBOX_READ && (flags & O_DIRECTORY))
                note_refusal(o, task, call, SANDBOX_SAW_LISTING, /* error= */ 0);
        else if (operation == SANDBOX_CHANGE_ENTRY || (flags & O_CREAT))
                note_creation(o, task, type);

        return true;
}

static void note_fork(SandboxObserver *o) {
        SandboxRefusal *refusal;

        for (size_t age = 0; age < OVERCOME_LOOKBACK && (refusal = sandbox_observer_refusal(o, age)); age++)
                if (refusal->kind == SANDBOX_CALL_FAILED && refusal->type->kind == SANDBOX_CALL_FORK)
                        refusal->overcome = true;
}

static void note_success(SandboxObserver *o, const SandboxTask *task, const SandboxCallName *call) {
        const SandboxCallType *type = call->type;

        switch (type->kind) {

        case SANDBOX_CALL_OTHER:
        case SANDBOX_CALL_MAP:
                if (streq(call->name, "umask"))
                        note_refusal(o, task, call, SANDBOX_SAW_LIMIT, /* error= */ 0);
                return;

        case SANDBOX_CALL_LIMIT:
                /* The C library asks for the size of the stack in every process. */
                if (task->call.args[type->path] != RLIMIT_STACK)
                        note_refusal(o, task, call, SANDBOX_SAW_LIMIT, /* error= */ 0);
                return;

        case SANDBOX_CALL_CLOSE:
                o->last_write.tid = 0;
                return;

        case SANDBOX_CALL_WRITE:
        case SANDBOX_CALL_WRITEV:
                return note_output(o, task, type);

        case SANDBOX_CALL_ADDRESS:
                if (streq(type->name, "sendto"))
                        return note_output(o, task, type);
                if (streq(type->name, "bind"))
                        note_creation(o, task, type);
                break;

        case SANDBOX_CALL_FORK:
                note_fork(o);
                break;

        default:
                if (sandbox_call_takes_path(type) && !note_use_of_path(o, task, call))
                        return;
        }

        o->now.progress++;
}

static bool is_worth_noting(const SandboxObserver *o, const SandboxCallType *type, int error) {
        if (IN_SET(error, EPERM, EACCES, EROFS, ENOSYS, EMFILE, ENOMEM, EFBIG, EXDEV, EAFNOSUPPORT) ||
            error == o->filter_error)
                return true;

        switch (type->kind) {

        case SANDBOX_CALL_FORK:
        case SANDBOX_CALL_MAP:
                return error == EAGAIN;

        case SANDBOX_CALL_WRITE:
        case SANDBOX_CALL_WRITEV:
                return error == ENOSPC;

        case SANDBOX_CALL_ADDRESS:
                return !IN_SET(error, EAGAIN, EINTR, EPIPE);

        default:
                /* An ID that a user namespace lacks is invalid there. */
                if (error == EINVAL)
                        return type->capability >= 0 && o->view.privileges.in_user_namespace;

                return sandbox_call_takes_path(type) &&
                        IN_SET(error, ENOENT, ENOTDIR, ELOOP, ENOEXEC, ENOSPC, EISDIR, ENXIO, EBUSY);
        }
}

static bool set_id_had_no_effect(const SandboxTask *task) {
        _cleanup_(sandbox_privileges_done) SandboxPrivileges c = {};
        struct stat st;

        return stat(procfs_file_alloca(task->tid, "exe"), &st) >= 0 && (st.st_mode & (S_ISUID|S_ISGID)) &&
                sandbox_privileges_read(&c, task->tid) >= 0 && c.no_new_privileges &&
                (((st.st_mode & S_ISUID) && st.st_uid != c.uid) || ((st.st_mode & S_ISGID) && st.st_gid != c.gid));
}

static int note_execution(SandboxObserver *o, SandboxTask *task) {
        if (!task->has_started)
                return 0;

        const SandboxCallName call = { .name = (char*) "execve", .type = sandbox_call_type("") };

        o->last_write.tid = 0;
        task->stepping = true;
        task->set_id = set_id_had_no_effect(task);
        o->now.progress++;

        if (task->set_id)
                note_refusal(o, task, &call, SANDBOX_RAN_SET_ID, /* error= */ 0);

        if (task->is_command) {
                o->pid = task->tid;

                if (free_and_strdup(&o->program, task->program) < 0)
                        return log_oom();
        }

        if (o->command_started)
                return 0;

        o->command_started = true;

        int r = sandbox_view_take(&o->view, task->tid);
        if (r == -ENOMEM)
                return log_oom();
        if (r < 0)
                log_debug_errno(r, "Failed to look at the command's mounts, ignoring: %m");

        return 0;
}

static void note_exit(SandboxObserver *o, const SandboxTask *task, const SandboxCallName *call) {
        SandboxRefusal *refusal;

        if (WIFSIGNALED(task->status) && WTERMSIG(task->status) == SIGSYS)
                note_refusal(o, task, call, SANDBOX_CALL_KILLED, /* error= */ 0);

        if (task->is_command)
                o->status = task->status;

        /* A thread's status says nothing. */
        if (streq(call->name, "exit"))
                return;

        for (size_t age = 0; (refusal = sandbox_observer_refusal(o, age)); age++) {
                if (refusal->tid != task->tid)
                        continue;

                refusal->status = task->status;
                refusal->ended = o->now;

                if (task->status == 0 && IN_SET(refusal->kind, SANDBOX_CALL_FAILED, SANDBOX_RAN_SET_ID) &&
                    refusal->error != EINPROGRESS)
                        refusal->overcome = true;
        }
}

static int allocate(SandboxObserver *o) {
        o->refusals = new(SandboxRefusal, SANDBOX_REFUSALS_MAX);
        o->early = new(SandboxRefusal, SANDBOX_EARLY_REFUSALS_MAX);
        o->words = new(SandboxWords, SANDBOX_WORDS_MAX);
        o->names = new0(SandboxCallName*, CALL_NUMBERS_MAX);
        if (!o->refusals || !o->early || !o->words || !o->names)
                return log_oom();

        o->n_names = CALL_NUMBERS_MAX;
        return 0;
}

int sandbox_observer_see(SandboxObserver *o, SandboxTask *task, SandboxTraceEvent event) {
        assert(o);
        assert(task);

        if (event == SANDBOX_TRACE_GATE) {
                /* The earlier commands have done their part. */
                forget_command(o);
                return o->refusals ? 0 : allocate(o);
        }

        if (event == SANDBOX_TRACE_EXECUTED)
                return note_execution(o, task);

        if (event == SANDBOX_TRACE_CALL_ENTERED || !task->stepping)
                return 0;

        const SandboxCallName *call = look_up_call(o, &task->call);
        if (!call)
                return log_oom();

        o->now.sequence++;

        /* The kernel's own codes say that a signal has interrupted the call. A connection is still pending. */
        int error = task->call.failed ? (int) -task->call.result : 0;
        if (error >= FIRST_KERNEL_ERRNO)
                error = streq(call->name, "connect") ? EINPROGRESS : EINTR;

        if (event == SANDBOX_TRACE_EXITING)
                note_exit(o, task, call);
        else if (!task->call.failed)
                note_success(o, task, call);
        else if (is_worth_noting(o, call->type, error))
                note_refusal(o, task, call, SANDBOX_CALL_FAILED, error);

        return 0;
}
