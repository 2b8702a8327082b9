/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "sandbox-survey.h"

/* Below the manager's runtime directory. It exists only while a twin does, and only its owner may enter. */
#define SANDBOX_RECORDS "systemd/sandbox-shell"
#define SANDBOX_GATE "sandbox-shell.gate"

/* With a dash in the name, drop-ins for that prefix would apply. */
#define SANDBOX_TWIN_PREFIX "sandbox_"
#define SANDBOX_TWIN_NAME_MAX sizeof(SANDBOX_TWIN_PREFIX "0123456789abcdef.service")

/* Something that a twin needs outside its record. Twins share it, and the last one undoes it, unless the
 * service has started and uses it now. */
typedef enum SandboxClaimKind {
        SANDBOX_CLAIM_MOUNT_POINT,   /* Empty directories, down to a path below a root */
        SANDBOX_CLAIM_SERVICE_PATH,  /* The same, at a path that the service uses once it starts */
        SANDBOX_CLAIM_NEW_TARGET,    /* A file or directory that the manager creates to mount on */
        SANDBOX_CLAIM_NEW_DIRECTORY, /* A directory of the service, or its symlink, while it is empty */
        SANDBOX_CLAIM_SCRATCH,       /* A directory that only this twin uses */
        SANDBOX_CLAIM_DIRECTORY,     /* A directory that the manager creates and is told to keep */
        SANDBOX_CLAIM_SOCKET,        /* A listening socket unit */
        SANDBOX_CLAIM_STAND_IN,      /* The right to run in place of a service; this one is not shared */
        SANDBOX_CLAIM_PID_FILE,      /* One that the daemon creates, and the manager would remove */
} SandboxClaimKind;

typedef struct SandboxClaim {
        SandboxClaimKind kind;
        char *root;
        char *what;
} SandboxClaim;

typedef enum SandboxFate {
        SANDBOX_CARRIED,
        SANDBOX_REWRITTEN, /* Left out, and lines that we add do its work */
        SANDBOX_ADDED,
        SANDBOX_LEFT_OUT,
        SANDBOX_IGNORED,   /* By the manager, for the service too */
        _SANDBOX_FATE_MAX,
} SandboxFate;

/* The parts of the drop-in, in order. */
typedef enum SandboxPlace {
        SANDBOX_IN_UNIT,
        SANDBOX_IN_DEFAULTS,
        SANDBOX_IN_SERVICE,
        SANDBOX_IN_SUPERVISION, /* What every twin has, and the summary does not list */
        SANDBOX_IN_PREPARATION,
        SANDBOX_IN_COMMAND,
        _SANDBOX_PLACE_MAX,
} SandboxPlace;

typedef struct SandboxEntry {
        SandboxLine *line; /* NULL if it is added */
        const char *key;
        char *value;       /* NULL for that of the line */
        SandboxFate fate;
        SandboxPlace place;
        const char *reason;
        unsigned number;   /* Its line in the drop-in, or 0 */
} SandboxEntry;

/* Everything about one twin. It is made from facts alone, and making it touches nothing. */
typedef struct SandboxPlan {
        const SandboxService *service;
        const SandboxRequest *request;
        const SandboxSurvey *survey;
        char twin[SANDBOX_TWIN_NAME_MAX];
        char *record;       /* The directory that will hold our files */

        SandboxEntry *entries;
        size_t n_entries;

        SandboxClaim *claims;
        size_t n_claims;
        char **files;       /* Names and contents of files to put in the record */
        char **notes;       /* What the user should know, printable */

        const char *type;   /* Of the twin */
        bool stands_in;     /* It must not run beside the service, and gives way to it */

        int error;          /* Of the first step that failed, so that the steps need not check each line */
} SandboxPlan;

void sandbox_plan_done(SandboxPlan *p);

/* Logs its failures. */
int sandbox_plan_make(
                SandboxPlan *p,
                const SandboxService *service,
                const SandboxRequest *request,
                const SandboxSurvey *survey);

/* The drop-in. With loadable=false it has no ExecStart=, and so can never run. */
int sandbox_plan_render(const SandboxPlan *p, bool loadable, char **ret);

const char* sandbox_entry_value(const SandboxEntry *e);
bool sandbox_entry_is_written(const SandboxEntry *e);
