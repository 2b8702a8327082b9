/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "sandbox-record.h"
#include "sandbox-request.h"
#include "sandbox-service.h"

typedef struct SandboxSurvey SandboxSurvey;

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
                const SandboxSurvey *survey,
                const char *runtime_directory);

/* The drop-in. With loadable=false it has no ExecStart=, and so can never run. */
int sandbox_plan_render(const SandboxPlan *p, bool loadable, char **ret);

const char* sandbox_entry_value(const SandboxEntry *e);
bool sandbox_entry_is_written(const SandboxEntry *e);

/* For the steps that make up the plan. */
void sandbox_plan_add(
                SandboxPlan *p,
                SandboxPlace place,
                const char *reason,
                const char *key,
                const char *format,
                ...) _printf_(5, 6);
void sandbox_plan_add_bind(
                SandboxPlan *p,
                const char *reason,
                const char *key,
                const char *source,
                const char *destination);
void sandbox_plan_add_variable(SandboxPlan *p, const char *reason, const char *name, const char *value);
void sandbox_plan_set_fate(SandboxPlan *p, const char *key, SandboxFate fate, const char *reason);
void sandbox_plan_claim(SandboxPlan *p, SandboxClaimKind kind, const char *root, const char *what);
void sandbox_plan_add_file(SandboxPlan *p, const char *name, const char *content);
void sandbox_plan_note(SandboxPlan *p, const char *format, ...) _printf_(2, 3);

/* Remembers a failure. Returns whether there was none. */
bool sandbox_plan_check(SandboxPlan *p, int r);
