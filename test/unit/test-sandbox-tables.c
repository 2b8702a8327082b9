/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "module.h"
#include "sandbox-filter.h"
#include "sandbox-mount-rule.h"
#include "strv.h"

TEST(settings_are_sorted) {
        for (size_t i = 1; i < sandbox_n_settings; i++)
                ck_assert_str_lt(sandbox_settings[i - 1].key, sandbox_settings[i].key);
}

TEST(aliases_are_treated_like_their_setting) {
        FOREACH_ARRAY(s, sandbox_settings, sandbox_n_settings) {
                const SandboxSetting *current = sandbox_setting_find(sandbox_setting_name(s->key));

                ck_assert_msg(current && !current->alias_of && current->class == s->class && current->syntax == s->syntax, "%s", s->key);
        }
}

TEST(what_acts_on_the_machine_is_not_carried) {
        FOREACH_STRING(key, "FailureAction", "StartLimitAction", "PIDFile", "ExecStop", "ExecStopPost", "Restart", "BusName", "TTYVHangup")
                ck_assert_msg(IN_SET(sandbox_setting_find(key)->class, SANDBOX_LIFECYCLE, SANDBOX_HARMFUL, SANDBOX_STREAM), "%s", key);
}

TEST(restrictions_are_carried_settings) {
        SANDBOX_FOREACH_RESTRICTION(i) {
                const SandboxSetting *s = sandbox_setting_find(i->key);

                ck_assert_msg(s && s->class == SANDBOX_CARRY && !s->alias_of, "%s", i->key);
        }
}

TEST(lifted_value_lifts) {
        SANDBOX_FOREACH_RESTRICTION(i) {
                const char *on = i->word ?: streq(i->key, "ProcSubset") ? "pid" : streq(i->key, "ProtectProc") ? "invisible" :
                        streq(i->key, "DevicePolicy") ? "closed" : "1";
                _cleanup_free_ char *text = strjoin(i->key, "=", on);
                _cleanup_unit_ SandboxUnit u = make_unit(text);

                ck_assert_msg(sandbox_restriction_line(&u, i) == u.lines[0], "%s", text);

                if (i->lifted) {
                        ck_assert_ok(sandbox_unit_add_line(&u, SANDBOX_FROM_TRIAL, /* file= */ NULL, 0, i->key, i->lifted, /* ret= */ NULL));
                        ck_assert_msg(!sandbox_restricted_by(&u, i->key), "%s", text);
                }
        }
}

static const struct {
        const char *text, *key;
        unsigned line;
        const char *word;
} in_force[] = {
        { "ProtectSystem=on",                          "ProtectSystem",         2, "yes"       },
        { "ProtectSystem=strict\nProtectSystem=full",  "ProtectSystem",         3, "full"      },
        { "ProtectSystem=full\nProtectSystem=typo",    "ProtectSystem",         2, "full"      },
        { "DynamicUser=yes",                           "ProtectSystem",         2, "strict"    },
        { "DynamicUser=yes\nProtectSystem=full",       "ProtectSystem",         2, "strict"    },
        { "DynamicUser=yes\nProtectSystem=strict",     "ProtectSystem",         3, "strict"    },
        { "DynamicUser=yes\nProtectHome=no",           "ProtectHome",           2, "read-only" },
        { "DynamicUser=yes\nProtectHome=tmpfs",        "ProtectHome",           3, "tmpfs"     },
        { "DynamicUser=yes\nPrivateTmp=no",            "PrivateTmp",            2, NULL        },
        { "DynamicUser=yes",                           "RestrictSUIDSGID",      2, NULL        },
        { "DynamicUser=yes",                           "PrivateDevices",        0, NULL        },
        { "DynamicUser=no",                            "NoNewPrivileges",       0, NULL        },
        { "CapabilityBoundingSet=",                    "CapabilityBoundingSet", 2, NULL        },
        { "RestrictNamespaces=false",                  "RestrictNamespaces",    0, NULL        },
        { "ReadOnlyDirectories=/a",                    "ReadOnlyPaths",         2, NULL        },
};

TEST_EACH(restriction_in_force, in_force) {
        _cleanup_unit_ SandboxUnit u = make_unit(in_force[_i].text);
        const SandboxRestriction *row = sandbox_restriction_find(&u, in_force[_i].key);

        ck_assert_uint_eq(line_number(sandbox_restricted_by(&u, in_force[_i].key)), in_force[_i].line);
        ck_assert_pstr_eq(row ? row->word : NULL, in_force[_i].word);
}

static const struct {
        const char *text, *call;
        unsigned line;
        int error;
} filters[] = {
        /* No groups: what they hold comes from the installed systemd, and a build machine may have none. */
        { "SystemCallFilter=read write",                                 "read",  0, 0      },
        { "SystemCallFilter=read write",                                 "mount", 2, 0      },
        { "SystemCallFilter=read\nSystemCallFilter=mount",               "mount", 0, 0      },
        { "SystemCallFilter=read chown\nSystemCallFilter=~chown",        "chown", 3, 0      },
        { "SystemCallFilter=~mount\nSystemCallFilter=",                  "mount", 0, 0      },
        { "SystemCallFilter=~mount\nSystemCallErrorNumber=EPERM",        "mount", 2, EPERM  },
        { "SystemCallFilter=~mount:EACCES\nSystemCallErrorNumber=EPERM", "mount", 2, EACCES },
        { "SystemCallFilter=~mount:kill\nSystemCallErrorNumber=EPERM",   "mount", 2, 0      },
};

TEST_EACH(system_call_filter, filters) {
        _cleanup_unit_ SandboxUnit u = make_unit(filters[_i].text);
        int error;

        ck_assert_uint_eq(line_number(sandbox_filter_refuses(&u, filters[_i].call, &error)), filters[_i].line);
        ck_assert_int_eq(error, filters[_i].error);
}

static const struct {
        const char *path;
        SandboxEffect effects;
        unsigned line;
} mounts[] = {
        { "/x",            SANDBOX_ANY_EFFECT,      2 },
        { "/x/open/a",     SANDBOX_ANY_EFFECT,      3 },
        { "/x/opener",     SANDBOX_ANY_EFFECT,      2 },
        { "/x/open/a",     SANDBOX_MAKES_READ_ONLY, 2 },
        { "/x/open/bound", SANDBOX_MAKES_READ_ONLY, 4 },
        { "/source",       SANDBOX_REPLACES,        0 },
        { "/var/lib/app",  SANDBOX_MAKES_WRITABLE,  5 },
};

TEST_EACH(most_specific_mount_rule, mounts) {
        _cleanup_unit_ SandboxUnit u = make_unit("ProtectSystem=strict\nReadWritePaths=-/x/open\nBindReadOnlyPaths=/source:/x/open/bound\nStateDirectory=%p");
        _cleanup_(sandbox_mount_rules_done) SandboxMountRules rules = {};

        ck_assert_ok(sandbox_mount_rules_collect(&rules, &u));

        const SandboxMountRule *rule = sandbox_mount_rule_find(&rules, mounts[_i].path, mounts[_i].effects);
        ck_assert_uint_eq(line_number(rule ? rule->line : NULL), mounts[_i].line);
}
