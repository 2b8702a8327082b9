/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "sandbox-restriction.h"

typedef enum SandboxEffect {
        SANDBOX_MAKES_READ_ONLY = 1 << 0,
        SANDBOX_HIDES           = 1 << 1,
        SANDBOX_REPLACES        = 1 << 2,
        SANDBOX_MAKES_WRITABLE  = 1 << 3,
        SANDBOX_MAKES_NO_EXEC   = 1 << 4,
        SANDBOX_MAKES_EXEC      = 1 << 5,
        SANDBOX_ANY_EFFECT      = (1 << 6) - 1,
} SandboxEffect;

/* What a line may do to a path and all below it. The sandbox itself tells what has been done; these only
 * say which line that goes back to. */
typedef struct SandboxMountRule {
        char *path;
        char *written;                         /* The path before symlinks were resolved */
        SandboxEffect effects;
        const SandboxLine *line;
        const SandboxRestriction *restriction; /* NULL for a managed directory */
} SandboxMountRule;

typedef struct SandboxMountRules {
        SandboxMountRule *items;
        size_t n;
} SandboxMountRules;

void sandbox_mount_rules_done(SandboxMountRules *rules);
int sandbox_mount_rules_collect(SandboxMountRules *rules, const SandboxUnit *u);

/* The most specific rule that has one of the effects on the path, or NULL. */
const SandboxMountRule* sandbox_mount_rule_find(
                const SandboxMountRules *rules,
                const char *path,
                SandboxEffect effects);
