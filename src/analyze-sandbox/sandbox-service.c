/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "alloc-util.h"
#include "log.h"
#include "path-util.h"
#include "sandbox-lookup.h"
#include "sandbox-service.h"
#include "sandbox-unit-file.h"
#include "string-util.h"
#include "strv.h"
#include "time-util.h"
#include "unit-name.h"
#include "user-util.h"

/* The manager has the last word on which files apply, but it takes 40 µs to list each drop-in. From so many on,
 * it pays to rule out everything that could make its list differ from ours. */
#define MANY_DROP_INS 32U

/* The kernel stamps files with a clock that lags by a tick. */
#define TIMESTAMP_SLACK_USEC (10 * USEC_PER_MSEC)

typedef struct Files {
        char *fragment;
        char **drop_ins;
} Files;

static void files_done(Files *f) {
        free(f->fragment);
        strv_free(f->drop_ins);
}

void sandbox_service_done(SandboxService *s) {
        assert(s);

        sandbox_unit_done(&s->unit);
        sandbox_identity_done(&s->identity);
}

static int service_name(const char *given, bool from_files, char **ret) {
        _cleanup_free_ char *name = NULL;
        int r;

        r = unit_name_mangle_with_suffix(given, "as service", /* flags= */ 0, ".service", &name);
        if (r < 0 || !unit_name_is_valid(name, UNIT_NAME_ANY))
                return log_error_errno(SYNTHETIC_ERRNO(EINVAL), "'%s' is not a valid unit name.",
                                       SANDBOX_SAFE(given));

        if (endswith(name, ".socket") || endswith(name, ".timer") || endswith(name, ".path"))
                return log_error_errno(SYNTHETIC_ERRNO(EINVAL),
                                       "%s is not a service. Name the one that it starts, by default %.*s.service.",
                                       name, (int) (strrchr(name, '.') - name), name);

        if (!endswith(name, ".service"))
                return log_error_errno(SYNTHETIC_ERRNO(EINVAL),
                                       "%s is not a service. Only services have a sandbox to enter.", name);

        if (unit_name_is_valid(name, UNIT_NAME_TEMPLATE))
                return log_error_errno(SYNTHETIC_ERRNO(EINVAL),
                                       "%s is a template. Name an instance, as in %s%.*sINSTANCE.service.",
                                       name, from_files ? "--name=" : "", (int) strcspn(name, "@") + 1, name);

        *ret = TAKE_PTR(name);
        return 0;
}

static int read_files(
                SandboxManager *m,
                SandboxUnit *u,
                const char *fragment,
                SandboxFileKind kind,
                char * const *others,
                SandboxFileKind other_kind) {

        int r;

        u->specifiers = (SandboxSpecifiers) { .unit = u->id, .fragment = fragment, .scope = m->scope,
                                              .version = m->version };

        r = sandbox_unit_read(u, fragment, kind);
        u->specifiers.fragment = u->n_files > 0 ? u->files[0] : NULL;
        if (r < 0)
                return r;

        STRV_FOREACH(path, others) {
                r = sandbox_unit_read(u, *path, other_kind);
                if (r < 0)
                        return r;
        }

        return 0;
}

static int load_from_files(SandboxManager *m, const SandboxOptions *o, SandboxService *s) {
        _cleanup_free_ char *path = NULL, *directory = NULL, *stem = NULL;
        _cleanup_strv_free_ char **unit_path = NULL, **drop_ins = NULL;
        int r;

        r = path_make_absolute_cwd(o->unit ?: o->files[0], &path);
        if (r < 0)
                return log_error_errno(r, "Failed to get the current directory: %m");

        const char *file_name = last_path_component(path_simplify(path));

        stem = strndup(file_name, strlen(file_name) - (endswith(file_name, ".conf") ? STRLEN(".conf") : 0));
        if (!stem)
                return log_oom();

        r = service_name(o->name ?: stem, /* from_files= */ true, &s->unit.id);
        if (r < 0)
                return r;

        s->from_files = true;

        /* A file may be a pipe. */
        sandbox_manager_end_turn(m);

        if (o->files)
                return read_files(m, &s->unit, path, SANDBOX_FILE_GIVEN, o->files + 1, SANDBOX_FILE_GIVEN);

        /* A path as UNIT stands for the unit as it would be once installed, with the drop-ins beside it. */
        r = path_extract_directory(path, &directory);
        if (r >= 0)
                r = strv_extend(&unit_path, directory);
        if (r >= 0)
                r = strv_extend_strv(&unit_path, m->unit_path, /* filter_duplicates= */ true);
        if (r >= 0)
                r = sandbox_find_drop_ins(unit_path, STRV_MAKE(s->unit.id), &drop_ins);
        if (r < 0)
                return log_error_errno(r, "Failed to look for drop-ins of %s: %m", SANDBOX_SAFE(path));

        return read_files(m, &s->unit, path, SANDBOX_FILE_GIVEN, drop_ins, SANDBOX_FILE_DROP_IN);
}

static bool fragment_has_name(const char *fragment, const char *name) {
        _cleanup_free_ char *template = NULL;

        (void) unit_name_template(name, &template);
        return STR_IN_SET(last_path_component(fragment), name, template ?: name);
}

static int resolve_alias(SandboxManager *m, SandboxService *s) {
        _cleanup_free_ char *id = NULL;

        int r = sandbox_manager_get_one(m, s->unit.id, SANDBOX_UNIT_INTERFACE, "Id", &id);
        if (r < 0)
                return r;

        free_and_replace(s->unit.id, id);

        /* An alias that is newer than the last reload is not yet a name of the running service. */
        return s->loaded ? 0 : sandbox_service_update_state(m, s);
}

/* What the manager has loaded no longer matches the disk. Use the files, but remember who the service is. */
static int look_past_stale_unit(SandboxManager *m, SandboxService *s, Files *files) {
        _cleanup_strv_free_ char **names = NULL;
        _cleanup_free_ char *fragment = NULL;
        int r;

        r = sandbox_manager_get(m, s->unit.id, (const SandboxProperty[]) {
                        { SANDBOX_UNIT_INTERFACE,    "Names",       &names               },
                        { SANDBOX_SERVICE_INTERFACE, "User",        &s->identity.user    },
                        { SANDBOX_SERVICE_INTERFACE, "Group",       &s->identity.group   },
                        { SANDBOX_SERVICE_INTERFACE, "DynamicUser", &s->identity.dynamic },
                        {},
                });
        if (r < 0)
                return r;

        r = sandbox_find_fragment(m->unit_path, last_path_component(files->fragment), /* follow= */ true,
                                  &fragment);
        if (r < 0)
                return r;
        if (r > 0)
                free_and_replace(files->fragment, fragment);

        files->drop_ins = strv_free(files->drop_ins);
        return sandbox_find_drop_ins(m->unit_path, names, &files->drop_ins);
}

/* The manager reads a unit that is not loaded anew for every question, so this asks as few as it can. */
static int ask_for_files(SandboxManager *m, SandboxService *s, Files *files) {
        bool knows_fragment = files->fragment && !s->loaded;

        return sandbox_manager_get(m, s->unit.id, (const SandboxProperty[]) {
                        { SANDBOX_UNIT_INTERFACE, "DropInPaths",                          &files->drop_ins },
                        { SANDBOX_UNIT_INTERFACE, knows_fragment ? NULL : "FragmentPath", &files->fragment },
                        {},
                });
}

static bool is_older(const char *path, usec_t usec) {
        struct stat st;

        return stat(path, &st) >= 0 && usec > TIMESTAMP_SLACK_USEC &&
                timespec_load(&st.st_ctim) < usec - TIMESTAMP_SLACK_USEC;
}

/* Whether the manager has these very files, and none has changed since it last reloaded. */
static bool has_loaded(SandboxManager *m, SandboxService *s, const Files *files) {
        _cleanup_(files_done) Files loaded = {};
        usec_t booted = 0, reloaded = 0;

        if (ask_for_files(m, s, &loaded) < 0 || !streq(loaded.fragment, files->fragment) ||
            !strv_equal(loaded.drop_ins, files->drop_ins))
                return false;

        (void) sandbox_manager_get(m, /* unit= */ NULL, (const SandboxProperty[]) {
                        { SANDBOX_MANAGER_INTERFACE, "UnitsLoadStartTimestamp", &booted   },
                        { SANDBOX_MANAGER_INTERFACE, "UnitsLoadTimestamp",      &reloaded },
                        {},
                });

        STRV_FOREACH(path, files->drop_ins)
                if (!is_older(*path, MAX(booted, reloaded)))
                        return false;

        return is_older(files->fragment, MAX(booted, reloaded));
}

/* Returns > 0 if it has found all files without having the manager list them. */
static int find_many_files(SandboxManager *m, SandboxService *s, Files *files) {
        int r;

        r = sandbox_find_fragment(m->unit_path, s->unit.id, /* follow= */ false, &files->fragment);
        if (r <= 0)
                return r;

        return sandbox_find_drop_ins(m->unit_path, STRV_MAKE(s->unit.id), &files->drop_ins) >= 0 &&
                strv_length(files->drop_ins) >= MANY_DROP_INS &&
                sandbox_links_may_add_drop_ins(m->unit_path, files->fragment) == 0 &&
                (!s->loaded || has_loaded(m, s, files));
}

static int find_files(SandboxManager *m, const SandboxOptions *o, SandboxService *s, Files *files) {
        int r;

        r = find_many_files(m, s, files);
        if (r != 0)
                return r;

        r = ask_for_files(m, s, files);
        if (r < 0 || isempty(files->fragment))
                return r;

        if (!fragment_has_name(files->fragment, s->unit.id)) {
                r = resolve_alias(m, s);
                if (r < 0)
                        return r;
        }

        if (s->loaded) {
                r = sandbox_manager_get_one(m, s->unit.id, SANDBOX_UNIT_INTERFACE, "NeedDaemonReload", &s->stale);
                if (r < 0)
                        return r;
                if (s->stale)
                        return look_past_stale_unit(m, s, files);
        }

        if (!o->drops || !strv_isempty(files->drop_ins))
                return 0;

        /* The manager lists none if it rejects the fragment, maybe for the line that is dropped. */
        files->drop_ins = strv_free(files->drop_ins);
        return sandbox_find_drop_ins(m->unit_path, STRV_MAKE(s->unit.id), &files->drop_ins);
}

static int load_installed(SandboxManager *m, const SandboxOptions *o, SandboxService *s) {
        _cleanup_(files_done) Files files = {};
        struct stat st;
        int r;

        r = service_name(o->unit, /* from_files= */ false, &s->unit.id);
        if (r < 0)
                return r;

        r = sandbox_service_update_state(m, s);
        if (r < 0)
                return r;

        r = find_files(m, o, s, &files);
        if (r < 0)
                return log_error_errno(r, "Failed to look for the files of %s: %m", s->unit.id);
        if (isempty(files.fragment) && endswith(o->unit, ".service") && access(o->unit, F_OK) >= 0)
                return log_error_errno(SYNTHETIC_ERRNO(ENOENT), "Unit %s not found. For the file, say ./%s.",
                                       s->unit.id, SANDBOX_SAFE(o->unit));
        if (isempty(files.fragment))
                return log_error_errno(SYNTHETIC_ERRNO(ENOENT), "Unit %s not found.", s->unit.id);

        if (stat(files.fragment, &st) >= 0 && (S_ISCHR(st.st_mode) || st.st_size == 0))
                return log_error_errno(SYNTHETIC_ERRNO(ERFKILL), "Unit %s is masked.", s->unit.id);

        return read_files(m, &s->unit, files.fragment, SANDBOX_FILE_FRAGMENT, files.drop_ins,
                          SANDBOX_FILE_DROP_IN);
}

int sandbox_service_update_state(SandboxManager *m, SandboxService *s) {
        _cleanup_free_ char *state = NULL, *sub_state = NULL;
        uint32_t job = 0, n_restarts = 0;
        int r;

        assert(s);

        s->running = s->restarting = s->in_loop = false;
        s->main_pid = 0;
        s->uid = UID_INVALID;
        s->gid = GID_INVALID;

        r = sandbox_manager_call(m, "GetUnit", /* error= */ NULL, /* ret_reply= */ NULL, "s", s->unit.id);
        s->loaded = r >= 0;
        if (r == -ENOENT)
                return 0;
        if (r >= 0)
                r = sandbox_manager_get(m, s->unit.id, (const SandboxProperty[]) {
                                { SANDBOX_UNIT_INTERFACE,    "ActiveState", &state       },
                                { SANDBOX_UNIT_INTERFACE,    "SubState",    &sub_state   },
                                { SANDBOX_UNIT_INTERFACE,    "Job",         &job         },
                                { SANDBOX_SERVICE_INTERFACE, "MainPID",     &s->main_pid },
                                { SANDBOX_SERVICE_INTERFACE, "NRestarts",   &n_restarts  },
                                { SANDBOX_SERVICE_INTERFACE, "UID",         &s->uid      },
                                { SANDBOX_SERVICE_INTERFACE, "GID",         &s->gid      },
                                {},
                        });
        if (r < 0)
                return log_error_errno(r, "Failed to get the state of %s: %m", s->unit.id);

        s->restarting = streq(sub_state, "auto-restart") && job == 0;
        s->in_loop = n_restarts > 0 && streq(state, "activating");
        s->running = !s->restarting && (job != 0 || !STR_IN_SET(state, "inactive", "failed"));
        return 0;
}

static int apply_options(SandboxUnit *u, const SandboxOptions *o) {
        int r;

        STRV_FOREACH(key, o->drops) {
                const char *name = sandbox_setting_name(*key);
                bool found = false;

                FOREACH_ARRAY(l, u->lines, u->n_lines)
                        if (sandbox_line_is(*l, name))
                                (*l)->dropped = found = true;

                if (!found && !sandbox_setting_find(*key))
                        return log_error_errno(SYNTHETIC_ERRNO(EINVAL), "--drop=%s: No such setting.", *key);
                if (!found)
                        log_warning("%s has no %s= line to drop, ignoring.", u->id, *key);
        }

        STRV_FOREACH(assignment, o->properties) {
                r = sandbox_unit_add_assignment(u, SANDBOX_FROM_OPTION, *assignment);
                if (r < 0)
                        return r;
        }

        return 0;
}

int sandbox_service_load(SandboxManager *m, const SandboxOptions *o, SandboxService *s) {
        int r;

        assert(m);
        assert(o);
        assert(s);

        if (o->files || strchr(o->unit, '/')) {
                r = load_from_files(m, o, s);
                if (r >= 0)
                        r = sandbox_service_update_state(m, s);
        } else
                r = load_installed(m, o, s);
        if (r < 0)
                return r;

        if (!s->stale && sandbox_identity_from_unit(&s->unit, &s->identity) < 0)
                return log_oom();

        return apply_options(&s->unit, o);
}
