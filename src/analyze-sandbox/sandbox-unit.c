/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <stdio.h>

#include "alloc-util.h"
#include "extract-word.h"
#include "log.h"
#include "parse-util.h"
#include "sandbox-unit.h"
#include "string-util.h"
#include "strv.h"

#define EXPANDED_BYTES_MAX (16U * 1024U * 1024U)

static SandboxLine* line_free(SandboxLine *l) {
        if (!l)
                return NULL;

        free(l->key);
        free(l->written);
        free(l->value);
        free(l->ignored);
        free(l->complaint);
        return mfree(l);
}

DEFINE_TRIVIAL_CLEANUP_FUNC(SandboxLine*, line_free);

void sandbox_unit_done(SandboxUnit *u) {
        assert(u);

        FOREACH_ARRAY(l, u->lines, u->n_lines)
                line_free(*l);

        FOREACH_ARRAY(file, u->files, u->n_files)
                free(*file);

        free(u->lines);
        free(u->id);
        free(u->files);
        *u = (SandboxUnit) {};
}

const char* sandbox_unit_add_file(SandboxUnit *u, const char *path) {
        assert(u);
        assert(path);

        if (!GREEDY_REALLOC(u->files, u->n_files + 1))
                return NULL;

        char *copy = strdup(path);
        if (copy)
                u->files[u->n_files++] = copy;

        return copy;
}

int sandbox_unit_add_line(
                SandboxUnit *u,
                SandboxOrigin origin,
                const char *file,
                unsigned number,
                const char *key,
                const char *written,
                SandboxLine **ret) {

        _cleanup_(line_freep) SandboxLine *l = NULL;
        int r;

        assert(u);
        assert(key);
        assert(written);

        if (u->n_lines >= SANDBOX_LINES_MAX || u->n_bytes > EXPANDED_BYTES_MAX)
                return log_error_errno(SYNTHETIC_ERRNO(E2BIG),
                                       "%s:%u: The service has more than %u lines or 16M of settings.",
                                       SANDBOX_SAFE(file), number, SANDBOX_LINES_MAX);

        l = new(SandboxLine, 1);
        if (!l)
                return log_oom();

        *l = (SandboxLine) {
                .key = strdup(key),
                .written = strdup(written),
                .setting = sandbox_setting_find(key),
                .origin = origin,
                .file = file,
                .number = number,
        };
        if (!l->key || !l->written || !GREEDY_REALLOC(u->lines, u->n_lines + 1))
                return log_oom();

        /* A key that is newer than our table most likely takes a path or a name. */
        SandboxSyntax syntax = l->setting ? l->setting->syntax : SANDBOX_SYNTAX_WHOLE;

        r = sandbox_specifiers_pin(&u->specifiers, written, syntax, &l->value);
        if (r == -EILSEQ)
                return log_error_errno(r, "%s: The unit's name has characters that this setting cannot hold.",
                                       SANDBOX_FORMAT_LINE(l));
        if (r == -E2BIG)
                return log_error_errno(r, "%s: Line too long once its specifiers are expanded.",
                                       SANDBOX_FORMAT_LINE(l));
        if (r < 0)
                return log_oom();

        u->n_bytes += strlen(l->value);

        if (ret)
                *ret = l;

        u->lines[u->n_lines++] = TAKE_PTR(l);
        return 0;
}

int sandbox_unit_add_assignment(SandboxUnit *u, SandboxOrigin origin, const char *assignment) {
        const char *equals = ASSERT_PTR(strchr(assignment, '='));

        _cleanup_free_ char *key = strndup(assignment, equals - assignment);
        if (!key)
                return log_oom();

        return sandbox_unit_add_line(u, origin, /* file= */ NULL, /* number= */ 0, key, equals + 1,
                                     /* ret= */ NULL);
}

void sandbox_unit_remove_trials(SandboxUnit *u, size_t n_lines) {
        assert(u);

        while (u->n_lines > n_lines && u->lines[u->n_lines - 1]->origin == SANDBOX_FROM_TRIAL)
                line_free(u->lines[--u->n_lines]);
}

bool sandbox_line_is(const SandboxLine *l, const char *key) {
        assert(l);

        return streq(l->setting && l->setting->alias_of ? l->setting->alias_of : l->key, key);
}

static bool key_is_secret(const char *key) {
        /* By prefix and in any case, so that a mistyped key does not give its value away. */
        return strncasecmp(key, "SetCred", STRLEN("SetCred")) == 0 ||
                STR_IN_SET(key, "StandardInputText", "StandardInputData");
}

bool sandbox_line_is_secret(const SandboxLine *l) {
        return key_is_secret(ASSERT_PTR(l)->key);
}

char* sandbox_value_to_display(const char *key, const char *value) {
        _cleanup_free_ char *hidden = NULL;

        if (!key_is_secret(key) || isempty(value))
                return sandbox_escape_unprintable(value);

        const char *colon = startswith(key, "Standard") ? NULL : strchr(value, ':');
        if (asprintf(&hidden, "%.*s(hidden)", colon ? (int) (colon + 1 - value) : 0, value) < 0)
                return NULL;

        return sandbox_escape_unprintable(hidden);
}

const char* sandbox_line_format(char buffer[static SANDBOX_SAFE_MAX], const SandboxLine *l) {
        _cleanup_free_ char *value = sandbox_value_to_display(l->key, l->written), *text = NULL;
        int r;

        if (l->origin != SANDBOX_FROM_FILE)
                r = asprintf(&text, "-p %s=%s", l->key, strna(value));
        else if (isempty(l->key))
                r = asprintf(&text, "%s:%u", l->file, l->number);
        else
                r = asprintf(&text, "%s:%u  %s=%s", l->file, l->number, l->key, strna(value));

        return sandbox_format_safe(buffer, r < 0 ? l->key : text);
}

static bool line_sets(const SandboxUnit *u, const SandboxLine *l, const char *key) {
        return l->setting && sandbox_line_is(l, key) && !l->dropped && !l->ignored &&
                u->specifiers.version > l->setting->absent_until;
}

const SandboxLine* sandbox_unit_last_or_reset(const SandboxUnit *u, const char *key) {
        assert(u);

        for (size_t i = u->n_lines; i > 0; i--)
                if (line_sets(u, u->lines[i - 1], key))
                        return u->lines[i - 1];

        return NULL;
}

const SandboxLine* sandbox_unit_last(const SandboxUnit *u, const char *key) {
        const SandboxLine *l = sandbox_unit_last_or_reset(u, key);

        return l && !isempty(l->value) ? l : NULL;
}

/* Returns whether the word turns the setting on, or -EINVAL if the manager would ignore it. */
static int parse_switch(const SandboxUnit *u, const char *key, const char *word) {
        static const struct {
                const char *key, *word;
                bool on;
                unsigned absent_until;
        } table[] = {
                { "DevicePolicy",         "auto",         false,   0 },
                { "DevicePolicy",         "closed",       true,    0 },
                { "DevicePolicy",         "strict",       true,    0 },
                { "PrivateTmp",           "disconnected", true,  256 },
                { "PrivateUsers",         "full",         true,  257 },
                { "PrivateUsers",         "identity",     true,  256 },
                { "PrivateUsers",         "managed",      true,  257 },
                { "PrivateUsers",         "self",         true,  256 },
                { "ProcSubset",           "all",          false,   0 },
                { "ProcSubset",           "pid",          true,    0 },
                { "ProtectControlGroups", "private",      true,  256 },
                { "ProtectControlGroups", "strict",       true,  256 },
                { "ProtectHome",          "read-only",    true,    0 },
                { "ProtectHome",          "tmpfs",        true,    0 },
                { "ProtectHostname",      "private",      true,  257 },
                { "ProtectProc",          "default",      false,   0 },
                { "ProtectProc",          "invisible",    true,    0 },
                { "ProtectProc",          "noaccess",     true,    0 },
                { "ProtectProc",          "ptraceable",   true,    0 },
                { "ProtectSystem",        "full",         true,    0 },
                { "ProtectSystem",        "strict",       true,    0 },
                { "RuntimeDirectoryPreserve", "restart",  true,    0 },
        };

        if (streq(key, "ProtectHostname") && strchr(word, ':') && u->specifiers.version > 257)
                return true;

        FOREACH_ELEMENT(i, table)
                if (streq(i->key, key) && streq(i->word, word) && u->specifiers.version > i->absent_until)
                        return i->on;

        return STR_IN_SET(key, "DevicePolicy", "ProcSubset", "ProtectProc") ? -EINVAL : parse_boolean(word);
}

const SandboxLine* sandbox_unit_switch(const SandboxUnit *u, const char *key) {
        assert(u);

        for (size_t i = u->n_lines; i > 0; i--) {
                const SandboxLine *l = u->lines[i - 1];

                int r = line_sets(u, l, key) ? parse_switch(u, key, l->value) : -EINVAL;
                if (r >= 0)
                        return r > 0 ? l : NULL;
        }

        return NULL;
}

const SandboxLine* sandbox_unit_next(const SandboxUnit *u, const char *key, size_t *iterator) {
        assert(u);
        assert(iterator);

        /* Both kinds of bind mounts are one list, as are both kinds of each source of credentials. */
        static const char* const shared_lists[][2] = {
                { "BindPaths",      "BindReadOnlyPaths"       },
                { "LoadCredential", "LoadCredentialEncrypted" },
                { "SetCredential",  "SetCredentialEncrypted"  },
        };

        if (*iterator == 0) {
                const char *sibling = key;

                FOREACH_ELEMENT(pair, shared_lists)
                        if (STR_IN_SET(key, (*pair)[0], (*pair)[1]))
                                sibling = (*pair)[streq(key, (*pair)[0])];

                for (size_t i = 0; i < u->n_lines; i++)
                        if (isempty(u->lines[i]->value) &&
                            (line_sets(u, u->lines[i], key) || line_sets(u, u->lines[i], sibling)))
                                *iterator = i + 1;
        }

        while (*iterator < u->n_lines) {
                const SandboxLine *l = u->lines[(*iterator)++];

                if (line_sets(u, l, key))
                        return l;
        }

        return NULL;
}

int sandbox_unit_string(const SandboxUnit *u, const char *key, char **ret) {
        assert(ret);

        const SandboxLine *l = sandbox_unit_last(u, key);
        if (!l) {
                *ret = NULL;
                return 0;
        }

        int r = sandbox_specifiers_resolve(&u->specifiers, l->value, ret);
        return r == -EBADSLT ? strdup_to(ret, l->value) : r;
}

void sandbox_items_done(SandboxItems *items) {
        assert(items);

        FOREACH_ARRAY(i, items->items, items->n)
                strv_free(i->fields);

        free(items->items);
        *items = (SandboxItems) {};
}

static int split_word(const char *word, SandboxSyntax syntax, char ***ret) {
        switch (syntax) {

        case SANDBOX_SYNTAX_TUPLES:
                return strv_split_full(ret, word, ":", EXTRACT_CUNESCAPE|EXTRACT_UNESCAPE_SEPARATORS|
                                                       EXTRACT_UNESCAPE_RELAX|EXTRACT_DONT_COALESCE_SEPARATORS);

        case SANDBOX_SYNTAX_NESTED:
        case SANDBOX_SYNTAX_FIELDS:
                return strv_split_full(ret, word, ":", EXTRACT_DONT_COALESCE_SEPARATORS);

        case SANDBOX_SYNTAX_CREDENTIAL_PATH: {
                _cleanup_free_ char *id = NULL;

                int r = extract_first_word(&word, &id, ":", EXTRACT_DONT_COALESCE_SEPARATORS);
                if (r <= 0)
                        return r < 0 ? r : -EINVAL;

                *ret = strv_new(id, word);
                return *ret ? 0 : -ENOMEM;
        }

        default:
                *ret = strv_new(word);
                return *ret ? 0 : -ENOMEM;
        }
}

static int add_item(const SandboxUnit *u, const SandboxLine *l, const char *word, SandboxItems *items) {
        _cleanup_strv_free_ char **fields = NULL;
        bool unresolved = false;
        int r;

        r = split_word(word, l->setting->syntax, &fields);
        if (r == -ENOMEM)
                return r;
        if (r < 0 || strv_isempty(fields))
                return 0;

        STRV_FOREACH(field, fields) {
                _cleanup_free_ char *resolved = NULL;

                r = sandbox_specifiers_resolve(&u->specifiers, *field, &resolved);
                if (r == -EBADSLT)
                        unresolved = true;
                else if (r < 0)
                        return r;
                else
                        free_and_replace(*field, resolved);
        }

        if (!GREEDY_REALLOC(items->items, items->n + 1))
                return -ENOMEM;

        items->items[items->n++] = (SandboxItem) { .line = l, .fields = TAKE_PTR(fields),
                                                   .unresolved = unresolved };
        return 0;
}

int sandbox_line_items(const SandboxUnit *u, const SandboxLine *l, SandboxItems *items) {
        int r;

        assert(l);
        assert(l->setting);
        assert(items);

        SandboxSyntax syntax = l->setting->syntax;
        if (syntax != SANDBOX_SYNTAX_PLAIN && !sandbox_syntax_has_quotes(syntax))
                return add_item(u, l, l->value, items);

        ExtractFlags flags = EXTRACT_UNQUOTE |
                (syntax == SANDBOX_SYNTAX_C_WORDS ? EXTRACT_CUNESCAPE : 0) |
                (syntax == SANDBOX_SYNTAX_TUPLES ? EXTRACT_RETAIN_ESCAPE : 0);

        for (const char *p = l->value;;) {
                _cleanup_free_ char *word = NULL;

                /* Like the manager, keep the words before one that cannot be parsed. */
                r = extract_first_word(&p, &word, /* separators= */ NULL, flags);
                if (r <= 0)
                        return r == -ENOMEM ? r : 0;

                r = add_item(u, l, word, items);
                if (r < 0)
                        return r;
        }
}

int sandbox_unit_items(const SandboxUnit *u, const char *key, SandboxItems *items) {
        SANDBOX_FOREACH_LINE(l, u, key) {
                int r = sandbox_line_items(u, l, items);
                if (r < 0)
                        return r;
        }

        return 0;
}

const char* sandbox_item_target(const SandboxItem *item) {
        bool has_source = item->line->setting->syntax == SANDBOX_SYNTAX_TUPLES && !isempty(item->fields[1]);
        const char *path = item->fields[has_source];

        return path + strspn(path, "-+");
}

int sandbox_unit_variable(const SandboxUnit *u, const char *name, char **ret) {
        _cleanup_(sandbox_items_done) SandboxItems items = {};
        const char *value = NULL;
        int r;

        r = sandbox_unit_items(u, "Environment", &items);
        if (r < 0)
                return r;

        FOREACH_ARRAY(i, items.items, items.n) {
                const char *rest = startswith(i->fields[0], name);

                if (rest && *rest == '=')
                        value = rest + 1;
        }

        return strdup_to(ret, value);
}
