/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "sandbox-unit.h"

/* Who a service runs as, by name. */
typedef struct SandboxIdentity {
        char *user;  /* NULL for the manager's own */
        char *group; /* NULL for the user's */
        bool dynamic;
} SandboxIdentity;

void sandbox_identity_done(SandboxIdentity *i);
int sandbox_identity_from_unit(const SandboxUnit *u, SandboxIdentity *ret);
bool sandbox_identity_equal(const SandboxIdentity *a, const SandboxIdentity *b);

/* The name that DynamicUser= gives the user of a unit without User=. */
int sandbox_dynamic_user_name(const char *unit, char **ret);

/* Look up a name or number in the user database. They return -ESRCH if there is no such entry. */
int sandbox_resolve_user(const char *name, uid_t *ret_uid, gid_t *ret_gid);
int sandbox_resolve_group(const char *name, gid_t *ret_gid);
