/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <unistd.h>

#include "module.h"
#include "path-util.h"
#include "sandbox-plan.h"
#include "strv.h"

typedef enum Facts {
        USER_UNIT  = 1 << 0,
        RUNNING    = 1 << 1,
        OWN        = 1 << 2,  /* --exec-start */
        PREPARED   = 1 << 3,  /* --exec-start-pre */
        FORCE      = 1 << 4,
        ADOPT      = 1 << 5,
        EXISTS     = 1 << 6,  /* From here on, they describe the unit's directories */
        OWNED      = 1 << 7,
        PRIVATE    = 1 << 8,
        OTHER_MODE = 1 << 9,
        _FACTS_END = 1 << 10,
} Facts;

typedef struct Case {
        SandboxService service;
        SandboxRequest request;
        SandboxSurvey survey;
        SandboxPlan plan;
        char *drop_in;
} Case;

static void case_done(Case *c) {
        free(c->drop_in);
        sandbox_plan_done(&c->plan);
        sandbox_program_done(&c->survey.program);
        sandbox_directories_done(&c->survey.directories);
        sandbox_identity_done(&c->survey.identity);
        sandbox_service_done(&c->service);
}

static void add_directory(Case *c, const SandboxDirectoryType *type, Facts facts) {
        const SandboxLine *l = sandbox_unit_last(&c->service.unit, type->key);
        SandboxDirectories *all = &c->survey.directories;
        _cleanup_free_ char *base = NULL;

        if (!l)
                return;

        ck_assert_ok(sandbox_specifiers_resolve(&c->service.unit.specifiers, type->base, &base));
        ck_assert(GREEDY_REALLOC(all->items, all->n + 1));

        all->items[all->n++] = (SandboxDirectory) {
                .type = type,
                .line = l,
                .path = path_join(base, l->value),
                .private_path = path_join(base, "private", l->value),
                .name = l->value,
                .exists = facts & (EXISTS|OWNED|PRIVATE),
                .is_owned = facts & OWNED,
                .is_private = facts & PRIVATE,
                .mode = facts & OTHER_MODE ? 0700 : 0755,
        };
}

static Case prepare(const char *text, Facts facts) {
        Case c = {
                .survey.runtime_directory = "/run",
                .service = { .unit = make_unit(text), .running = facts & RUNNING },
                .request = {
                        .commands = facts & OWN ? SANDBOX_RUN_OWN : facts & PREPARED ? SANDBOX_RUN_PREPARED : SANDBOX_RUN_GIVEN,
                        .force = facts & FORCE,
                        .may_adopt = facts & ADOPT,
                },
                .survey.program = { .path = strdup("/bin/id"), .argv = strv_new("id", "a b") },
        };

        redirect_to_file(STDERR_FILENO, "err");

        ck_assert_ok(sandbox_identity_from_unit(&c.service.unit, &c.service.identity));
        ck_assert_ok(sandbox_identity_from_unit(&c.service.unit, &c.survey.identity));

        FOREACH_ELEMENT(type, sandbox_directory_types)
                add_directory(&c, type, facts);

        if (facts & USER_UNIT)
                c.service.unit.specifiers.scope = RUNTIME_SCOPE_USER;

        return c;
}

static int make(Case *c) {
        int r = sandbox_plan_make(&c->plan, &c->service, &c->request, &c->survey);

        return r < 0 ? r : sandbox_plan_render(&c->plan, /* loadable= */ true, &c->drop_in);
}

static bool has_line(const Case *c, const char *beginning) {
        _cleanup_free_ char *needle = strjoin("\n", beginning);

        return strstr(c->drop_in, needle);
}

/* How lines of the drop-in begin, and how none may. */
static const struct {
        const char *text;
        Facts facts;
        const char *present, *absent;
} plans[] = {
        { "User=%p\nNewKey=a\nExecNew=/a\nPIDFile=/a\nFailureAction=reboot\nTTYPath=/dev/tty1\nLogLevelMax=emerg", 0,
          "User=app\n|NewKey=a\n|Type=exec\n", "ExecNew|PIDFile|FailureAction=reboot|TTYPath|LogLevelMax|Conflicts=app" },
        { "ExecStartPre=/a\nExecStart=/b\nExecStopPost=/c", 0,        "ExecStart=:@/bin/id id a\\x20b\n", "ExecStartPre|ExecStart=/b|ExecStopPost=/c" },
        { "ExecStartPre=/a\nExecStart=/b\nExecStopPost=/c", PREPARED, "ExecStartPre=/a\nExecStart=:@", "ExecStart=/b|ExecStopPost=/c" },
        { "ExecStart=/b\nExecStartPre=/a\nType=notify",     OWN,      "ExecStartPre=/a\nExecStart=/b\n|Type=notify|Conflicts=app.service", "" },
        { "ExecStart=/b",                                   OWN|RUNNING|FORCE, "ExecStart=/b", "Conflicts=app" },
        { "DynamicUser=yes",                                0,        "User=app\n", "" },
        { "DynamicUser=yes\nUser=a",                        0,        "User=a\n", "User=app" },
        { "SetCredential=a:b",                              0,        "Environment=CREDENTIALS_DIRECTORY=/run/credentials/app.service\n", "" },
        { "SetCredential=a:b",                              USER_UNIT, "SetCredential=a:b", "Bind" },
        { "NFTSet=user:a:b:c cgroup:a:b:d",                 0,        "NFTSet=cgroup:a:b:d\n", "NFTSet=user" },
        { "User=a\\ ",                                      0,        "User=a\\ \n", "" },
        { "[Unit]\nJoinsNamespaceOf=b.service\nDefaultDependencies=yes", 0, "DefaultDependencies=no", "Joins|DefaultDependencies=yes" },

        /* Directories that the manager would leave as they are stay. */
        { "StateDirectory=a",                   0,                "StateDirectory=a\n", "Bind" },
        { "StateDirectory=a",                   OWNED|RUNNING,    "StateDirectory=a\n", "Bind" },
        { "StateDirectory=a",                   OWNED|OTHER_MODE, "StateDirectory=a\n|StateDirectoryMode=0700\n", "Bind" },
        { "StateDirectory=a\nDynamicUser=yes",  OWNED|PRIVATE,    "StateDirectory=a\n", "Bind" },
        { "StateDirectory=a",                   EXISTS|USER_UNIT, "StateDirectory=a\n", "Bind" },
        { "StateDirectory=a\nExecStart=/b",     EXISTS|OWN|ADOPT, "StateDirectory=a\n", "Bind" },
        { "RuntimeDirectory=a\nExecStart=/b",   OWN,              "RuntimeDirectory=a\n", "Bind|RuntimeDirectoryPreserve" },
        { "RuntimeDirectory=a",                 OWNED|USER_UNIT,  "RuntimeDirectory=a\n|RuntimeDirectoryPreserve=yes", "Bind" },
        { "RuntimeDirectory=a\nRuntimeDirectoryPreserve=yes", OWNED, "RuntimeDirectory=a\n|RuntimeDirectoryPreserve=yes", "Bind" },

        /* Those that it would re-own, move or delete are bound. */
        { "StateDirectory=a",                   EXISTS,           "BindPaths=/var/lib/a\n|Environment=STATE_DIRECTORY=/var/lib/a\n", "StateDirectory=" },
        { "CacheDirectory=a\nDynamicUser=yes",  OWNED,            "BindPaths=/var/cache/a\n", "CacheDirectory=" },
        { "LogsDirectory=a",                    OWNED|PRIVATE,    "BindPaths=/var/log/private/a\n|TemporaryFileSystem=%L/private:ro", "LogsDirectory=" },
        { "StateDirectory=a\nExecStart=/b",     EXISTS|OWN|ADOPT|RUNNING|FORCE, "BindPaths=/var/lib/a\n", "StateDirectory=" },
        { "StateDirectory=a\nEnvironment=STATE_DIRECTORY=/b", EXISTS, "BindPaths=/var/lib/a\n", "Environment=STATE_DIRECTORY=/var" },
        { "RuntimeDirectory=a",                 OWNED|RUNNING,    "BindPaths=/run/a\n|Environment=RUNTIME_DIRECTORY=/run/a\n", "RuntimeDirectory=" },
        { "RuntimeDirectory=a\nRuntimeDirectoryPreserve=restart", OWNED|RUNNING, "BindPaths=/run/a\n", "RuntimeDirectory" },

        /* The runtime directory of a stopped service is replaced. */
        { "RuntimeDirectory=a",                 0,                "RuntimeDirectory=sandbox_|BindPaths=/run/sandbox_", "RuntimeDirectory=a" },
        { "RuntimeDirectory=a",                 EXISTS,           "RuntimeDirectory=sandbox_|BindPaths=/run/sandbox_", "RuntimeDirectory=a" },
};

TEST_EACH(drop_in, plans) {
        _cleanup_strv_free_ char **present = strv_split(plans[_i].present, "|"), **absent = strv_split(plans[_i].absent, "|");
        _cleanup_(case_done) Case c = prepare(plans[_i].text, plans[_i].facts);

        ck_assert_ok(make(&c));

        STRV_FOREACH(line, present)
                ck_assert_msg(has_line(&c, *line), "No %s in:\n%s", *line, c.drop_in);
        STRV_FOREACH(line, absent)
                ck_assert_msg(!has_line(&c, *line), "%s in:\n%s", *line, c.drop_in);
}

TEST(promises_hold_for_all_facts) {
        FOREACH_STRING(extra, "", "DynamicUser=yes", "RuntimeDirectoryPreserve=restart", "DynamicUser=yes\nRuntimeDirectoryPreserve=yes")
                for (unsigned facts = 0; facts < _FACTS_END; facts++) {
                        _cleanup_free_ char *text = strjoin("ExecStart=/b\nRuntimeDirectory=a\nStateDirectory=a\n", extra), *check = NULL;
                        _cleanup_(case_done) Case c = prepare(text, facts);

                        if ((facts & RUNNING) && (facts & (OWN|PREPARED)) && !(facts & FORCE)) {
                                ck_assert_int_eq(make(&c), -EBUSY);
                                continue;
                        }

                        ck_assert_ok(make(&c));

                        /* Without the whole file, nothing runs. */
                        ck_assert(endswith(c.drop_in, facts & OWN ? "\nExecStart=/b\n" : "\nExecStart=:@/bin/id id a\\x20b\n"));
                        ck_assert_ok(sandbox_plan_render(&c.plan, /* loadable= */ false, &check));
                        ck_assert_ptr_null(strstr(check, "\nExecStart="));

                        const SandboxDirectory *d = c.survey.directories.items;
                        if (!d->exists)
                                continue;

                        ck_assert_msg(!has_line(&c, "RuntimeDirectory=a") || has_line(&c, "RuntimeDirectoryPreserve=yes"), "Deleted: %#x", facts);

                        bool would_change = !d->is_owned || d->is_private != c.survey.identity.dynamic;
                        if (would_change && !(facts & USER_UNIT) && ((facts & RUNNING) || !(facts & ADOPT)))
                                ck_assert_msg(!has_line(&c, "StateDirectory=a"), "Re-owned or moved: %#x", facts);
                }
}

TEST(another_user_never_adopts_a_directory) {
        _cleanup_(case_done) Case c = prepare("StateDirectory=a\nExecStart=/b", EXISTS|OWN|ADOPT);

        c.survey.identity.user = strdup("other");
        ck_assert_ok(make(&c));
        ck_assert(!has_line(&c, "StateDirectory="));
}

TEST(mode_from_an_option_does_not_reach_the_directory) {
        _cleanup_(case_done) Case c = prepare("StateDirectory=a", OWNED);

        ck_assert_ok(sandbox_unit_add_assignment(&c.service.unit, SANDBOX_FROM_OPTION, "StateDirectoryMode=0777"));
        ck_assert_ok(make(&c));
        ck_assert(!has_line(&c, "StateDirectory="));
}

TEST(option_that_would_be_left_out_is_refused) {
        _cleanup_(case_done) Case c = prepare("", 0);

        ck_assert_ok(sandbox_unit_add_assignment(&c.service.unit, SANDBOX_FROM_OPTION, "Restart=always"));
        ck_assert_int_eq(make(&c), -EINVAL);
}

TEST(value_cannot_become_a_line) {
        _cleanup_(case_done) Case c = prepare("", 0);

        ck_assert_ok(sandbox_unit_add_assignment(&c.service.unit, SANDBOX_FROM_TRIAL, "Group=a\nUser=root"));
        ck_assert_int_eq(make(&c), -EILSEQ);
}

TEST(force_does_not_mount_an_image_twice) {
        _cleanup_(case_done) Case c = prepare("RootImage=/a", RUNNING|FORCE);

        c.survey.writable_image = c.service.unit.lines[0];
        ck_assert_int_eq(make(&c), -EBUSY);
}

TEST(variables_stay_out_of_the_drop_in) {
        _cleanup_(case_done) Case c = prepare("", 0);

        c.request.environment = STRV_MAKE("A=secret \"$b\"\n");
        ck_assert_ok(make(&c));
        ck_assert_ptr_null(strstr(c.drop_in, "secret"));
        assert_strv(c.plan.files, "environment|A=\"secret \\\"\\$b\\\"\n\"\n");
}

static const char* const appended[][2] = {
        { "ExecStart=/a\nExecStart=/b $C", "\nExecStart=/a\nExecStart=/b $C $$D\n" },
        { "ExecStart=-:/b",                "\nExecStart=-:/b $D\n"                 },
};

TEST_EACH(arguments_are_appended, appended) {
        _cleanup_(case_done) Case c = prepare(appended[_i][0], OWN);

        c.request.command = STRV_MAKE("$D");
        ck_assert_ok(make(&c));
        ck_assert(endswith(c.drop_in, appended[_i][1]));
}
