/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "sandbox-blame.h"
#include "sandbox-options.h"

/* The answers of --explain= and --mounts. The first two gather them, while the twin is there, as JSON and as
 * text alike. All log their failures. */
typedef struct SandboxAnswer {
        sd_json_variant *json;
        char *text;
        char **cells; /* Of the table of mounts */
} SandboxAnswer;

void sandbox_answer_done(SandboxAnswer *a);

int sandbox_explain_paths(const SandboxScene *s, char * const *paths, SandboxAnswer *a);
int sandbox_explain_mounts(const SandboxScene *s, SandboxView *view, const char *twin, SandboxAnswer *a);

int sandbox_answer_print(const SandboxAnswer *a, const SandboxOptions *o);
