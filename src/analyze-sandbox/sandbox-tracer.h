/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "sd-event.h"

#include "sandbox-twin.h"

/* Follows a twin's processes from outside, so that nothing is needed inside and no filter is in the way. Each
 * command waits at the gate, a socket from which its set-up reads an empty credential, until we have it. */
typedef struct SandboxTracer SandboxTracer;

typedef struct SandboxCall {
        uint32_t arch;
        int number;
        uint64_t args[6];
        int64_t result;
        bool failed;
} SandboxCall;

typedef struct SandboxTask {
        pid_t tid;
        bool is_command;  /* The manager started it, and the others descend from it */
        bool is_main;     /* That is ExecStart= */
        bool has_started; /* It runs the service's code, no longer the manager's */
        bool stepping;    /* Set by the handler: stop at each system call. Children inherit it. */
        char program[256]; /* The path that was given to execve() */
        bool set_id;      /* Set by the handler, and inherited too */
        SandboxCall call; /* The last one it has entered */
        int status;       /* When exiting, as from waitpid() */
} SandboxTask;

typedef enum SandboxTraceEvent {
        SANDBOX_TRACE_GATE,
        SANDBOX_TRACE_CALL_ENTERED,
        SANDBOX_TRACE_CALL_RETURNED,
        SANDBOX_TRACE_EXECUTED,     /* The new program has not run an instruction yet */
        SANDBOX_TRACE_EXITING,      /* Its memory and its mounts are still there */
} SandboxTraceEvent;

typedef enum SandboxTraceAction {
        SANDBOX_TRACE_CONTINUE,
        SANDBOX_TRACE_HOLD,      /* Until it is killed */
        SANDBOX_TRACE_LEAVE,     /* At the gate: do not follow this command */
        SANDBOX_TRACE_HAND_OVER, /* Let go of it, stopped, for another tracer to attach */
} SandboxTraceAction;

/* Returns a SandboxTraceAction, or a negative errno that it has logged. */
typedef int (*SandboxTraceHandler)(SandboxTask *task, SandboxTraceEvent event, void *userdata);

/* Whether we may trace what the manager starts. Returns the reason if not. */
const char* sandbox_tracer_obstacle(void);

/* Logs its failures. */
int sandbox_tracer_new(
                SandboxTwin *twin,
                sd_event *event,
                SandboxTraceHandler handler,
                void *userdata,
                SandboxTracer **ret);

/* Kills what it still follows. */
SandboxTracer* sandbox_tracer_free(SandboxTracer *t);

/* A failure since, which has been logged. */
int sandbox_tracer_error(const SandboxTracer *t);

/* Returns how much of the task's memory could be read. */
size_t sandbox_task_read(const SandboxTask *task, uint64_t address, void *buffer, size_t size);
