/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The input is a unit's name and, after a line break, a value. The manager splits a value and then expands
 * each word. The twin must get the same words from the pinned value as the service from the written one. */

#include "alloc-util.h"
#include "fuzz.h"
#include "sandbox-specifier.h"
#include "string-util.h"
#include "strv.h"
#include "unit-name.h"
#include "utf8.h"

static const SandboxSpecifiers twin = {
        .unit = "twin.service",
        .fragment = "/transient/twin.service",
        .scope = RUNTIME_SCOPE_SYSTEM,
        .version = 262,
};

/* A known limit: a specifier that forms only when quotes and escapes are removed is not pinned. */
static bool may_disguise_specifier(const char *value) {
        FOREACH_STRING(spelling, "%\\", "%\"", "%'", "\\x25", "\\045", "\\u0025", "\\U00000025")
                if (strstr(value, spelling))
                        return true;

        return false;
}

static void check_syntax(const SandboxSpecifiers *service, const char *value, SandboxSyntax syntax) {
        _cleanup_strv_free_ char **written = NULL, **carried = NULL;
        _cleanup_free_ char *pinned = NULL;

        int r = sandbox_specifiers_pin(service, value, syntax, &pinned);
        if (r < 0) {
                assert_se(IN_SET(r, -EILSEQ, -E2BIG));
                return;
        }

        assert_se(!strpbrk(pinned, NEWLINE) && utf8_is_valid(pinned));

        /* An empty value is a reset. */
        assert_se(isempty(pinned) == isempty(value));

        if (syntax == SANDBOX_SYNTAX_PLAIN)
                assert_same(pinned, value);
        if (syntax < SANDBOX_SYNTAX_WORDS || syntax > SANDBOX_SYNTAX_NESTED ||
            may_disguise_specifier(value) || !split_as_manager(value, syntax, &written))
                return;

        assert_se(split_as_manager(pinned, syntax, &carried));
        assert_se(strv_length(carried) == strv_length(written));

        for (size_t i = 0; written && written[i]; i++) {
                _cleanup_free_ char *expected = NULL, *actual = NULL;

                if (sandbox_specifiers_pin(service, written[i], SANDBOX_SYNTAX_WHOLE, &expected) < 0)
                        continue;

                assert_se(sandbox_specifiers_pin(&twin, carried[i], SANDBOX_SYNTAX_WHOLE, &actual) >= 0);
                assert_same(actual, expected);
        }
}

static void check_resolve(const SandboxSpecifiers *service, const char *value) {
        _cleanup_free_ char *resolved = NULL, *escaped = NULL, *back = NULL;

        int r = sandbox_specifiers_resolve(service, value, &resolved);
        assert_se(r >= 0 || r == -EBADSLT);

        assert_se(sandbox_escape_value(value, SANDBOX_SYNTAX_WHOLE, &escaped) >= 0);
        assert_se(sandbox_specifiers_resolve(service, escaped, &back) >= 0);
        assert_same(back, value);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
        _cleanup_free_ char *name = copy_input(data, size);

        char *value = strchr(name, '\n');
        if (!value)
                return 0;

        *value++ = '\0';
        value[strcspn(value, NEWLINE)] = '\0';

        /* Nothing else gets past the reader. */
        if (!unit_name_is_valid(name, UNIT_NAME_PLAIN|UNIT_NAME_INSTANCE) || !endswith(name, ".service") || !utf8_is_valid(value))
                return 0;

        SandboxSpecifiers service = twin;
        service.unit = name;
        service.fragment = "/no such/it's \"100%\":a\\b.service";

        for (SandboxSyntax syntax = SANDBOX_SYNTAX_PLAIN; syntax <= SANDBOX_SYNTAX_CREDENTIAL_DATA; syntax++)
                check_syntax(&service, value, syntax);

        check_resolve(&service, value);
        return 0;
}
