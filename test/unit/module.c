/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "module.h"
#include "sandbox-unit-file.h"
#include "strv.h"

SandboxUnit empty_unit(const char *name) {
        char *id = strdup(name);

        ck_assert_ptr_nonnull(id);
        return (SandboxUnit) { .id = id, .specifiers = { .unit = id, .scope = RUNTIME_SCOPE_SYSTEM, .version = 262 } };
}

SandboxUnit make_unit(const char *text) {
        _cleanup_free_ char *file = strjoin("[Service]\n", text);
        SandboxUnit u = empty_unit("app.service");

        ck_assert_ok(sandbox_unit_parse(&u, u.id, SANDBOX_FILE_FRAGMENT, file, strlen(file)));
        return u;
}

unsigned line_number(const SandboxLine *l) {
        return l ? l->number : 0;
}

void assert_strv(char * const *l, const char *expected) {
        _cleanup_free_ char *joined = strv_join(l, "|");

        ck_assert_str_eq(joined, expected);
}

void assert_contains(const char *text, const char *part) {
        ck_assert_msg(text && strstr(text, part), "No \"%s\" in:\n%.2000s", part, strna(text));
}
