/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "sandbox-manager.h"

typedef struct SandboxMessage {
        char *text;           /* Without the twin's name in front */
        unsigned priority;
        unsigned config_line; /* Of the drop-in, or 0 */
        bool spawn_failed;    /* It says that a command's set-up failed */
} SandboxMessage;

typedef struct SandboxMessages {
        SandboxMessage *items;
        size_t n;
} SandboxMessages;

void sandbox_messages_done(SandboxMessages *messages);
int sandbox_messages_add(
                SandboxMessages *messages,
                const char *text,
                unsigned priority,
                unsigned config_line,
                bool spawn_failed);

/* Reads what was logged about a twin that has failed or was refused, up to the manager's last word on it.
 * Returns -ENODATA if that cannot be read, or does not arrive in time. */
int sandbox_journal_read(
                const SandboxManager *m,
                const char *twin,
                sd_id128_t invocation,
                SandboxMessages *messages);
