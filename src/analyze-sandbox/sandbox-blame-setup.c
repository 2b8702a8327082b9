/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "alloc-util.h"
#include "exit-status.h"
#include "fs-util.h"
#include "log.h"
#include "path-util.h"
#include "sandbox-blame.h"
#include "sandbox-blame-setup.h"
#include "sandbox-inspect.h"
#include "string-util.h"
#include "strv.h"

#define STATUS_NO_PROCESS EXIT_FAILURE

/* The settings that each step of the set-up applies, where it applies few. */
static const struct {
        int status;
        const char *keys;
} steps[] = {
        { EXIT_NICE,             "Nice" },
        { EXIT_LIMITS,           "LimitNOFILE LimitNPROC LimitMEMLOCK LimitCORE "
                                 "LimitRTPRIO LimitNICE LimitSTACK LimitAS" },
        { EXIT_OOM_ADJUST,       "OOMScoreAdjust" },
        { EXIT_CHROOT,           "RootDirectory" },
        { EXIT_IOPRIO,           "IOSchedulingClass" },
        { EXIT_SECUREBITS,       "SecureBits" },
        { EXIT_SETSCHEDULER,     "CPUSchedulingPolicy" },
        { EXIT_CPUAFFINITY,      "CPUAffinity" },
        { EXIT_CAPABILITIES,     "AmbientCapabilities CapabilityBoundingSet PrivateDevices "
                                 "ProtectKernelModules ProtectKernelLogs ProtectClock" },
        { EXIT_PAM,              "PAMName" },
        { EXIT_NETWORK,          "NetworkNamespacePath PrivateNetwork" },
        { EXIT_SELINUX_CONTEXT,  "SELinuxContext" },
        { EXIT_PERSONALITY,      "Personality" },
        { EXIT_APPARMOR_PROFILE, "AppArmorProfile" },
        { EXIT_KEYRING,          "KeyringMode" },
        { EXIT_NUMA_POLICY,      "NUMAPolicy" },
        { EXIT_CREDENTIALS,      "LoadCredentialEncrypted SetCredentialEncrypted" },
};

static bool journal_names(const SandboxOutcome *outcome, const char *path) {
        FOREACH_ARRAY(i, outcome->messages.items, outcome->messages.n)
                for (const char *p = i->text; i->config_line == 0 && strlen(path) > 1 &&
                     (p = strstr(p, path)); p++)
                        if (strchr(":' ", p[strlen(path)]))
                                return true;

        return false;
}

static bool is_made_by_setup(
                const SandboxRun *run,
                const SandboxMountRules *rules,
                const SandboxItem *item,
                const char *path) {

        FOREACH_ARRAY(d, run->survey.directories.items, run->survey.directories.n)
                if (path_startswith(d->path, path))
                        return true;

        /* Below a bind mount or a tmpfs that the unit lists, the host cannot tell. */
        const SandboxMountRule *rule = sandbox_mount_rule_find(rules, path, SANDBOX_REPLACES);
        return item->line->setting->syntax == SANDBOX_SYNTAX_WORDS && rule &&
                rule->line->setting->syntax != SANDBOX_SYNTAX_PLAIN &&
                rule->line->setting->syntax != SANDBOX_SYNTAX_WHOLE;
}

static int blame_listed_paths(
                const SandboxRun *run,
                const SandboxMountRules *rules,
                const char *key,
                SandboxFinding *f) {

        _cleanup_(sandbox_items_done) SandboxItems items = {};
        _cleanup_strv_free_ char **missing = NULL;
        int r;

        r = sandbox_unit_items(f->unit, key, &items);
        if (r < 0)
                return r;

        FOREACH_ARRAY(i, items.items, items.n) {
                bool credential = i->line->setting->syntax == SANDBOX_SYNTAX_CREDENTIAL_PATH;
                const char *word = i->fields[credential];

                if (!word || word[0] == '-' || i->unresolved || !path_is_absolute(word + (word[0] == '+')))
                        continue;

                const char *path = word + (word[0] == '+');

                _cleanup_free_ char *on_host = path_join(word[0] == '+' ? strempty(run->survey.root) : "", path);
                if (!on_host)
                        return -ENOMEM;

                const SandboxMountRule *cover = sandbox_mount_rule_find(rules, path, SANDBOX_REPLACES);

                if (sandbox_is_missing(on_host) &&
                    (journal_names(&run->outcome, path) || !is_made_by_setup(run, rules, i, path)))
                        sandbox_blame_missing(f, i->line, on_host);
                else if (journal_names(&run->outcome, path) && run->outcome.exit_status == EXIT_NAMESPACE) {
                        sandbox_finding_blame(f, i->line);
                        if (cover && cover->line != i->line)
                                sandbox_finding_say(f, "%s exists on the host, but not below the %s that %s= puts there.",
                                                    path, cover->path, cover->line->key);
                        else
                                sandbox_finding_say(f, "%s cannot be mounted as %s= asks.", path, key);
                } else
                        continue;

                if (!credential && strv_extend(&missing, path) < 0)
                        return -ENOMEM;
        }

        if (missing && !endswith(key, "Images"))
                sandbox_finding_fix_list(f, key, missing, "-");

        return 0;
}

static int blame_paths(
                const SandboxRun *run,
                char * const *list_keys,
                char * const *single_keys,
                SandboxFinding *f) {

        _cleanup_(sandbox_mount_rules_done) SandboxMountRules rules = {};

        int r = sandbox_mount_rules_collect(&rules, f->unit);

        STRV_FOREACH(key, single_keys) {
                _cleanup_free_ char *path = NULL;

                if (r >= 0)
                        r = sandbox_unit_string(f->unit, *key, &path);
                if (path && path_is_absolute(path) && sandbox_is_missing(path))
                        sandbox_blame_missing(f, sandbox_unit_last(f->unit, *key), path);
        }

        STRV_FOREACH(key, list_keys)
                if (r >= 0)
                        r = blame_listed_paths(run, &rules, *key, f);

        return r;
}

static int blame_users(const SandboxRun *run, SandboxFinding *f) {
        _cleanup_(sandbox_items_done) SandboxItems groups = {};
        _cleanup_strv_free_ char **bad = NULL;
        const SandboxIdentity *identity = &run->survey.identity;
        bool unprivileged = geteuid() != 0;
        const SandboxLine *l;

        if (!identity->dynamic && (l = sandbox_unit_last(f->unit, "User")) &&
            sandbox_resolve_user(identity->user, NULL, NULL) < 0) {
                sandbox_finding_blame(f, l);
                sandbox_finding_say(f, "The user %s does not exist.", identity->user);
                sandbox_finding_advise(f, "Create the user %s, or use DynamicUser=yes.", identity->user);
        }

        if (!identity->dynamic && (l = sandbox_unit_last(f->unit, "Group")) &&
            sandbox_resolve_group(identity->group, NULL) < 0) {
                sandbox_finding_blame(f, l);
                sandbox_finding_say(f, "The group %s does not exist.", identity->group);
                sandbox_finding_advise(f, "Create the group %s.", identity->group);
        }

        if (sandbox_unit_items(f->unit, "SupplementaryGroups", &groups) < 0)
                return -ENOMEM;

        FOREACH_ARRAY(i, groups.items, groups.n) {
                const char *name = i->fields[0];

                if (unprivileged)
                        sandbox_finding_say(f, "A user manager has no privilege to add the group %s.", name);
                else if (sandbox_resolve_group(name, NULL) < 0 && !in_charset(name, DIGITS) &&
                         !streq_ptr(name, identity->group)) {
                        sandbox_finding_say(f, "The group %s does not exist.", name);
                        sandbox_finding_advise(f, "Create the group %s, if the service needs it.", name);
                } else
                        continue;

                sandbox_finding_blame(f, i->line);
                if (strv_extend(&bad, name) < 0)
                        return -ENOMEM;
        }

        if (bad)
                sandbox_finding_fix_list(f, "SupplementaryGroups", bad, /* prefix= */ NULL);

        FOREACH_STRING(key, "User", "Group")
                if (unprivileged && !bad && (l = sandbox_unit_last(f->unit, key))) {
                        sandbox_finding_blame(f, l);
                        sandbox_finding_say(f, "A user manager has no privilege to apply %s=%s.",
                                            key, l->written);
                        sandbox_finding_fix(f, "%s=", key);
                }

        return 0;
}

static void blame_directory(SandboxFinding *f, const SandboxLine *l, const char *path) {
        _cleanup_free_ char *target = NULL;
        struct stat st;

        bool dangles = readlinkat_malloc(AT_FDCWD, path, &target) >= 0 && stat(path, &st) < 0;

        if (dangles)
                sandbox_finding_say(f, "%s is a symlink to %s, which does not exist.", path, target);
        else if (stat(path, &st) >= 0 ? !S_ISDIR(st.st_mode) : errno == ENOTDIR)
                sandbox_finding_say(f, "%s is not a directory.", path);
        else
                return;

        sandbox_finding_blame(f, l);
        sandbox_finding_advise(f, dangles ? "Remove %s, or create its target." : "Move %s out of the way.", path);
}

static int blame_directories(const SandboxRun *run, SandboxFinding *f) {
        const SandboxDirectory *only = NULL;
        size_t n = 0;

        FOREACH_ARRAY(d, run->survey.directories.items, run->survey.directories.n) {
                if (d->type->exit_status != run->outcome.exit_status)
                        continue;

                only = d;
                n++;
                blame_directory(f, d->line, d->path);

                if (run->survey.identity.dynamic && d->exists && !d->is_private &&
                    access(d->private_path, F_OK) >= 0) {
                        sandbox_finding_blame(f, d->line);
                        sandbox_finding_say(f, "Both %s and %s exist, so the first cannot become a symlink to the second.",
                                            d->path, d->private_path);
                        sandbox_finding_advise(f, "Keep only one of the two.");
                }
        }

        if (n == 1 && f->n_culprits == 0) {
                sandbox_finding_blame(f, only->line);
                sandbox_finding_say(f, "%s cannot be set up.", only->path);
        }

        return 0;
}

/* Whether the user may enter a directory or run a program, only the sandbox can tell. */
static int blame_inside(SandboxRun *run, const char *path, SandboxFinding *f) {
        _cleanup_(sandbox_inspection_done) SandboxInspection inspection = {};
        _cleanup_(sandbox_scene_done) SandboxScene scene = {};
        SandboxUnit *u = &run->service->unit;
        size_t n_lines = u->n_lines;
        int r;

        if (sandbox_tracer_obstacle())
                return 0;

        r = sandbox_unit_add_assignment(u, SANDBOX_FROM_TRIAL, "WorkingDirectory=/");
        if (r >= 0)
                r = sandbox_inspect(&inspection, run->manager, run->service, &run->request);
        if (r > 0)
                r = sandbox_scene_init(&scene, u, &inspection.view);
        if (r >= 0 && scene.unit)
                r = sandbox_blame_path(&scene, &inspection.view.privileges, path, SANDBOX_EXECUTE, f);

        sandbox_scene_done(&scene);
        sandbox_inspection_done(&inspection);
        sandbox_unit_remove_trials(u, n_lines);
        return r;
}

static int blame_working_directory(SandboxRun *run, SandboxFinding *f) {
        _cleanup_free_ char *path = NULL, *on_host = NULL;

        const SandboxLine *l = sandbox_unit_last(f->unit, "WorkingDirectory");

        if (sandbox_working_directory(f->unit, &path) < 0 ||
            !(on_host = path_join(strempty(run->survey.root), path)))
                return -ENOMEM;

        if (!l || !sandbox_is_missing(on_host)) {
                sandbox_finding_say(f, "It cannot enter its working directory %s.", path);
                return blame_inside(run, path, f);
        }

        sandbox_blame_missing(f, l, on_host);
        return 0;
}

static int blame_program(SandboxRun *run, SandboxFinding *f) {
        _cleanup_free_ char *own = NULL, *found = NULL;

        if (sandbox_line_program(f->unit, sandbox_unit_last(f->unit, "ExecStart"), &own) < 0)
                return -ENOMEM;

        const char *program = run->outcome.program ?: run->survey.program.path ?: own;
        if (!program)
                return 0;

        if (run->request.commands != SANDBOX_RUN_GIVEN)
                sandbox_finding_say(f, "%s cannot be executed.", program);

        if (run->request.command && !run->request.command[1] && strchr(run->request.command[0], ' '))
                sandbox_finding_advise(f, "The command is not run by a shell. For that, put sh -c in front of it.");

        if (!path_is_absolute(program) && find_executable(program, &found) < 0) {
                sandbox_finding_say(f, "There is no program %s in the search path.", program);
                f->explained = true;
                return 0;
        }

        FOREACH_ARRAY(i, run->outcome.messages.items, run->outcome.messages.n)
                if (i->spawn_failed && endswith(i->text, "Exec format error")) {
                        sandbox_finding_say(f, "%s is neither a program for this machine nor a script with a #! line.",
                                            program);
                        f->explained = true;
                        return 0;
                }

        return blame_inside(run, found ?: program, f);
}

static int blame_step(int status, SandboxDiagnosis *d) {
        _cleanup_strv_free_ char **keys = NULL;

        FOREACH_ELEMENT(step, steps)
                if (step->status == status && !(keys = strv_split(step->keys, " ")))
                        return -ENOMEM;

        STRV_FOREACH(key, keys) {
                _cleanup_(sandbox_finding_done) SandboxFinding f = { .unit = d->finding.unit };

                if (!sandbox_finding_lift(&f, *key)) {
                        if (sandbox_restriction_exists(*key))
                                continue;

                        sandbox_finding_blame(&f, sandbox_unit_last(f.unit, *key));
                        if (f.n_culprits > 0 && status != EXIT_CREDENTIALS)
                                sandbox_finding_fix(&f, "%s=", *key);
                }

                if (f.n_culprits > 0) {
                        sandbox_finding_say(&f, "This step of the set-up applies %s=.", *key);
                        sandbox_diagnosis_suspect(d, &f);
                }
        }

        if (d->n_suspects == 1)
                sandbox_finding_merge(&d->finding, d->suspects);

        return 0;
}

static int blame_status(SandboxRun *run, SandboxFinding *f) {
        switch (run->outcome.exit_status) {

        case STATUS_NO_PROCESS:
                return blame_paths(run, STRV_MAKE("EnvironmentFile"),
                                   STRV_MAKE("NetworkNamespacePath",
                                             "IPCNamespacePath", "UserNamespacePath"), f);

        case EXIT_CHROOT:
        case EXIT_NAMESPACE:
                return blame_paths(run,
                                   STRV_MAKE("ReadWritePaths", "ReadOnlyPaths", "InaccessiblePaths",
                                             "ExecPaths", "NoExecPaths", "BindPaths", "BindReadOnlyPaths",
                                             "MountImages", "ExtensionImages", "ExtensionDirectories"),
                                   STRV_MAKE("RootDirectory", "RootImage"), f);

        case EXIT_CREDENTIALS:
                return blame_paths(run, STRV_MAKE("LoadCredential", "LoadCredentialEncrypted"),
                                   /* single_keys= */ NULL, f);

        case EXIT_USER:
        case EXIT_GROUP:
                return blame_users(run, f);

        case EXIT_CHDIR:
                return blame_working_directory(run, f);

        case EXIT_EXEC:
                return blame_program(run, f);

        default:
                return blame_directories(run, f);
        }
}

int sandbox_blame_setup(SandboxRun *run, SandboxDiagnosis *d) {
        SandboxFinding *f = &d->finding;
        int r;

        assert(run);

        sandbox_run_end(run);
        sandbox_diagnosis_done(d);
        d->in_setup = true;

        FOREACH_ARRAY(i, run->outcome.messages.items, run->outcome.messages.n)
                if (i->config_line == 0 && i->priority <= LOG_WARNING)
                        sandbox_finding_say(f, "Journal: %s", i->text);

        r = blame_status(run, f);
        if (r >= 0 && f->n_culprits == 0)
                r = blame_step(run->outcome.exit_status, d);
        if (r >= 0)
                r = sandbox_finding_result(f);
        if (r < 0)
                return log_error_errno(r, "Failed to find out why the set-up failed: %m");

        FOREACH_ARRAY(l, f->culprits, f->n_culprits)
                if (strstr((*l)->written, " #")) {
                        f->advice = mfree(f->advice);
                        sandbox_finding_advise(f, "A comment needs a line of its own. Here it is part of the value.");
                }

        if (sandbox_finding_blames_unit(f))
                d->verdict = SANDBOX_VERDICT_SETTINGS;
        else if (f->explained)
                d->verdict = SANDBOX_VERDICT_ELSEWHERE;

        return 0;
}
