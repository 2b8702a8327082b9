/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <grp.h>
#include <pwd.h>
#include <stdio.h>

#include "alloc-util.h"
#include "parse-util.h"
#include "sandbox-identity.h"
#include "siphash24.h"
#include "string-util.h"
#include "unit-name.h"
#include "user-util.h"

void sandbox_identity_done(SandboxIdentity *i) {
        assert(i);

        i->user = mfree(i->user);
        i->group = mfree(i->group);
}

int sandbox_dynamic_user_name(const char *unit, char **ret) {
        /* The manager's key. It cannot change, or services would lose their users. */
        static const uint8_t key[16] = {
                0x58, 0x1a, 0xaf, 0xe6, 0x28, 0x58, 0x4e, 0x96, 0xb4, 0x4e, 0xf5, 0x3b, 0x8c, 0x92, 0x07, 0xec,
        };
        _cleanup_free_ char *prefix = NULL;
        int r;

        assert(ret);

        r = unit_name_to_prefix(unit, &prefix);
        if (r < 0)
                return r;

        if (valid_user_group_name(prefix, /* flags= */ 0)) {
                *ret = TAKE_PTR(prefix);
                return 0;
        }

        return asprintf(ret, "_du%016" PRIx64, siphash24(prefix, strlen(prefix), key)) < 0 ? -ENOMEM : 0;
}

int sandbox_identity_from_unit(const SandboxUnit *u, SandboxIdentity *ret) {
        _cleanup_(sandbox_identity_done) SandboxIdentity i = { .dynamic = sandbox_unit_switch(u, "DynamicUser") };
        int r;

        assert(ret);

        r = sandbox_unit_string(u, "User", &i.user);
        if (r < 0)
                return r;

        r = sandbox_unit_string(u, "Group", &i.group);
        if (r < 0)
                return r;

        if (i.dynamic && !i.user) {
                r = sandbox_dynamic_user_name(u->id, &i.user);
                if (r < 0)
                        return r;
        }

        if (i.dynamic && !i.group) {
                r = strdup_to(&i.group, i.user);
                if (r < 0)
                        return r;
        }

        *ret = TAKE_STRUCT(i);
        return 0;
}

bool sandbox_identity_equal(const SandboxIdentity *a, const SandboxIdentity *b) {
        assert(a);
        assert(b);

        return a->dynamic == b->dynamic &&
                streq(strempty(a->user), strempty(b->user)) &&
                streq(strempty(a->group), strempty(b->group));
}

int sandbox_resolve_user(const char *name, uid_t *ret_uid, gid_t *ret_gid) {
        unsigned number;

        const struct passwd *pw = safe_atou(name, &number) >= 0 ? getpwuid(number) : getpwnam(name);
        if (!pw)
                return -ESRCH;

        if (ret_uid)
                *ret_uid = pw->pw_uid;
        if (ret_gid)
                *ret_gid = pw->pw_gid;
        return 0;
}

int sandbox_resolve_group(const char *name, gid_t *ret_gid) {
        unsigned number;

        const struct group *gr = safe_atou(name, &number) >= 0 ? getgrgid(number) : getgrnam(name);
        if (!gr)
                return -ESRCH;

        if (ret_gid)
                *ret_gid = gr->gr_gid;
        return 0;
}
