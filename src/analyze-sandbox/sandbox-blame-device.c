/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/sysmacros.h>

#include "alloc-util.h"
#include "fd-util.h"
#include "fileio.h"
#include "path-util.h"
#include "sandbox-blame.h"
#include "string-util.h"
#include "strv.h"

static bool class_has_device(const char *class, const struct stat *st) {
        _cleanup_fclose_ FILE *f = fopen("/proc/devices", "re");
        bool in_section = false;

        const char *pattern = startswith(class, S_ISCHR(st->st_mode) ? "char-" : "block-");

        while (pattern && f) {
                _cleanup_free_ char *line = NULL;
                char *name;

                if (read_line(f, LONG_LINE_MAX, &line) <= 0)
                        break;

                if (endswith(line, ":"))
                        in_section = !!startswith(line, "Character") == S_ISCHR(st->st_mode);
                else if (in_section && strtoul(line, &name, 10) == major(st->st_rdev) &&
                         fnmatch(pattern, strstrip(name), 0) == 0)
                        return true;
        }

        return false;
}

static bool names_device(const char *name, const struct stat *device) {
        struct stat st;

        if (!path_is_absolute(name))
                return class_has_device(name, device);

        return stat(name, &st) >= 0 && (st.st_mode & S_IFMT) == (device->st_mode & S_IFMT) &&
                st.st_rdev == device->st_rdev;
}

static int device_is_allowed(const SandboxUnit *u, const struct stat *st, bool write) {
        const SandboxLine *policy = sandbox_unit_switch(u, "DevicePolicy");

        if (!policy || !streq(policy->value, "strict"))
                FOREACH_STRING(name, "/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom",
                               "/dev/tty", "/dev/ptmx", "char-pts")
                        if (names_device(name, st))
                                return true;

        SANDBOX_FOREACH_LINE(l, u, "DeviceAllow") {
                _cleanup_(sandbox_items_done) SandboxItems items = {};

                int r = sandbox_line_items(u, l, &items);
                if (r < 0)
                        return r;

                if (items.n > 0 && names_device(items.items[0].fields[0], st) &&
                    (items.n == 1 || strchr(items.items[1].fields[0], write ? 'w' : 'r')))
                        return true;
        }

        return false;
}

int sandbox_blame_device(const SandboxScene *s, const char *path, SandboxOperation operation, SandboxFinding *f) {
        bool write = operation != SANDBOX_READ;
        struct stat st;

        if (stat(path, &st) < 0 || !(S_ISCHR(st.st_mode) || S_ISBLK(st.st_mode)) ||
            s->unit->specifiers.scope != RUNTIME_SCOPE_SYSTEM)
                return 0;

        /* Each of these closes the policy, and the first that is there is the one to say so. */
        const SandboxLine *l = sandbox_restricted_by(s->unit, "DevicePolicy") ?:
                sandbox_restricted_by(s->unit, "PrivateDevices") ?:
                sandbox_restricted_by(s->unit, "DeviceAllow");

        int r = l ? device_is_allowed(s->unit, &st, write) : true;
        if (r != 0)
                return MIN(r, 0);

        sandbox_finding_blame(f, l);
        sandbox_finding_say(f, "The device policy of %s= does not let it %s %s.", l->key,
                            write ? "write to" : "read", path);
        sandbox_finding_fix_word(f, "DeviceAllow", /* prefix= */ NULL, path, write ? " rw" : " r");
        return sandbox_finding_result(f);
}
