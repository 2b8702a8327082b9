/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include <time.h>

#include "sd-json.h"

#include "sandbox-restriction.h"

/* One cause of a failure. Without culprits, it lies outside the unit. */
typedef struct SandboxFinding {
        const SandboxUnit *unit;
        const SandboxLine **culprits; /* As written, so never a line of a trial */
        size_t n_culprits;
        char **evidence;              /* Printable */
        char **fix;                   /* Lines for a drop-in */
        char *advice;                 /* Printable, a line for each piece */
        bool explained;               /* The cause is known, be it the unit or not */
        bool insufficient;            /* Something outside the unit stands in the way too */
        char *unwritten;              /* A file that it could not create or change */
        struct timespec modified;     /* When its inode was last changed; zero if it is missing */
        bool out_of_memory;           /* So that not every sentence needs checking */
} SandboxFinding;

void sandbox_finding_done(SandboxFinding *f);

/* Returns whether it says anything, or -ENOMEM. */
int sandbox_finding_result(const SandboxFinding *f);

/* A fix without a culprit widens one that has been tried. */
static inline bool sandbox_finding_blames_unit(const SandboxFinding *f) {
        return f->n_culprits > 0 || f->fix;
}

void sandbox_finding_blame(SandboxFinding *f, const SandboxLine *l);
void sandbox_finding_say(SandboxFinding *f, const char *format, ...) _printf_(2, 3);
void sandbox_finding_advise(SandboxFinding *f, const char *format, ...) _printf_(2, 3);
void sandbox_finding_fix(SandboxFinding *f, const char *format, ...) _printf_(2, 3);

/* The last line of the fix, which tells it from others, or NULL. */
const char* sandbox_finding_last_fix(const SandboxFinding *f);

/* Remembers a file that could not be written, and tells whether it has been written or removed since. */
int sandbox_finding_set_unwritten(SandboxFinding *f, const char *path);
bool sandbox_finding_was_written(const SandboxFinding *f);

/* Adds "Key=word" to the fix, with the word escaped as the setting needs. */
void sandbox_finding_fix_word(
                SandboxFinding *f,
                const char *key,
                const char *prefix,
                const char *word,
                const char *suffix);

/* Restates a list setting with a prefix before the chosen items, or without them if that is NULL. */
void sandbox_finding_fix_list(SandboxFinding *f, const char *key, char * const *chosen, const char *prefix);

/* Restates the bind mounts, with the one at this path writable. */
void sandbox_finding_fix_binds(SandboxFinding *f, const char *writable);

/* Blames the line behind a restriction, and says so if that only implies it. */
void sandbox_finding_blame_restriction(
                SandboxFinding *f,
                const SandboxRestriction *restriction,
                const SandboxLine *l);

/* The same, with the fix that lifts it altogether. Returns whether the key is in force. */
bool sandbox_finding_lift(SandboxFinding *f, const char *key);

/* Blames what puts the service into a user namespace. */
void sandbox_finding_lift_user_namespace(SandboxFinding *f);

/* Joins the lines of the fix that add to the same list. */
void sandbox_finding_tidy(SandboxFinding *f);

/* Appends the other finding. Its fix replaces the lines that it makes pointless. */
void sandbox_finding_merge(SandboxFinding *f, const SandboxFinding *other);

/* The culprits as a JSON array, and the fix as the text of a drop-in or NULL. */
int sandbox_finding_to_json(const SandboxFinding *f, sd_json_variant **ret_culprits, char **ret_fix);
