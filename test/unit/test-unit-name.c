/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "string-util.h"
#include "suite.h"
#include "unit-def.h"
#include "unit-name.h"

static const struct {
        const char *name;
        UnitNameFlags kind;
        const char *prefix, *instance, *template;
} valid[] = {
        { "a.b-c.service", UNIT_NAME_PLAIN,    "a.b-c", NULL,     NULL         },
        { "a@.socket",     UNIT_NAME_TEMPLATE, "a",     "",       "a@.socket"  },
        { "a@b@c.d.timer", UNIT_NAME_INSTANCE, "a",     "b@c.d",  "a@.timer"   },
        { "a@\\x2d.mount", UNIT_NAME_INSTANCE, "a",     "\\x2d",  "a@.mount"   },
};

TEST_EACH(parts, valid) {
        _cleanup_free_ char *prefix = NULL, *instance = NULL, *template = NULL;
        const char *name = valid[_i].name;

        ck_assert(unit_name_is_valid(name, valid[_i].kind));
        ck_assert(!unit_name_is_valid(name, UNIT_NAME_ANY & ~valid[_i].kind));

        ck_assert_ok(unit_name_to_prefix(name, &prefix));
        ck_assert_int_eq(unit_name_to_instance(name, &instance), valid[_i].kind);
        ck_assert_int_eq(unit_name_template(name, &template), valid[_i].template ? 0 : -EINVAL);

        ck_assert_pstr_eq(prefix, valid[_i].prefix);
        ck_assert_pstr_eq(instance, valid[_i].instance);
        ck_assert_pstr_eq(template, valid[_i].template);
}

static const char* const invalid[] = {
        NULL, "", "a", ".service", "@a.service", "a.conf", "a b.service", "a/b.service",
};

TEST_EACH(invalid, invalid) {
        _cleanup_free_ char *instance = NULL;

        ck_assert(!unit_name_is_valid(invalid[_i], UNIT_NAME_ANY));
        ck_assert_int_eq(unit_name_to_instance(invalid[_i], &instance), -EINVAL);
}

TEST(length_limit) {
        _cleanup_free_ char *name = NULL;

        ck_assert_ok(strextendf(&name, "%0*d.service", (int) (UNIT_NAME_MAX - STRLEN(".service")), 0));
        ck_assert(!unit_name_is_valid(name, UNIT_NAME_ANY));
        ck_assert(unit_name_is_valid(name + 1, UNIT_NAME_ANY));
}

static const struct {
        const char *typed, *name;
        int result;
} typed[] = {
        { "a.socket", "a.socket",            0       },
        { "a.b",      "a.b.service",         1       },
        { "a@",       "a@.service",          1       },
        { "a@b c/d",  "a@b\\x20c-d.service", 1       },
        { "@a",       NULL,                  -EINVAL },
        { "",         NULL,                  -EINVAL },
};

TEST_EACH(mangle, typed) {
        _cleanup_free_ char *name = NULL;

        ck_assert_int_eq(unit_name_mangle_with_suffix(typed[_i].typed, /* operation= */ NULL, /* flags= */ 0,
                                                      ".service", &name), typed[_i].result);
        ck_assert_pstr_eq(name, typed[_i].name);
}

static const char* const paths[][2] = {
        { "-", "/" }, { "a-b\\x2dc", "/a/b-c" },
        { "" }, { "-a" }, { "a-" }, { "a--b" }, { "a-..-b" }, { "a\\x2" }, { "a\\n" },
};

TEST_EACH(path_unescape, paths) {
        _cleanup_free_ char *path = NULL;

        ck_assert_int_eq(unit_name_path_unescape(paths[_i][0], &path), paths[_i][1] ? 0 : -EINVAL);
        ck_assert_pstr_eq(path, paths[_i][1]);
}

TEST(escape) {
        _cleanup_free_ char *escaped = unit_name_escape(".a.b/c-d@\xff");

        ck_assert_str_eq(escaped, "\\x2ea.b-c\\x2dd\\x40\\xff");
}

TEST(escape_round_trip) {
        for (int i = 0; i < 2000; i++) {
                char text[30];

                random_string(text, sizeof(text), "ax2./-\\@ \n\xff");

                _cleanup_free_ char *escaped = unit_name_escape(text), *unescaped = NULL,
                                    *name = strjoin("a", escaped, ".service");

                ck_assert(unit_name_is_valid(name, UNIT_NAME_PLAIN));
                ck_assert_ok(unit_name_unescape(escaped, &unescaped));
                ck_assert_str_eq(unescaped, text);
        }
}

TEST(object_path) {
        _cleanup_free_ char *path = unit_dbus_path_from_name("1a-2@.service");

        ck_assert_str_eq(path, "/org/freedesktop/systemd1/unit/_31a_2d2_40_2eservice");
}
