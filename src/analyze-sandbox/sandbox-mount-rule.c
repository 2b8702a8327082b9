/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <stdlib.h>

#include "alloc-util.h"
#include "extract-word.h"
#include "path-util.h"
#include "sandbox-directory.h"
#include "sandbox-mount-rule.h"
#include "string-util.h"
#include "strv.h"

void sandbox_mount_rules_done(SandboxMountRules *rules) {
        assert(rules);

        FOREACH_ARRAY(i, rules->items, rules->n) {
                free(i->path);
                free(i->written);
        }

        free(rules->items);
        *rules = (SandboxMountRules) {};
}

static int add_rule(
                SandboxMountRules *rules,
                const char *path,
                SandboxEffect effects,
                const SandboxLine *l,
                const SandboxRestriction *restriction) {

        if (!path_is_absolute(path))
                return 0;

        if (!GREEDY_REALLOC(rules->items, rules->n + 1))
                return -ENOMEM;

        SandboxMountRule *rule = rules->items + rules->n++;
        *rule = (SandboxMountRule) {
                .path = realpath(path, /* resolved_path= */ NULL) ?: strdup(path),
                .written = strdup(path),
                .effects = effects,
                .line = l,
                .restriction = restriction,
        };

        return rule->path && rule->written ? 0 : -ENOMEM;
}

static int add_rules(
                SandboxMountRules *rules,
                const SandboxUnit *u,
                const SandboxRestriction *restriction,
                const char *paths,
                SandboxEffect effect) {

        _cleanup_(sandbox_items_done) SandboxItems items = {};
        _cleanup_strv_free_ char **fixed = NULL;
        int r;

        if (streq_ptr(paths, "*"))
                r = sandbox_unit_items(u, restriction->key, &items);
        else
                r = strv_split_full(&fixed, strempty(paths), " ", /* flags= */ 0);

        FOREACH_ARRAY(i, items.items, items.n)
                if (r >= 0)
                        r = add_rule(rules, sandbox_item_target(i), effect, i->line, restriction);

        STRV_FOREACH(path, fixed)
                if (r >= 0)
                        r = add_rule(rules, *path, effect, sandbox_restriction_line(u, restriction), restriction);

        return r;
}

static int add_directory_rules(
                SandboxMountRules *rules,
                const SandboxUnit *u,
                const char *key,
                const char *base_specifier) {

        _cleanup_(sandbox_items_done) SandboxItems items = {};
        _cleanup_free_ char *base = NULL;
        int r;

        const SandboxLine *dynamic = sandbox_unit_switch(u, "DynamicUser");

        r = sandbox_unit_items(u, key, &items);
        if (r < 0 || items.n == 0 || sandbox_specifiers_resolve(&u->specifiers, base_specifier, &base) < 0)
                return r;

        FOREACH_ARRAY(i, items.items, items.n) {
                _cleanup_free_ char *path = path_join(base, i->fields[0]), *private = path_join(base, "private");
                if (!path || !private)
                        return -ENOMEM;

                bool read_only = i->fields[1] && streq_ptr(i->fields[2], "ro");

                r = add_rule(rules, path, read_only ? SANDBOX_MAKES_READ_ONLY : SANDBOX_MAKES_WRITABLE,
                             i->line, /* restriction= */ NULL);

                /* The manager mounts a directory noexec where it maps IDs. */
                if (r >= 0 && dynamic)
                        r = add_rule(rules, path, SANDBOX_MAKES_NO_EXEC, dynamic, /* restriction= */ NULL);
                if (r >= 0 && dynamic)
                        r = add_rule(rules, private, SANDBOX_REPLACES|SANDBOX_MAKES_READ_ONLY, dynamic,
                                     /* restriction= */ NULL);
                if (r < 0)
                        return r;
        }

        return 0;
}

int sandbox_mount_rules_collect(SandboxMountRules *rules, const SandboxUnit *u) {
        int r = 0;

        assert(rules);

        SANDBOX_FOREACH_RESTRICTION(i) {
                /* In the order of SandboxEffect */
                const char *paths[] = { i->read_only, i->hidden, i->replaced, i->writable, i->no_exec, i->exec };

                if (!sandbox_restriction_line(u, i))
                        continue;

                for (size_t k = 0; k < ELEMENTSOF(paths) && r >= 0; k++)
                        r = add_rules(rules, u, i, paths[k], 1 << k);
        }

        FOREACH_ELEMENT(type, sandbox_directory_types)
                if (r >= 0)
                        r = add_directory_rules(rules, u, type->key, type->base);
        if (r < 0)
                return r;

        return add_directory_rules(rules, u, "ConfigurationDirectory", "%E");
}

const SandboxMountRule* sandbox_mount_rule_find(
                const SandboxMountRules *rules,
                const char *path,
                SandboxEffect effects) {

        const SandboxMountRule *best = NULL;
        size_t best_rest = SIZE_MAX;

        assert(rules);

        FOREACH_ARRAY(i, rules->items, rules->n) {
                const char *rest = i->effects & effects ? path_startswith(path, i->path) ?:
                        path_startswith(path, i->written) : NULL;

                if (rest && strlen(rest) < best_rest) {
                        best = i;
                        best_rest = strlen(rest);
                }
        }

        return best;
}
