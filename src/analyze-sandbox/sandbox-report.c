/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <stdio.h>
#include <unistd.h>

#include "alloc-util.h"
#include "ansi-color.h"
#include "fileio.h"
#include "log.h"
#include "pretty-print.h"
#include "sandbox-report.h"
#include "string-util.h"
#include "strv.h"
#include "user-util.h"

#define SUMMARY_ITEMS_MAX 12U

static const char* const fate_table[_SANDBOX_FATE_MAX] = {
        [SANDBOX_CARRIED]   = "carried",
        [SANDBOX_REWRITTEN] = "rewritten",
        [SANDBOX_ADDED]     = "added",
        [SANDBOX_LEFT_OUT]  = "left-out",
        [SANDBOX_IGNORED]   = "ignored",
};

static bool is_unknown(const SandboxPlan *p, const SandboxEntry *e) {
        return e->line && e->fate == SANDBOX_CARRIED &&
                (!e->line->setting || p->service->unit.specifiers.version <= e->line->setting->absent_until);
}

/* What the manager said goes before what we expect it to do. */
static SandboxFate shown_fate(const SandboxEntry *e) {
        return e->line && e->line->complaint && IN_SET(e->fate, SANDBOX_CARRIED, SANDBOX_REWRITTEN) ?
                SANDBOX_IGNORED : e->fate;
}

static const char* shown_reason(const SandboxEntry *e) {
        return shown_fate(e) != e->fate ? e->line->complaint : e->reason;
}

static char* user_name(const SandboxPlan *p) {
        return p->survey->identity.user ? sandbox_escape_unprintable(p->survey->identity.user) :
                uid_to_name(geteuid());
}

static void add_item(char ***items, const char *key, const char *value) {
        _cleanup_free_ char *item = strjoin(key, "=", strempty(value));

        /* One more than is shown, to know that there are more. */
        if (item && strv_length(*items) <= SUMMARY_ITEMS_MAX && !strv_contains(*items, item))
                (void) strv_consume(items, TAKE_PTR(item));
}

static void log_items(const char *title, char **items) {
        if (!items)
                return;

        bool more = strv_length(items) > SUMMARY_ITEMS_MAX;
        if (more)
                items[SUMMARY_ITEMS_MAX] = mfree(items[SUMMARY_ITEMS_MAX]);

        _cleanup_free_ char *joined = strv_join(items, " ");
        log_info("  %s: %s%s", title, SANDBOX_SAFE(joined), more ? " and more (see --print)" : "");
}

void sandbox_report_summary(const SandboxPlan *p) {
        _cleanup_strv_free_ char **left_out = NULL, **rewritten = NULL, **added = NULL, **unknown = NULL;
        _cleanup_free_ char *user = user_name(p);
        size_t n_applied = 0, n_ignored = 0;

        FOREACH_ARRAY(e, p->entries, p->n_entries) {
                if (is_unknown(p, e))
                        add_item(&unknown, e->key, /* value= */ NULL);
                else if (e->fate == SANDBOX_LEFT_OUT)
                        add_item(&left_out, e->key, /* value= */ NULL);
                else if (e->fate == SANDBOX_REWRITTEN && !STR_IN_SET(e->key, "Type", "DefaultDependencies"))
                        add_item(&rewritten, e->key, /* value= */ NULL);
                else if (e->fate == SANDBOX_ADDED && STR_IN_SET(e->key, "User", "Slice", "Sockets"))
                        /* The others do the work of a rewritten line or of an option. */
                        add_item(&added, e->key, e->value);

                n_applied += IN_SET(shown_fate(e), SANDBOX_CARRIED, SANDBOX_REWRITTEN) && !is_unknown(p, e);
        }

        log_info("Sandbox of %s, as %suser %s: %zu %s.", p->service->unit.id,
                 p->survey->identity.dynamic ? "dynamic " : "",
                 strna(user), n_applied, n_applied == 1 ? "setting applies" : "settings apply");
        log_items("Left out", left_out);
        log_items("Rewritten", rewritten);
        log_items("Added", added);
        log_items("Unknown to systemd", unknown);

        FOREACH_ARRAY(e, p->entries, p->n_entries)
                if (shown_fate(e) == SANDBOX_IGNORED && !is_unknown(p, e) && n_ignored++ < SUMMARY_ITEMS_MAX)
                        log_info("  Ignored by systemd: %s (%s)", SANDBOX_FORMAT_LINE(e->line),
                                 SANDBOX_SAFE(shown_reason(e)));

        STRV_FOREACH(note, p->notes)
                log_info("  %s", *note);
}

/* The strings of an entry, ready to be shown. */
typedef struct Shown {
        char *value, *written, *file, *reason;
} Shown;

static void shown_done(Shown *s) {
        free(s->value);
        free(s->written);
        free(s->file);
        free(s->reason);
}

static int show(const SandboxEntry *e, Shown *s) {
        const char *reason = shown_reason(e);

        s->value = sandbox_value_to_display(e->key, sandbox_entry_value(e));
        if (!s->value)
                return -ENOMEM;

        if (e->line) {
                s->written = sandbox_value_to_display(e->key, e->line->written);
                if (!s->written)
                        return -ENOMEM;
        }

        if (e->line && e->line->file) {
                s->file = sandbox_escape_unprintable(e->line->file);
                if (!s->file)
                        return -ENOMEM;
        }

        if (reason) {
                s->reason = sandbox_escape_unprintable(reason);
                if (!s->reason)
                        return -ENOMEM;
        }

        return 0;
}

int sandbox_flush_answer(void) {
        int r = fflush_and_check(stdout);
        if (r < 0)
                return log_error_errno(r, "Failed to write the answer: %m");

        return 0;
}

int sandbox_print_json(sd_json_variant *v, const SandboxOptions *o) {
        if (o->json_flags & SD_JSON_FORMAT_PRETTY)
                pager_open(o->pager_flags);

        int r = sd_json_variant_dump(v, o->json_flags, stdout, /* prefix= */ NULL);
        if (r < 0)
                return log_error_errno(r, "Failed to write the answer: %m");

        return sandbox_flush_answer();
}

static int plan_to_json(const SandboxPlan *p, sd_json_variant **ret) {
        _cleanup_(sd_json_variant_unrefp) sd_json_variant *settings = NULL;
        _cleanup_free_ char *user = user_name(p);
        int r;

        FOREACH_ARRAY(e, p->entries, p->n_entries) {
                _cleanup_(shown_done) Shown s = {};

                r = show(e, &s);
                if (r < 0)
                        return r;

                r = sd_json_variant_append_arraybo(
                                &settings,
                                SD_JSON_BUILD_PAIR_STRING("key", e->key),
                                SD_JSON_BUILD_PAIR_STRING("value", s.value),
                                SD_JSON_BUILD_PAIR_STRING("written", s.written),
                                SD_JSON_BUILD_PAIR_STRING("file", s.file),
                                SD_JSON_BUILD_PAIR_UNSIGNED("line", e->line ? e->line->number : 0),
                                SD_JSON_BUILD_PAIR_STRING("fate", fate_table[shown_fate(e)]),
                                SD_JSON_BUILD_PAIR_STRING("reason", s.reason));
                if (r < 0)
                        return r;
        }

        return sd_json_buildo(
                        ret,
                        SD_JSON_BUILD_PAIR_STRING("unit", p->service->unit.id),
                        SD_JSON_BUILD_PAIR_STRING("user", user),
                        SD_JSON_BUILD_PAIR_BOOLEAN("dynamic_user", p->survey->identity.dynamic),
                        SD_JSON_BUILD_PAIR_BOOLEAN("running", p->service->running),
                        SD_JSON_BUILD_PAIR_VARIANT("settings", settings),
                        SD_JSON_BUILD_PAIR_STRV("notes", p->notes));
}

static int print_heading(const SandboxEntry *e, const char *file) {
        _cleanup_free_ char *link = NULL;

        /* A link would carry the path raw. */
        if (file && streq(file, e->line->file) && terminal_urlify_path(file, file, &link) < 0)
                return -ENOMEM;

        const char *title = file ?: (e->line ? "Command line" : "Added by sandbox-shell");

        printf("\n%s%s%s\n", ansi_highlight(), link ?: title, ansi_normal());
        return 0;
}

static int print_plan(const SandboxPlan *p) {
        _cleanup_free_ char *user = user_name(p);
        const SandboxEntry *previous = NULL;
        int r;

        printf("Sandbox of %s, as %suser %s\n", p->service->unit.id,
               p->survey->identity.dynamic ? "dynamic " : "", strna(user));

        STRV_FOREACH(note, p->notes)
                printf("  %s\n", *note);

        FOREACH_ARRAY(e, p->entries, p->n_entries) {
                _cleanup_(shown_done) Shown s = {};
                SandboxFate fate = shown_fate(e);

                r = show(e, &s);
                if (r >= 0 && (!previous || !previous->line != !e->line ||
                               (e->line && previous->line->file != e->line->file)))
                        r = print_heading(e, s.file);
                if (r < 0)
                        return r;

                previous = e;

                /* With its file, so that one line of this says it all. */
                if (fate == SANDBOX_IGNORED && s.file)
                        printf("%5u  %s%-9s%s  %s%s%s  %s# %s:%u: %s%s\n", e->line->number,
                               ansi_highlight_red(), fate_table[fate], ansi_normal(),
                               e->key, isempty(e->key) ? "" : "=", s.written, ansi_grey(), s.file,
                               e->line->number, s.reason, ansi_normal());
                else
                        printf("%5.0u  %s%-9s%s  %s=%s%s%s%s%s\n", e->line ? e->line->number : 0,
                               fate == SANDBOX_CARRIED ? ansi_highlight_green() : ansi_highlight_yellow(),
                               fate_table[fate], ansi_normal(),
                               e->key, s.value, s.reason ? ansi_grey() : "", s.reason ? "  # " : "",
                               strempty(s.reason), s.reason ? ansi_normal() : "");
        }

        return 0;
}

int sandbox_report_plan(const SandboxPlan *p, const SandboxOptions *o) {
        _cleanup_(sd_json_variant_unrefp) sd_json_variant *v = NULL;
        int r;

        assert(p);
        assert(o);

        if (!sd_json_format_enabled(o->json_flags)) {
                pager_open(o->pager_flags);
                return print_plan(p) < 0 ? log_oom() : sandbox_flush_answer();
        }

        r = plan_to_json(p, &v);
        if (r < 0)
                return log_error_errno(r, "Failed to build the answer: %m");

        return sandbox_print_json(v, o);
}
