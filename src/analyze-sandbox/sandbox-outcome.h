/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "sandbox-journal.h"
#include "sandbox-twin.h"

typedef enum SandboxEnd {
        SANDBOX_SUCCEEDED,
        SANDBOX_COMMAND_FAILED,
        SANDBOX_SETUP_FAILED,
        SANDBOX_SKIPPED,   /* By ExecCondition= */
        SANDBOX_DISPLACED, /* By the service, which is starting */
        SANDBOX_STOPPED,   /* By us */
        SANDBOX_VANISHED,  /* A daemon has forked without an error, and is gone */
} SandboxEnd;

typedef struct SandboxOutcome {
        SandboxEnd end;
        int exit_status;          /* Ours */
        int signal;               /* That killed the command, or 0 */
        char *result;             /* The manager's word for it */
        char *program;            /* The one of the service's own that failed, or NULL */
        SandboxMessages messages; /* For a failed set-up */
} SandboxOutcome;

void sandbox_outcome_done(SandboxOutcome *o);

/* Reads how a twin has ended. A set-up failure looks like a command that exits with the same status; a caller
 * that does not care which it was sets classify=false. Logs its failures. */
int sandbox_outcome_read(SandboxOutcome *o, SandboxTwin *t, bool classify);

/* As in "226/NAMESPACE", "signal SIGSYS" or "status 1". */
char* sandbox_outcome_to_string(const SandboxOutcome *o);

/* Tells the user of SANDBOX_DISPLACED, and returns a negative errno. */
int sandbox_log_displaced(const SandboxService *s);
