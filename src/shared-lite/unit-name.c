/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "hexdecoct.h"
#include "log.h"
#include "path-util.h"
#include "string-util.h"
#include "strv.h"
#include "unit-name.h"

#define LITERAL_CHARS ALPHANUMERICAL ":_."
#define NAME_CHARS LITERAL_CHARS "-\\@"

static bool has_type_suffix(const char *n) {
        return STRPTR_IN_SET(strrchr(n, '.'),
                             ".automount", ".device", ".mount", ".path", ".scope", ".service",
                             ".slice", ".socket", ".swap", ".target", ".timer");
}

static UnitNameFlags classify(const char *n) {
        if (!n || strlen(n) >= UNIT_NAME_MAX || !in_charset(n, NAME_CHARS) || !has_type_suffix(n))
                return _UNIT_NAME_INVALID;

        const char *at = strchr(n, '@'), *suffix = strrchr(n, '.');
        if (at == n || suffix == n)
                return _UNIT_NAME_INVALID;

        if (!at)
                return UNIT_NAME_PLAIN;

        return at + 1 == suffix ? UNIT_NAME_TEMPLATE : UNIT_NAME_INSTANCE;
}

bool unit_name_is_valid(const char *n, UnitNameFlags flags) {
        UnitNameFlags kind = classify(n);

        return kind > 0 && (kind & flags);
}

static int copy_range(const char *start, const char *end, char **ret) {
        char *copy = strndup(start, end - start);

        assert(ret);

        if (!copy)
                return -ENOMEM;

        *ret = copy;
        return 0;
}

int unit_name_to_prefix(const char *n, char **ret) {
        if (classify(n) < 0)
                return -EINVAL;

        return copy_range(n, strchr(n, '@') ?: strrchr(n, '.'), ret);
}

UnitNameFlags unit_name_to_instance(const char *n, char **ret) {
        UnitNameFlags kind = classify(n);

        assert(ret);

        if (kind < 0)
                return kind;

        if (kind == UNIT_NAME_PLAIN)
                *ret = NULL;
        else if (copy_range(strchr(n, '@') + 1, strrchr(n, '.'), ret) < 0)
                return -ENOMEM;

        return kind;
}

int unit_name_template(const char *f, char **ret) {
        _cleanup_free_ char *name = NULL;

        assert(ret);

        if (!unit_name_is_valid(f, UNIT_NAME_TEMPLATE|UNIT_NAME_INSTANCE))
                return -EINVAL;

        if (copy_range(f, strchr(f, '@') + 1, &name) < 0 || !strextend(&name, strrchr(f, '.')))
                return -ENOMEM;

        *ret = TAKE_PTR(name);
        return 0;
}

static char* escape(const char *text, const char *allowed, bool allow_first_dot) {
        char *escaped = new0(char, 4 * strlen(text) + 1), *out = escaped;

        if (!escaped)
                return NULL;

        for (const char *p = text; *p; p++)
                if (*p == '/')
                        *out++ = '-';
                else if (strchr(allowed, *p) && (p > text || *p != '.' || allow_first_dot))
                        *out++ = *p;
                else
                        out += snprintf(out, sizeof("\\x00"), "\\x%02x", (unsigned) (uint8_t) *p);

        return escaped;
}

char* unit_name_escape(const char *f) {
        return escape(ASSERT_PTR(f), LITERAL_CHARS, /* allow_first_dot= */ false);
}

int unit_name_unescape(const char *f, char **ret) {
        _cleanup_free_ char *text = new0(char, strlen(f) + 1);

        assert(ret);

        if (!text)
                return -ENOMEM;

        for (char *out = text; *f; f++)
                if (*f == '-')
                        *out++ = '/';
                else if (*f != '\\')
                        *out++ = *f;
                else if (f[1] == 'x' && unhexchar(f[2]) >= 0 && unhexchar(f[3]) >= 0) {
                        *out++ = (char) (unhexchar(f[2]) * 16 + unhexchar(f[3]));
                        f += 3;
                } else
                        return -EINVAL;

        *ret = TAKE_PTR(text);
        return 0;
}

int unit_name_path_unescape(const char *f, char **ret) {
        _cleanup_free_ char *relative = NULL, *path = NULL;
        int r;

        assert(ret);

        if (isempty(f))
                return -EINVAL;

        r = unit_name_unescape(streq(f, "-") ? "" : f, &relative);
        if (r < 0)
                return r;

        path = strjoin("/", relative);
        if (!path)
                return -ENOMEM;

        if (endswith(relative, "/") || !path_is_normalized(path))
                return -EINVAL;

        *ret = TAKE_PTR(path);
        return 0;
}

int unit_name_mangle_with_suffix(
                const char *name,
                const char *operation,
                unsigned flags,
                const char *suffix,
                char **ret) {

        _cleanup_free_ char *mangled = NULL;

        assert(flags == 0);
        assert(suffix);
        assert(ret);

        if (isempty(name) || path_is_absolute(name))
                return -EINVAL;

        mangled = escape(name, NAME_CHARS, /* allow_first_dot= */ true);
        if (!mangled)
                return -ENOMEM;

        if (!streq(mangled, name))
                log_full(LOG_DEBUG, "Not a valid unit name, reading it as %s.", mangled);

        if (classify(mangled) < 0 && !strextend(&mangled, suffix))
                return -ENOMEM;

        if (classify(mangled) < 0)
                return -EINVAL;

        *ret = TAKE_PTR(mangled);
        return !streq(*ret, name);
}
