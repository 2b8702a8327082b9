/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "sandbox-access.h"
#include "sandbox-finding.h"
#include "sandbox-mount-rule.h"
#include "sandbox-observer.h"
#include "sandbox-view.h"

/* A sandbox beside the host, and the lines that made it. */
typedef struct SandboxScene {
        const SandboxUnit *unit;
        const SandboxView *view;
        int host_fd;
        SandboxMountRules rules;
} SandboxScene;

void sandbox_scene_done(SandboxScene *s);
int sandbox_scene_init(SandboxScene *s, const SandboxUnit *u, const SandboxView *view);

static inline const SandboxPrivileges* sandbox_refusal_privileges(
                const SandboxScene *s,
                const SandboxRefusal *refusal) {

        return refusal->has_privileges ? &refusal->privileges : &s->view->privileges;
}

/* These return > 0 if they have found an obstacle, whether it is the unit's doing or not. */
int sandbox_blame_path(
                const SandboxScene *s,
                const SandboxPrivileges *c,
                const char *path,
                SandboxOperation operation,
                SandboxFinding *f);
int sandbox_blame_hidden(
                const SandboxScene *s,
                const SandboxAccess *inside,
                const SandboxAccess *host,
                SandboxOperation operation,
                SandboxFinding *f);
int sandbox_blame_mount_flag(const SandboxScene *s, const SandboxAccess *inside, SandboxFinding *f);
int sandbox_blame_device(const SandboxScene *s, const char *path, SandboxOperation operation, SandboxFinding *f);
int sandbox_blame_crossing(const SandboxScene *s, const char *from, const char *to, SandboxFinding *f);
int sandbox_blame_full(const SandboxScene *s, const char *path, SandboxFinding *f);
int sandbox_blame_unmapped(const SandboxScene *s, const char *path, SandboxFinding *f);
int sandbox_blame_replaced(const SandboxScene *s, const char *path, SandboxFinding *f);
int sandbox_blame_refusal(const SandboxScene *s, const SandboxRefusal *refusal, SandboxFinding *f);
int sandbox_blame_network(const SandboxScene *s, const SandboxRefusal *refusal, SandboxFinding *f);

/* These return whether a line explains the refusal: SystemCallFilter=, a setting such as RestrictRealtime=
 * that installs a filter of its own, or a resource limit. */
bool sandbox_blame_filter(const SandboxRefusal *refusal, SandboxFinding *f);
bool sandbox_blame_implied_filter(const SandboxRefusal *refusal, SandboxFinding *f);
bool sandbox_blame_limits(const SandboxRefusal *refusal, SandboxFinding *f);

/* For a call that has shown the program a limit or its umask. */
void sandbox_blame_seen_limit(const SandboxRefusal *refusal, SandboxFinding *f);

/* What keeps the service from starting and no run can show: its streams, which no twin has, and commands that
 * the manager will not load. Returns > 0 if a line is to blame. Logs its failures. */
int sandbox_blame_lifecycle(SandboxManager *m, const SandboxService *s, SandboxFinding *f);

/* Whether nothing on the host matches a path or glob, and the finding for a line that names it. */
bool sandbox_is_missing(const char *pattern);
void sandbox_blame_missing(SandboxFinding *f, const SandboxLine *l, const char *path);

/* For a write to a directory that is no service's own. Returns whether it is one. */
bool sandbox_advise_place(const char *directory, SandboxFinding *f);

/* Blames a limit and proposes a higher one. Returns whether it is in force. */
bool sandbox_blame_limit(const char *key, SandboxFinding *f);

/* Why a process lacks a capability, or why having it is no use. */
void sandbox_blame_capability(const SandboxPrivileges *c, int capability, SandboxFinding *f);

/* In capitals, as unit files have it. */
const char* sandbox_format_capability(char buffer[static 32], int capability);
#define SANDBOX_FORMAT_CAPABILITY(capability) sandbox_format_capability((char[32]) {}, (capability))

/* The socket address of a call, or NULL if it has none that we can show. */
char* sandbox_address_to_string(const SandboxRefusal *refusal);

/* As in "/usr/bin/foo was refused socket(AF_NETLINK): Address family not supported". */
void sandbox_describe_refusal(const SandboxRefusal *refusal, SandboxFinding *f);
