/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <linux/magic.h>
#include <sched.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "alloc-util.h"
#include "dirent-util.h"
#include "fd-util.h"
#include "fileio.h"
#include "log.h"
#include "parse-util.h"
#include "path-util.h"
#include "process-util.h"
#include "sandbox-restriction.h"
#include "sandbox-survey.h"
#include "string-util.h"
#include "strv.h"
#include "uid-classification.h"
#include "user-util.h"

#define VERSION_WITH_CONCURRENCY_LIMITS 258U

void sandbox_survey_done(SandboxSurvey *survey) {
        assert(survey);

        sandbox_identity_done(&survey->identity);
        free(survey->root);
        free(survey->pid_file);
        sandbox_directories_done(&survey->directories);
        sandbox_program_done(&survey->program);
        sandbox_host_tools_done(&survey->host_tools);
        sandbox_join_done(&survey->join);
        sandbox_sockets_done(&survey->sockets);
        *survey = (SandboxSurvey) {};
}

static bool image_may_be_written(const char *path) {
        static const struct {
                off_t offset;
                char magic[5];
        } read_only_formats[] = {
                { 0,    "hsqs"             }, /* squashfs */
                { 1024, "\xe2\xe1\xf5\xe0" }, /* erofs */
        };

        _cleanup_close_ int fd = open(path + (path[0] == '-'), O_RDONLY|O_CLOEXEC|O_NONBLOCK|O_NOCTTY);
        if (fd < 0)
                return false;

        FOREACH_ELEMENT(format, read_only_formats) {
                char magic[4];

                if (pread(fd, magic, sizeof(magic), format->offset) == sizeof(magic) &&
                    memcmp(magic, format->magic, sizeof(magic)) == 0)
                        return false;
        }

        return true;
}

/* Takes "OPTIONS" or "PARTITION:OPTIONS:...". Every partition that is named must be read-only, root among
 * them. */
static bool options_say_read_only(char * const *fields) {
        size_t n = strv_length(fields);
        bool has_root = n == 1;

        for (size_t i = n > 1; i < n; i += 2) {
                _cleanup_strv_free_ char **options = strv_split(fields[i], ",");

                if (!strv_contains(options, "ro") || strv_contains(options, "rw"))
                        return false;

                has_root = has_root || streq(fields[i - 1], "root");
        }

        return has_root;
}

static int root_image_is_read_only(const SandboxUnit *u) {
        _cleanup_(sandbox_items_done) SandboxItems items = {};
        _cleanup_strv_free_ char **fields = NULL;

        if (sandbox_unit_last(u, "RootHash") || sandbox_unit_switch(u, "RootEphemeral"))
                return true;

        int r = sandbox_unit_items(u, "RootImageOptions", &items);

        FOREACH_ARRAY(i, items.items, items.n)
                if (r >= 0)
                        r = strv_extend_many(&fields, i->fields[1] ? i->fields[0] : "root",
                                             i->fields[1] ?: i->fields[0]);
        if (r < 0)
                return r;

        return fields && options_say_read_only(fields);
}

static int find_writable_image(const SandboxUnit *u, const SandboxLine **ret) {
        _cleanup_(sandbox_items_done) SandboxItems items = {};
        int r;

        r = root_image_is_read_only(u);
        if (r < 0)
                return r;
        if (r == 0)
                FOREACH_STRING(key, "RootImage", "RootMStack") {
                        const SandboxLine *l = sandbox_unit_last(u, key);

                        if (l) {
                                r = sandbox_line_items(u, l, &items);
                                if (r < 0)
                                        return r;
                        }
                }

        r = sandbox_unit_items(u, "MountImages", &items);
        if (r < 0)
                return r;

        *ret = NULL;

        FOREACH_ARRAY(i, items.items, items.n) {
                size_t n = strv_length(i->fields);

                if (i->unresolved || (image_may_be_written(i->fields[0]) &&
                                      !(n > 2 && options_say_read_only(i->fields + 2))))
                        *ret = i->line;
        }

        return 0;
}

static SandboxUserNamespaces probe_user_namespaces(const SandboxUnit *u) {
        if (u->specifiers.scope == RUNTIME_SCOPE_SYSTEM || geteuid() == 0)
                return SANDBOX_USER_NAMESPACES_NOT_NEEDED;

        bool needed = sandbox_unit_switch(u, "PrivateUsers");

        SANDBOX_FOREACH_RESTRICTION(i)
                needed = needed || (FLAGS_SET(i->flags, SANDBOX_RESTRICTION_NAMESPACE) &&
                                    sandbox_restriction_line(u, i));
        if (!needed)
                return SANDBOX_USER_NAMESPACES_NOT_NEEDED;

        /* Several sysctls and security modules have a say, so try what the manager does. */
        int r = pidref_safe_fork("(userns-probe)", FORK_WAIT, /* ret= */ NULL);
        if (r == 0)
                _exit(unshare(CLONE_NEWUSER) < 0 || unshare(CLONE_NEWNS) < 0 ? EXIT_FAILURE : EXIT_SUCCESS);

        return r < 0 ? SANDBOX_USER_NAMESPACES_UNAVAILABLE : SANDBOX_USER_NAMESPACES_AVAILABLE;
}

static bool directory_has_owner(const char *path, uid_t uid, gid_t gid) {
        _cleanup_closedir_ DIR *d = opendir(path);
        if (!d)
                return false;

        FOREACH_DIRENT_ALL(de, d, break) {
                struct stat st;

                if (fstatat(dirfd(d), de->d_name, &st, AT_SYMLINK_NOFOLLOW) >= 0 &&
                    (st.st_uid == uid || st.st_gid == gid))
                        return true;
        }

        return false;
}

static bool table_has_owner(const char *path, size_t uid_column, uid_t uid, gid_t gid) {
        _cleanup_fclose_ FILE *f = fopen(path, "re");

        for (;;) {
                _cleanup_strv_free_ char **columns = NULL;
                _cleanup_free_ char *line = NULL;
                unsigned u, g;

                if (!f || read_line(f, LONG_LINE_MAX, &line) <= 0)
                        return false;

                columns = strv_split(line, WHITESPACE);
                if (strv_length(columns) > uid_column + 1 &&
                    safe_atou(columns[uid_column], &u) >= 0 && safe_atou(columns[uid_column + 1], &g) >= 0 &&
                    (u == uid || g == gid))
                        return true;
        }
}

static SandboxIpcRisk assess_ipc(const SandboxService *s, const SandboxIdentity *identity) {
        uid_t uid = UID_INVALID;
        gid_t gid = GID_INVALID;

        /* The removal waits for the last unit of that user, so beside the service it is the service's. */
        if (!identity->dynamic || s->unit.specifiers.scope != RUNTIME_SCOPE_SYSTEM ||
            (s->running && sandbox_identity_equal(identity, &s->identity)))
                return SANDBOX_IPC_SAFE;

        if (sandbox_resolve_user(identity->user, &uid, /* ret_gid= */ NULL) < 0 || uid == 0 || uid_is_dynamic(uid))
                uid = UID_INVALID;
        if (sandbox_resolve_group(identity->group, &gid) < 0 || gid == 0 || uid_is_dynamic(gid))
                gid = GID_INVALID;
        if (!uid_is_valid(uid) && !uid_is_valid(gid))
                return SANDBOX_IPC_SAFE;

        if (directory_has_owner("/dev/shm", uid, gid) ||
            directory_has_owner("/dev/mqueue", uid, gid) ||
            table_has_owner("/proc/sysvipc/shm", /* uid_column= */ 7, uid, gid) ||
            table_has_owner("/proc/sysvipc/sem", /* uid_column= */ 4, uid, gid) ||
            table_has_owner("/proc/sysvipc/msg", /* uid_column= */ 7, uid, gid))
                return SANDBOX_IPC_WOULD_BE_LOST;

        return SANDBOX_IPC_AT_RISK;
}

static bool slice_limits_units(SandboxManager *m, const SandboxUnit *u) {
        _cleanup_free_ char *slice = NULL;
        uint32_t soft = UINT32_MAX, hard = UINT32_MAX;

        if (m->version < VERSION_WITH_CONCURRENCY_LIMITS)
                return false;

        if (sandbox_unit_last(u, "Slice"))
                (void) sandbox_unit_string(u, "Slice", &slice);
        else if (strchr(u->id, '@'))
                (void) sandbox_manager_get_one(m, u->id, SANDBOX_SERVICE_INTERFACE, "Slice", &slice);

        if (!isempty(slice))
                (void) sandbox_manager_get(m, slice, (const SandboxProperty[]) {
                                { "org.freedesktop.systemd1.Slice", "ConcurrencySoftMax", &soft },
                                { "org.freedesktop.systemd1.Slice", "ConcurrencyHardMax", &hard },
                                {},
                        });

        return MIN(soft, hard) != UINT32_MAX;
}

static int find_pid_file(SandboxSurvey *survey, const SandboxUnit *u) {
        _cleanup_free_ char *value = NULL;
        int r;

        r = sandbox_unit_string(u, "PIDFile", &value);
        if (r < 0)
                return r;

        /* The second is a specifier that only the manager can expand. */
        if (!value || strchr(value, '%'))
                return 0;

        /* As the manager reads it. */
        if (!path_is_absolute(value))
                survey->pid_file = path_join(survey->runtime_directory, value);
        else
                survey->pid_file = strdup(startswith(value, "/var/run/") ? value + STRLEN("/var") : value);

        return survey->pid_file ? 0 : -ENOMEM;
}

int sandbox_survey_take(
                SandboxSurvey *survey,
                SandboxManager *m,
                const SandboxService *s,
                const SandboxRequest *request) {

        int r;

        assert(survey);
        assert(s);
        assert(request);

        if (sandbox_identity_from_unit(&s->unit, &survey->identity) < 0 ||
            sandbox_unit_string(&s->unit, "RootDirectory", &survey->root) < 0 ||
            find_writable_image(&s->unit, &survey->writable_image) < 0)
                return log_oom();

        survey->runtime_directory = m->runtime_directory;
        survey->user_namespaces = probe_user_namespaces(&s->unit);
        survey->ipc = assess_ipc(s, &survey->identity);
        survey->slice_limits_units = slice_limits_units(m, &s->unit);

        if (request->commands == SANDBOX_RUN_OWN && find_pid_file(survey, &s->unit) < 0)
                return log_oom();

        r = sandbox_survey_directories(&survey->directories, m, s, &survey->identity);
        if (r < 0)
                return r;

        if (request->host_tools) {
                r = sandbox_survey_host_tools(&survey->host_tools, &s->unit);
                if (r < 0)
                        return r;
        }

        if (request->join) {
                r = sandbox_survey_join(&survey->join, s);
                if (r < 0)
                        return r;
        }

        if (request->sockets) {
                r = sandbox_survey_sockets(&survey->sockets, m, s);
                if (r < 0)
                        return r;
        }

        return sandbox_survey_program(&survey->program, &s->unit, survey->root, request);
}
