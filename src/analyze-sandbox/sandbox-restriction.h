/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "sandbox-unit.h"

/* From this release on, a user manager makes the user namespace that a setting needs. */
#define SANDBOX_VERSION_IMPLYING_PRIVATE_USERS 254U

/* From this one on, the system manager installs filters without setting NoNewPrivileges= for them. */
#define SANDBOX_VERSION_FILTERING_AS_ROOT 255U

typedef enum SandboxRestrictionFlags {
        SANDBOX_RESTRICTION_SWITCH       = 1 << 0, /* Takes a boolean or one of a few words */
        SANDBOX_RESTRICTION_LIST         = 1 << 1, /* An empty value resets it */
        SANDBOX_RESTRICTION_NAMESPACE    = 1 << 2, /* A user manager needs a user namespace for it */
        SANDBOX_RESTRICTION_SECCOMP      = 1 << 3, /* Implies NoNewPrivileges= without CAP_SYS_ADMIN */
        SANDBOX_RESTRICTION_DYNAMIC_USER = 1 << 4, /* DynamicUser= implies it */
} SandboxRestrictionFlags;

/* What a setting refuses. Lists are separated by spaces, and "*" stands for the paths in its value. */
typedef struct SandboxRestriction {
        const char *key;
        const char *word;       /* The row is only for this value; "yes" for any spelling of it */
        const char *lifted;     /* The value that refuses nothing; NULL if --bisect must not lift it */
        SandboxRestrictionFlags flags;

        const char *read_only;
        const char *hidden;     /* Paths that nobody may enter */
        const char *replaced;   /* Paths that show something else than on the host */
        const char *writable;
        const char *no_exec;
        const char *exec;

        const char *calls;      /* System calls and groups of them */
        uint64_t capabilities;  /* Taken out of the bounding set */
} SandboxRestriction;

extern const SandboxRestriction sandbox_restrictions[];
extern const size_t sandbox_n_restrictions;

#define SANDBOX_FOREACH_RESTRICTION(i) FOREACH_ARRAY(i, sandbox_restrictions, sandbox_n_restrictions)

/* The last line that puts a restriction in force, or NULL. Where it is implied, that line has another key. */
const SandboxLine* sandbox_restriction_line(const SandboxUnit *u, const SandboxRestriction *restriction);

bool sandbox_restriction_exists(const char *key);

/* The first row for the key that is in force, or NULL. */
const SandboxRestriction* sandbox_restriction_find(const SandboxUnit *u, const char *key);

/* The same, but only the line. */
const SandboxLine* sandbox_restricted_by(const SandboxUnit *u, const char *key);
