/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "forward.h"
#include "sandbox-text.h"

typedef enum SandboxClass {
        SANDBOX_CARRY,          /* Shapes the process */
        SANDBOX_LIFECYCLE,      /* Says how the manager supervises the service */
        SANDBOX_COMMAND,        /* One of the service's own commands that we can run */
        SANDBOX_COMMAND_OPTION, /* Only means something along with those */
        SANDBOX_STREAM,         /* Sets up standard input, output or the terminal */
        SANDBOX_HARMFUL,        /* A second unit with it would act on the service's resources */
        SANDBOX_LOG_FILTER,     /* Would hide why the set-up failed */
        SANDBOX_UNIT,           /* Belongs in [Unit], but bears on the sandbox */
} SandboxClass;

typedef struct SandboxSetting {
        const char *key;
        SandboxClass class;
        SandboxSyntax syntax;
        unsigned absent_until; /* The newest release that is known to lack it */
        const char *alias_of;
} SandboxSetting;

/* Sorted by key. A key that is missing here is carried, so that a newer systemd needs no change. */
extern const SandboxSetting sandbox_settings[];
extern const size_t sandbox_n_settings;

const SandboxSetting* sandbox_setting_find(const char *key);

/* The current name of a setting that has an older spelling. */
const char* sandbox_setting_name(const char *key);
