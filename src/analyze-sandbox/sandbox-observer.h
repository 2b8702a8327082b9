/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "sandbox-call.h"
#include "sandbox-tracer.h"
#include "sandbox-view.h"
#include "socket-util.h"

#define SANDBOX_REFUSALS_MAX 1024U
#define SANDBOX_EARLY_REFUSALS_MAX 16U
#define SANDBOX_WORDS_MAX 64U

typedef enum SandboxRefusalKind {
        SANDBOX_CALL_FAILED,
        SANDBOX_CALL_KILLED,  /* By a system call filter */

        /* These succeeded, but the sandbox may have changed what came of them. */
        SANDBOX_SAW_OWNER,
        SANDBOX_SAW_LISTING,
        SANDBOX_SAW_OWN_FILE, /* It looked at a file that it had created */
        SANDBOX_SAW_LIMIT,    /* Or its umask */
        SANDBOX_RAN_SET_ID,   /* It executed a file with a set-ID bit, to no effect */
} SandboxRefusalKind;

/* When something happened. Progress counts the successful calls that get a program somewhere. */
typedef struct SandboxMoment {
        uint64_t sequence, progress;
} SandboxMoment;

typedef struct SandboxRefusal {
        SandboxRefusalKind kind;
        SandboxMoment when;
        pid_t tid;
        char *program;
        bool set_id;          /* The program has a set-ID bit that had no effect */
        bool own_file;        /* The path is what the command has last created */
        bool is_worker;       /* A child that runs the same program as the command */

        const char *name;
        const SandboxCallType *type;
        SandboxCall call;
        int error;

        SandboxOperation operation;
        char *path, *second_path;
        char *given_path;     /* As the program passed it */
        union sockaddr_union address;
        size_t address_size;
        uint64_t limit;       /* That it asked for */

        SandboxPrivileges privileges;
        bool has_privileges;
        bool overcome;        /* The same thing worked later, or the process ended well */
        int status;           /* Of its process, once that has ended; otherwise negative */
        SandboxMoment ended;
} SandboxRefusal;

typedef enum SandboxDestination {
        SANDBOX_TO_NOBODY, /* /dev/null, or a pipe to another of its processes */
        SANDBOX_TO_FILE,   /* These two may be secrets, so they are never shown */
        SANDBOX_TO_SOCKET,
        SANDBOX_TO_LOG,
        SANDBOX_TO_OUTPUT,
        SANDBOX_TO_ERROR,
} SandboxDestination;

/* A line that the command wrote. */
typedef struct SandboxWords {
        SandboxMoment when;
        pid_t tid;
        SandboxDestination destination;
        bool is_complete;
        char text[512];
} SandboxWords;

typedef struct SandboxCallName {
        uint32_t arch;
        int number;
        char *name;
        const SandboxCallType *type;
} SandboxCallName;

/* Keeps the latest of what a command was refused and of what it said. It judges nothing. */
typedef struct SandboxObserver {
        SandboxView view;
        SandboxMoment now;
        bool command_started;

        SandboxRefusal *refusals; /* Rings, indexed by the count modulo their size */
        size_t n_refusals;
        SandboxWords *words;
        size_t n_words;
        SandboxRefusal *early;    /* Outright refusals that mere probes have pushed out of the first */
        size_t n_early;
        unsigned n_unshown;       /* Lines to SANDBOX_TO_FILE since the last refusal */

        struct {
                pid_t tid;        /* 0 once a descriptor has been closed */
                int fd;
                SandboxDestination destination;
        } last_write;

        SandboxCallName **names;
        size_t n_names;
        char *last_created;
        char *pid_file;           /* The last one created that is named like one */
        char *program;            /* Of the command itself */
        pid_t pid;
        int status;               /* Of the same, once it has ended */

        /* Set by the caller */
        ino_t output, error;      /* The pipes that are its standard streams */
        int filter_error;         /* An error that is worth noting, whatever it is */
} SandboxObserver;

void sandbox_observer_done(SandboxObserver *o);

/* Logs its failures. */
int sandbox_observer_see(SandboxObserver *o, SandboxTask *task, SandboxTraceEvent event);

/* What the C library and common runtimes look at in every process, and can do without. */
bool sandbox_path_is_routine(const char *path);

/* From the newest, at age 0, to the oldest, after which they return NULL. */
SandboxRefusal* sandbox_observer_refusal(const SandboxObserver *o, size_t age);
SandboxWords* sandbox_observer_words(const SandboxObserver *o, size_t age);
