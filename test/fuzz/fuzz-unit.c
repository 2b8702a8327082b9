/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The input is a unit file. Its last byte also picks the circumstances, so that a seed is an ordinary unit. */

#include <stdio.h>

#include "alloc-util.h"
#include "conf-parser.h"
#include "fd-util.h"
#include "fuzz.h"
#include "log.h"
#include "sandbox-plan.h"
#include "sandbox-restriction.h"
#include "sandbox-unit-file.h"
#include "string-util.h"
#include "strv.h"

enum {
        AS_DROP_IN   = 1 << 0,
        AS_INSTANCE  = 1 << 1,
        AS_USER      = 1 << 2,
        RUNNING      = 1 << 3,
        OWN_COMMANDS = 1 << 4,
        EXISTING     = 1 << 5,
        OWNED        = 1 << 6,
        OLD_MANAGER  = 1 << 7,
};

static void check_lines(const SandboxUnit *u) {
        unsigned number = 0;

        FOREACH_ARRAY(i, u->lines, u->n_lines) {
                _cleanup_(sandbox_items_done) SandboxItems items = {};
                const SandboxLine *l = *i;

                assert_se(l->number > number);
                number = l->number;

                assert_se(l->ignored || sandbox_key_is_valid(l->key));
                assert_printable(SANDBOX_FORMAT_LINE(l));

                _cleanup_free_ char *shown = sandbox_value_to_display(l->key, l->value);
                assert_printable(shown);
                assert_se(!sandbox_line_is_secret(l) || isempty(shown) || endswith(shown, "(hidden)"));

                if (!l->setting || l->ignored)
                        continue;

                assert_se(sandbox_line_items(u, l, &items) >= 0);
                FOREACH_ARRAY(item, items.items, items.n)
                        assert_se(item->line == l && !strv_isempty(item->fields));
        }

        SANDBOX_FOREACH_RESTRICTION(i) {
                const SandboxLine *l = sandbox_restriction_line(u, i);

                assert_se(!l || (!l->ignored && (sandbox_line_is(l, i->key) || sandbox_line_is(l, "DynamicUser"))));
        }
}

typedef struct Reading {
        const SandboxPlan *plan;
        size_t n_assignments;
        const SandboxEntry *last;
} Reading;

static int compare_assignment(CONFIG_PARSER_ARGUMENTS) {
        Reading *reading = ASSERT_PTR(userdata);

        reading->last = NULL;
        FOREACH_ARRAY(e, reading->plan->entries, reading->plan->n_entries)
                if (e->number == line)
                        reading->last = e;

        const SandboxEntry *e = reading->last;

        assert_se(e && sandbox_entry_is_written(e));
        assert_same(section, e->place == SANDBOX_IN_UNIT ? "Unit" : "Service");
        assert_same(lvalue, e->key);
        assert_same(rvalue, sandbox_entry_value(e));

        reading->n_assignments++;
        return 0;
}

static int lookup_any(
                const void *table,
                const char *section,
                const char *lvalue,
                ConfigParserCallback *ret_func,
                int *ret_ltype,
                void **ret_data,
                void *userdata) {

        *ret_func = compare_assignment;
        *ret_ltype = 0;
        *ret_data = NULL;
        return 1;
}

static void check_drop_in(const SandboxPlan *p) {
        _cleanup_free_ char *text = NULL, *harmless = NULL;
        size_t n_written = 0, n_lines = 0;
        Reading reading = { .plan = p };

        assert_se(sandbox_plan_render(p, /* loadable= */ false, &harmless) >= 0);
        assert_se(!strstr(harmless, "\nExecStart="));

        assert_se(sandbox_plan_render(p, /* loadable= */ true, &text) >= 0);

        _cleanup_fclose_ FILE *f = fmemopen(text, strlen(text), "r");
        assert_se(f);
        assert_se(config_parse(p->twin, "drop-in", f, /* sections= */ NULL, lookup_any, /* table= */ NULL,
                               /* flags= */ 0, &reading, /* ret_stat= */ NULL) >= 0);

        FOREACH_ARRAY(e, p->entries, p->n_entries) {
                n_written += sandbox_entry_is_written(e);

                if (e->fate == SANDBOX_CARRIED && e->line->setting)
                        assert_se(!IN_SET(e->line->setting->class, SANDBOX_LIFECYCLE, SANDBOX_HARMFUL, SANDBOX_STREAM));
        }

        for (const char *c = text; (c = strpbrk(c, NEWLINE)); c++)
                n_lines++;

        assert_se(reading.n_assignments == n_written);
        assert_se(n_lines == n_written + 2); /* The section headers */
        assert_se(reading.last->number == n_lines && streq(reading.last->key, "ExecStart"));
}

static void check_plan(SandboxService *s, unsigned flags) {
        _cleanup_(sandbox_identity_done) SandboxIdentity identity = {};
        _cleanup_(sandbox_directories_done) SandboxDirectories directories = {};
        _cleanup_(sandbox_plan_done) SandboxPlan plan = {};

        /* Only the system manager is ever asked about an owner, so this one is never connected to. */
        SandboxManager manager = { .scope = RUNTIME_SCOPE_USER, .version = s->unit.specifiers.version };

        assert_se(sandbox_identity_from_unit(&s->unit, &identity) >= 0);
        if (sandbox_survey_directories(&directories, &manager, s, &identity) < 0)
                return;

        FOREACH_ARRAY(d, directories.items, directories.n) {
                d->exists = flags & EXISTING;
                d->is_owned = d->exists && (flags & OWNED);
                d->is_private = d->exists && identity.dynamic;
                d->mode = 0755;
        }

        char **command = STRV_MAKE("/bin/echo", "a b\n;");
        SandboxSurvey survey = {
                .runtime_directory = "/run",
                .identity = identity,
                .directories = directories,
                .program = { .path = command[0], .argv = command },
                .user_namespaces = flags & AS_USER ? SANDBOX_USER_NAMESPACES_AVAILABLE : SANDBOX_USER_NAMESPACES_NOT_NEEDED,
        };
        SandboxRequest request = {
                .commands = flags & OWN_COMMANDS ? SANDBOX_RUN_OWN : SANDBOX_RUN_GIVEN,
                .command = command,
                .force = true,
        };

        if (sandbox_plan_make(&plan, s, &request, &survey) < 0)
                return;

        STRV_FOREACH(note, plan.notes)
                assert_printable(*note);

        check_drop_in(&plan);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
        if (size == 0)
                return 0;

        unsigned flags = data[size - 1];
        _cleanup_free_ char *text = copy_input(data, size);
        SandboxService s = { .running = flags & RUNNING };

        log_set_max_level(LOG_CRIT);

        s.unit.id = strdup(flags & AS_INSTANCE ? "web-app@a\\x20b\\x22-c:\\x25n\\x5c.service" : "app.service");
        assert_se(s.unit.id);
        s.unit.specifiers = (SandboxSpecifiers) {
                .unit = s.unit.id,
                .fragment = "/no such/app.service",
                .scope = flags & AS_USER ? RUNTIME_SCOPE_USER : RUNTIME_SCOPE_SYSTEM,
                .version = flags & OLD_MANAGER ? 247 : 262,
        };

        if (sandbox_unit_parse(&s.unit, "\033[1m.service", flags & AS_DROP_IN ? SANDBOX_FILE_DROP_IN : SANDBOX_FILE_GIVEN, text, size - 1) >= 0) {
                check_lines(&s.unit);
                check_plan(&s, flags);
        }

        sandbox_unit_done(&s.unit);
        return 0;
}
