/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "sd-json.h"

#include "forward.h"
#include "pager.h"
#include "runtime-scope.h"
#include "time-util.h"

/* The options that only this verb has. Both front ends build their parser and help text from this list, as
 * X(id, short option, long option, kind of argument, name of argument, help). */
#define SANDBOX_OPTION_LIST(X)                                                                                            \
        X(FILE,           0,   "file",           REQUIRED, "PATH",         "Read the service from this file")             \
        X(NAME,           0,   "name",           REQUIRED, "NAME",         "Name of the service read from files")         \
        X(PROPERTY,       'p', "property",       REQUIRED, "KEY=VALUE",    "Add a line, as a last drop-in would")         \
        X(DROP,           0,   "drop",           REQUIRED, "KEY",          "Leave out every line of this setting")        \
        X(SETENV,         'E', "setenv",         REQUIRED, "NAME[=VALUE]", "Set an environment variable")                 \
        X(SHELL,          0,   "shell",          REQUIRED, "PATH",         "Use this shell")                              \
        X(PTY,            't', "pty",            NONE,     NULL,           "Always run on a pseudo terminal")             \
        X(PIPE,           'P', "pipe",           NONE,     NULL,           "Never run on a pseudo terminal")              \
        X(PRINT,          0,   "print",          NONE,     NULL,           "Show the plan and run nothing")               \
        X(NO_PREFLIGHT,   0,   "no-preflight",   NONE,     NULL,           "Do not explain a failed set-up")              \
        X(EXEC_START,     0,   "exec-start",     NONE,     NULL,           "Run the service's own commands")              \
        X(EXEC_START_PRE, 0,   "exec-start-pre", NONE,     NULL,           "Run the service's preparation first")         \
        X(FORCE,          0,   "force",          NONE,     NULL,           "Allow that beside the running service")       \
        X(SOCKETS,        0,   "sockets",        NONE,     NULL,           "Pass the service's listening sockets")        \
        X(JOIN,           0,   "join",           NONE,     NULL,           "Share the live /tmp/, network and IPC")       \
        X(HOST_TOOLS,     0,   "host-tools",     NONE,     NULL,           "Bring in the host's shell and programs")      \
        X(STRACE,         0,   "strace",         OPTIONAL, "ARGS",         "Attach strace from outside")                  \
        X(GDB,            0,   "gdb",            NONE,     NULL,           "Attach a debugger from outside")              \
        X(EXPLAIN,        0,   "explain",        REQUIRED, "PATH",         "Say what the service may do with a path")     \
        X(MOUNTS,         0,   "mounts",         NONE,     NULL,           "Show how mounts differ from the host's")      \
        X(WHY,            0,   "why",            NONE,     NULL,           "Run once and name the cause of failure")      \
        X(BISECT,         0,   "bisect",         NONE,     NULL,           "Prove cause and fix by loosened runs")        \
        X(SETTLE,         0,   "settle",         REQUIRED, "TIME",         "Time after which a daemon counts as up")

typedef enum SandboxOption {
#define SANDBOX_OPTION_ENUM(id, short_code, long_code, argument, metavar, help) SANDBOX_OPTION_##id,
        SANDBOX_OPTION_LIST(SANDBOX_OPTION_ENUM)
#undef SANDBOX_OPTION_ENUM
        _SANDBOX_OPTION_MAX,
        _SANDBOX_OPTION_INVALID = -EINVAL,
} SandboxOption;

typedef struct SandboxOptions {
        /* From the options that systemd-analyze has already. The front end sets these, and owns the strings. */
        RuntimeScope scope;
        bool quiet;
        sd_json_format_flags_t json_flags;
        PagerFlags pager_flags;
        const char *debugger;
        char * const *debugger_args;

        /* From sandbox_options_set() */
        uint32_t given; /* A bit for each SandboxOption */
        char **files;
        char *name;
        char **properties;
        char **drops;
        char **environment;
        char *shell;
        char **strace_args;
        char **explain_paths;
        usec_t settle_usec;

        /* From sandbox_options_set_unit() and sandbox_options_finish() */
        char *unit;
        char **command;
} SandboxOptions;

#define SANDBOX_OPTIONS_INIT                            \
        {                                               \
                .scope = RUNTIME_SCOPE_SYSTEM,          \
                .json_flags = SD_JSON_FORMAT_OFF,       \
                .settle_usec = 2 * USEC_PER_SEC,        \
        }

void sandbox_options_done(SandboxOptions *o);

static inline bool sandbox_options_has(const SandboxOptions *o, SandboxOption option) {
        return o->given & (UINT32_C(1) << option);
}

/* The long option, without dashes. */
const char* sandbox_option_to_string(SandboxOption option) _const_;

/* The functions below log their failures. */
int sandbox_options_set(SandboxOptions *o, SandboxOption option, const char *argument);

/* Offers the next word that is no option. Returns > 0 if it was taken as UNIT, so that options may follow,
 * and 0 if it is the first word of the command. */
int sandbox_options_set_unit(SandboxOptions *o, const char *word);

/* Takes the words that follow the options, and checks the options against each other. If "--" came before
 * UNIT, the first of the words is UNIT. */
int sandbox_options_finish(SandboxOptions *o, char * const *words);
