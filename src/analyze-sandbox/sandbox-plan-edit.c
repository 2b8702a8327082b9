/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <stdio.h>

#include "alloc-util.h"
#include "memstream-util.h"
#include "sandbox-plan-edit.h"
#include "string-util.h"
#include "strv.h"

void sandbox_plan_done(SandboxPlan *p) {
        assert(p);

        FOREACH_ARRAY(e, p->entries, p->n_entries)
                free(e->value);
        free(p->entries);

        FOREACH_ARRAY(c, p->claims, p->n_claims) {
                free(c->root);
                free(c->what);
        }
        free(p->claims);

        free(p->record);
        strv_free(p->files);
        strv_free(p->notes);
        *p = (SandboxPlan) {};
}

bool sandbox_plan_check(SandboxPlan *p, int r) {
        if (r < 0 && p->error == 0)
                p->error = r;

        return r >= 0;
}

const char* sandbox_entry_value(const SandboxEntry *e) {
        return e->value ?: e->line->value;
}

bool sandbox_entry_is_written(const SandboxEntry *e) {
        return IN_SET(e->fate, SANDBOX_CARRIED, SANDBOX_ADDED);
}

void sandbox_plan_add(
                SandboxPlan *p,
                SandboxPlace place,
                const char *reason,
                const char *key,
                const char *format,
                ...) {

        char *value;
        va_list ap;

        if (!sandbox_plan_check(p, GREEDY_REALLOC(p->entries, p->n_entries + 1) ? 0 : -ENOMEM))
                return;

        va_start(ap, format);
        int r = vasprintf(&value, format, ap);
        va_end(ap);

        if (sandbox_plan_check(p, r < 0 ? -ENOMEM : 0))
                p->entries[p->n_entries++] = (SandboxEntry) {
                        .key = key,
                        .value = value,
                        .fate = SANDBOX_ADDED,
                        .place = place,
                        .reason = reason,
                };
}

void sandbox_plan_add_bind(
                SandboxPlan *p,
                const char *reason,
                const char *key,
                const char *source,
                const char *destination) {

        _cleanup_free_ char *from = NULL, *to = NULL;

        if (sandbox_plan_check(p, source && destination ? 0 : -ENOMEM) &&
            sandbox_plan_check(p, sandbox_escape_value(source, SANDBOX_SYNTAX_TUPLES, &from)) &&
            sandbox_plan_check(p, sandbox_escape_value(destination, SANDBOX_SYNTAX_TUPLES, &to)))
                sandbox_plan_add(p, SANDBOX_IN_SERVICE, reason, key, "%s%s%s", from,
                                 streq(from, to) ? "" : ":", streq(from, to) ? "" : to);
}

/* Stands in for a variable that the manager would set, so the unit's own Environment= goes first. */
void sandbox_plan_add_variable(SandboxPlan *p, const char *reason, const char *name, const char *value) {
        _cleanup_free_ char *own = NULL, *escaped = NULL;

        if (sandbox_plan_check(p, value ? sandbox_unit_variable(&p->service->unit, name, &own) : -ENOMEM) &&
            !own &&
            sandbox_plan_check(p, sandbox_escape_value(value, SANDBOX_SYNTAX_C_WORDS, &escaped)))
                sandbox_plan_add(p, SANDBOX_IN_SERVICE, reason, "Environment", "%s=%s", name, escaped);
}

/* Resets stay, since they may also reset other settings. */
void sandbox_plan_set_fate(SandboxPlan *p, const char *key, SandboxFate fate, const char *reason) {
        FOREACH_ARRAY(e, p->entries, p->n_entries)
                if (e->fate == SANDBOX_CARRIED && sandbox_line_is(e->line, key) && !isempty(e->line->value)) {
                        e->fate = fate;
                        e->reason = reason;
                }
}

void sandbox_plan_claim(SandboxPlan *p, SandboxClaimKind kind, const char *root, const char *what) {
        if (!sandbox_plan_check(p, what && GREEDY_REALLOC(p->claims, p->n_claims + 1) ? 0 : -ENOMEM))
                return;

        SandboxClaim *c = p->claims + p->n_claims++;
        *c = (SandboxClaim) { .kind = kind, .root = strdup(root ?: "/"), .what = strdup(what) };
        sandbox_plan_check(p, c->root && c->what ? 0 : -ENOMEM);
}

void sandbox_plan_add_file(SandboxPlan *p, const char *name, const char *content) {
        sandbox_plan_check(p, content ? strv_extend_many(&p->files, name, content) : -ENOMEM);
}

void sandbox_plan_note(SandboxPlan *p, const char *format, ...) {
        va_list ap;

        va_start(ap, format);
        char *note = sandbox_format_printable(format, ap);
        va_end(ap);

        sandbox_plan_check(p, note ? strv_consume(&p->notes, note) : -ENOMEM);
}

int sandbox_plan_render(const SandboxPlan *p, bool loadable, char **ret) {
        _cleanup_(memstream_done) MemStream m = {};
        unsigned number = 0;

        assert(p);
        assert(ret);

        FILE *f = memstream_init(&m);
        if (!f)
                return -ENOMEM;

        for (SandboxPlace place = 0; place < _SANDBOX_PLACE_MAX; place++) {
                if (IN_SET(place, SANDBOX_IN_UNIT, SANDBOX_IN_DEFAULTS)) {
                        fputs(place == SANDBOX_IN_UNIT ? "[Unit]\n" : "[Service]\n", f);
                        number++;
                }

                FOREACH_ARRAY(e, p->entries, p->n_entries) {
                        /* A line that we replace is still the manager's to judge. */
                        if (e->place != place ||
                            !(sandbox_entry_is_written(e) || (!loadable && e->fate == SANDBOX_REWRITTEN)))
                                continue;

                        const char *value = sandbox_entry_value(e);

                        /* Whatever went wrong before, a value must never become a line of its own. */
                        if (strpbrk(value, NEWLINE))
                                return -EILSEQ;

                        /* The space keeps a final backslash from joining the next line. */
                        fprintf(f, "%s=%s%s\n",
                                place == SANDBOX_IN_COMMAND && !loadable ? "ExecStartPre" : e->key,
                                value, endswith(value, "\\") ? " " : "");
                        e->number = ++number;
                }
        }

        return memstream_finalize(&m, ret, /* ret_size= */ NULL);
}
