/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "forward.h"
#include "sandbox-setting.h"
#include "sandbox-specifier.h"

#define SANDBOX_LINES_MAX 100000U

typedef enum SandboxOrigin {
        SANDBOX_FROM_FILE,
        SANDBOX_FROM_OPTION, /* --property= */
        SANDBOX_FROM_TRIAL,  /* A fix that --bisect tries */
} SandboxOrigin;

typedef struct SandboxLine {
        char *key;                     /* Empty if the line is no assignment */
        char *written;                 /* The value as it stands in the file */
        char *value;                   /* With the specifiers pinned to the service */
        const SandboxSetting *setting; /* NULL if we do not know the key */

        SandboxOrigin origin;
        const char *file;
        unsigned number;               /* Where it begins, if it is continued */

        bool dropped;                  /* By --drop= */
        char *ignored;                 /* Why the manager ignores it, as far as we know */
        char *complaint;               /* What the manager logged about it, if we have asked */
} SandboxLine;

/* The lines of a service that bear on its sandbox, in the order in which the manager reads them. */
typedef struct SandboxUnit {
        char *id;
        char **files;
        size_t n_files;
        SandboxSpecifiers specifiers;

        SandboxLine **lines;
        size_t n_lines;
        size_t n_bytes;
} SandboxUnit;

void sandbox_unit_done(SandboxUnit *u);

/* Returns the copy that its lines are to point to. */
const char* sandbox_unit_add_file(SandboxUnit *u, const char *path);

/* These log their failures. */
int sandbox_unit_add_line(
                SandboxUnit *u,
                SandboxOrigin origin,
                const char *file,
                unsigned number,
                const char *key,
                const char *written,
                SandboxLine **ret);
int sandbox_unit_add_assignment(SandboxUnit *u, SandboxOrigin origin, const char *assignment);

/* Takes back the trial lines that were added since the unit had so many lines. */
void sandbox_unit_remove_trials(SandboxUnit *u, size_t n_lines);

bool sandbox_line_is(const SandboxLine *l, const char *key);
bool sandbox_line_is_secret(const SandboxLine *l);

/* The value for display: printable, and without the data of a credential. */
char* sandbox_value_to_display(const char *key, const char *value);

/* "file:line  Key=value", printable. */
const char* sandbox_line_format(char buffer[static SANDBOX_SAFE_MAX], const SandboxLine *l);
#define SANDBOX_FORMAT_LINE(l) sandbox_line_format((char[SANDBOX_SAFE_MAX]) {}, (l))

/* The queries below see the lines that are in effect. */

/* The last line of a setting that holds one value, or NULL if there is none or it is a reset. */
const SandboxLine* sandbox_unit_last(const SandboxUnit *u, const char *key);
const SandboxLine* sandbox_unit_last_or_reset(const SandboxUnit *u, const char *key);

/* The line that turns on a setting that takes a boolean or one of a few words, or NULL if it is off. */
const SandboxLine* sandbox_unit_switch(const SandboxUnit *u, const char *key);

/* Iterates over the lines of a list setting that follow its last reset. */
const SandboxLine* sandbox_unit_next(const SandboxUnit *u, const char *key, size_t *iterator);
#define SANDBOX_FOREACH_LINE(l, u, key)                                                         \
        for (size_t l##_iterator = 0, l##_once = 1; l##_once; l##_once = 0)                     \
                for (const SandboxLine *l; (l = sandbox_unit_next(u, key, &l##_iterator)); )

/* The value of a setting that holds one, with all specifiers expanded. NULL if it is unset. */
int sandbox_unit_string(const SandboxUnit *u, const char *key, char **ret);

/* One element of a list setting, unquoted, split at colons if the setting is, and with specifiers expanded. */
typedef struct SandboxItem {
        const SandboxLine *line;
        char **fields;
        bool unresolved; /* It holds a specifier that only the manager can expand */
} SandboxItem;

typedef struct SandboxItems {
        SandboxItem *items;
        size_t n;
} SandboxItems;

void sandbox_items_done(SandboxItems *items);
int sandbox_line_items(const SandboxUnit *u, const SandboxLine *l, SandboxItems *items);
int sandbox_unit_items(const SandboxUnit *u, const char *key, SandboxItems *items);

/* The path in an item of ReadOnlyPaths=, BindPaths= and their like that is mounted on. */
const char* sandbox_item_target(const SandboxItem *item);

/* What Environment= gives a variable, or NULL. */
int sandbox_unit_variable(const SandboxUnit *u, const char *name, char **ret);
