/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <glob.h>
#include <unistd.h>

#include "fd-util.h"
#include "sandbox-blame.h"
#include "string-util.h"

void sandbox_scene_done(SandboxScene *s) {
        assert(s);

        if (s->unit)
                safe_close(s->host_fd);

        sandbox_mount_rules_done(&s->rules);
        *s = (SandboxScene) {};
}

int sandbox_scene_init(SandboxScene *s, const SandboxUnit *u, const SandboxView *view) {
        assert(s);

        *s = (SandboxScene) { .unit = u, .view = view, .host_fd = open("/", O_PATH|O_DIRECTORY|O_CLOEXEC) };

        return s->host_fd < 0 ? -errno : sandbox_mount_rules_collect(&s->rules, u);
}

bool sandbox_is_missing(const char *pattern) {
        glob_t matches;

        if (!strpbrk(pattern, "*?["))
                return access(pattern, F_OK) < 0 && IN_SET(errno, ENOENT, ENOTDIR);

        int r = glob(pattern, GLOB_NOSORT, /* errfunc= */ NULL, &matches);
        globfree(&matches);
        return r == GLOB_NOMATCH;
}

void sandbox_blame_missing(SandboxFinding *f, const SandboxLine *l, const char *path) {
        sandbox_finding_blame(f, l);
        sandbox_finding_say(f, "%s, which %s= names, does not exist.", path, l->key);
        if (strstr(path, ",/"))
                sandbox_finding_advise(f, "Paths in a list are separated by spaces, not by commas.");
        else
                sandbox_finding_advise(f, "Create %s, or correct the path.", path);
}

bool sandbox_advise_place(const char *directory, SandboxFinding *f) {
        static const char* const shared[][2] = {
                { "/run",       "RuntimeDirectory" },
                { "/var/cache", "CacheDirectory"   },
                { "/var/lib",   "StateDirectory"   },
                { "/var/log",   "LogsDirectory"    },
        };

        if (streq(directory, "/")) {
                sandbox_finding_advise(f, "A relative path, and that of a missing home, begins at /. Give the program "
                                          "a place with StateDirectory=, and point WorkingDirectory= or $HOME there.");
                return true;
        }

        FOREACH_ELEMENT(row, shared)
                if (streq(directory, (*row)[0])) {
                        sandbox_finding_advise(f, "It is best to give the program a directory of its own in %s, with %s=.",
                                               directory, (*row)[1]);
                        return true;
                }

        return false;
}
