/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <stdio.h>

#include "alloc-util.h"
#include "ansi-color.h"
#include "log.h"
#include "path-util.h"
#include "sandbox-bisect.h"
#include "sandbox-blame.h"
#include "sandbox-report.h"
#include "sandbox-untested.h"
#include "sandbox-why.h"
#include "string-util.h"
#include "strv.h"

static const char* const verdict_table[_SANDBOX_VERDICT_MAX] = {
        [SANDBOX_VERDICT_OK]        = "ok",
        [SANDBOX_VERDICT_SETTINGS]  = "settings",
        [SANDBOX_VERDICT_ELSEWHERE] = "elsewhere",
        [SANDBOX_VERDICT_UNKNOWN]   = "unknown",
};

static const char* const headline_table[_SANDBOX_VERDICT_MAX] = {
        [SANDBOX_VERDICT_OK]        = "works in its sandbox",
        [SANDBOX_VERDICT_SETTINGS]  = "fails because of its sandbox",
        [SANDBOX_VERDICT_ELSEWHERE] = "fails, but not because of its sandbox",
        [SANDBOX_VERDICT_UNKNOWN]   = "fails, and it is not clear why",
};

#define DEFAULT_DROP_IN "override.conf"
#define VERSION_NAMING_DROP_INS 253U
#define IGNORED_LINES_MAX 3U

/* The fix was tried as the last drop-in, so it has to be read after all that set the same. */
static char* name_drop_in(const SandboxFinding *f) {
        const char *last = DEFAULT_DROP_IN;

        FOREACH_ARRAY(i, f->unit->lines, f->unit->n_lines) {
                const SandboxLine *l = *i;

                if (!l->file || l->file == f->unit->files[0] || !endswith(l->file, ".conf") ||
                    strcmp(last_path_component(l->file), last) <= 0)
                        continue;

                STRV_FOREACH(line, f->fix)
                        if (startswith(*line, sandbox_setting_name(l->key)) ||
                            (startswith(*line, "Bind") && startswith(l->key, "Bind")))
                                last = last_path_component(l->file);
        }

        if (streq(last, DEFAULT_DROP_IN))
                return strdup(last);

        _cleanup_free_ char *stem = strndup(last, strlen(last) - STRLEN(".conf"));
        return stem ? strjoin(SANDBOX_SAFE(stem), "_fix.conf") : NULL;
}

static int print_json(const SandboxTrial *t, const SandboxDiagnosis *d, const char *drop_in, bool verified) {
        _cleanup_(sd_json_variant_unrefp) sd_json_variant *v = NULL, *culprits = NULL;
        _cleanup_free_ char *fix = NULL;
        const SandboxFinding *f = &d->finding;
        int r;

        r = sandbox_finding_to_json(f, &culprits, &fix);
        if (r >= 0)
                r = sd_json_buildo(
                                &v,
                                SD_JSON_BUILD_PAIR_STRING("unit", f->unit->id),
                                SD_JSON_BUILD_PAIR_STRING("verdict", verdict_table[d->verdict]),
                                SD_JSON_BUILD_PAIR_STRING("stage", d->in_setup ? "setup" : "run"),
                                SD_JSON_BUILD_PAIR_VARIANT("culprits", culprits),
                                SD_JSON_BUILD_PAIR_STRV("evidence", f->evidence),
                                SD_JSON_BUILD_PAIR_STRING("fix", fix),
                                SD_JSON_BUILD_PAIR_STRING("fix_name", fix ? drop_in : NULL),
                                SD_JSON_BUILD_PAIR_BOOLEAN("fix_verified", verified),
                                SD_JSON_BUILD_PAIR_STRING("advice", f->advice),
                                SD_JSON_BUILD_PAIR_UNSIGNED("runs", t->n_runs));
        if (r < 0)
                return log_error_errno(r, "Failed to build the answer: %m");

        return sandbox_print_json(v, t->options);
}

static void print_fix(const SandboxService *s, const SandboxFinding *f, const char *drop_in, bool verified) {
        _cleanup_free_ char *unit = sandbox_quote_shell(f->unit->id), *name = sandbox_quote_shell(drop_in);
        const char *scope = f->unit->specifiers.scope == RUNTIME_SCOPE_USER ? "--user " : "";

        fprintf(stderr, "%s this drop-in ", verified ? "It works with" : "Try");

        if (s->from_files)
                fputs("(or with its lines at the end of the last file):\n", stderr);
        else if (streq(drop_in, DEFAULT_DROP_IN))
                fprintf(stderr, "(systemctl %sedit %s):\n", scope, strna(unit));
        else if (f->unit->specifiers.version >= VERSION_NAMING_DROP_INS)
                fprintf(stderr, "(systemctl %sedit --drop-in=%s %s):\n", scope, strna(name), strna(unit));
        else
                fprintf(stderr, "(as %s.d/%s, which is read last):\n", f->unit->id, drop_in);

        fputs("  [Service]\n", stderr);

        STRV_FOREACH(line, f->fix)
                fprintf(stderr, "  %s\n", SANDBOX_SAFE(*line));
}

static void print_answer(const SandboxTrial *t, const SandboxDiagnosis *d, const char *drop_in, bool verified) {
        const SandboxFinding *f = &d->finding;
        bool own = t->request.commands == SANDBOX_RUN_OWN;

        const char *headline = headline_table[d->verdict];
        if (d->verdict == SANDBOX_VERDICT_SETTINGS && d->in_setup)
                headline = own ? "cannot be set up as its settings ask" : "cannot start in its sandbox";

        fprintf(stderr, "%s%s%s %s.%s\n",
                d->verdict == SANDBOX_VERDICT_OK ? ansi_highlight_green() : ansi_highlight_red(),
                own ? "" : "The command run as ", f->unit->id, headline, ansi_normal());

        STRV_FOREACH(line, f->evidence)
                fprintf(stderr, "  %s\n", *line);

        FOREACH_ARRAY(l, f->culprits, f->n_culprits)
                fprintf(stderr, "  %s%s%s\n", ansi_highlight(), SANDBOX_FORMAT_LINE(*l), ansi_normal());

        if (f->fix)
                print_fix(t->service, f, drop_in, verified);

        if (verified && t->is_daemon)
                fputs("That is, it stays up. Try a request before you rely on it.\n", stderr);

        if (f->advice)
                fprintf(stderr, "%s\n", f->advice);

        if (!sandbox_options_has(t->options, SANDBOX_OPTION_BISECT) && !t->options->quiet &&
            (f->fix || d->verdict == SANDBOX_VERDICT_UNKNOWN))
                fprintf(stderr, "%s--bisect runs it again with settings loosened, to %s.%s\n", ansi_grey(),
                        f->fix ? "prove that" : "find out", ansi_normal());
}

/* They are not blamed, but the user should know of them. */
static void mention_suspects(SandboxDiagnosis *d) {
        if (d->verdict != SANDBOX_VERDICT_UNKNOWN)
                return;

        FOREACH_ARRAY(f, d->suspects, d->n_suspects)
                if (f->evidence && f->n_culprits > 0)
                        sandbox_finding_say(&d->finding, "May or may not matter: %s (%s)", f->evidence[0],
                                            SANDBOX_FORMAT_LINE(f->culprits[0]));
}

/* A mistyped line may be the very one that was meant to allow it. */
static void mention_ignored(SandboxDiagnosis *d) {
        const SandboxUnit *u = d->finding.unit;
        unsigned n = 0;

        if (d->verdict == SANDBOX_VERDICT_OK)
                return;

        FOREACH_ARRAY(l, u->lines, u->n_lines)
                if (((*l)->ignored || !(*l)->setting) && !(*l)->dropped && n++ < IGNORED_LINES_MAX)
                        sandbox_finding_say(&d->finding, "%s: %s",
                                            (*l)->ignored ? "Ignored by systemd" : "Unknown to systemd",
                                            SANDBOX_FORMAT_LINE(*l));
}

/* The service gets the sockets that are listening, and those that its start pulls in. */
static int gets_sockets(SandboxManager *m, const SandboxService *s) {
        _cleanup_strv_free_ char **units = NULL, **required = NULL, **wanted = NULL;

        int r = sandbox_find_sockets(m, s, &units);
        if (r >= 0 && units)
                r = sandbox_manager_get(m, s->unit.id, (const SandboxProperty[]) {
                                { SANDBOX_UNIT_INTERFACE, "Requires", &required },
                                { SANDBOX_UNIT_INTERFACE, "Wants",    &wanted   },
                                {},
                        });
        if (r < 0)
                return log_error_errno(r, "Failed to find the sockets of %s: %m", s->unit.id);

        STRV_FOREACH(unit, units)
                if (strv_contains(required, *unit) || strv_contains(wanted, *unit) ||
                    sandbox_manager_unit_is_busy(m, *unit) > 0)
                        return true;

        return false;
}

static int investigate(SandboxTrial *t, SandboxDiagnosis *d) {
        bool bisect = sandbox_options_has(t->options, SANDBOX_OPTION_BISECT);
        int r;

        if (t->request.commands == SANDBOX_RUN_OWN) {
                r = sandbox_blame_lifecycle(t->manager, t->service, &d->finding);
                if (r > 0) {
                        d->verdict = SANDBOX_VERDICT_SETTINGS;
                        d->in_setup = true;
                }
                if (r != 0)
                        return MIN(r, 0);

                r = t->request.sockets || t->service->running ? t->request.sockets :
                        gets_sockets(t->manager, t->service);
                if (r < 0)
                        return r;

                t->request.sockets = r;
        }

        if (bisect)
                log_notice("If the command fails, it will run again, several times and less confined. "
                           "Nothing is installed. Ctrl-C stops.");

        r = sandbox_trial_run(t, /* lines= */ NULL, d);
        if (r != 0 || !bisect)
                return MIN(r, 0);

        return sandbox_bisect(t, d);
}

int sandbox_why(SandboxManager *m, SandboxService *s, const SandboxOptions *o, const SandboxRequest *request) {
        SandboxTrial t = { .manager = m, .service = s, .options = o, .request = *request };
        _cleanup_(sandbox_diagnosis_done) SandboxDiagnosis d = {};
        int r;

        sandbox_diagnosis_init(&d, &s->unit);

        if (s->stale)
                log_notice("%s has changed on disk. This is about the files, which it gets after a daemon-reload.",
                           s->unit.id);

        int verified = investigate(&t, &d);
        if (verified < 0)
                return t.signal > 0 ? 128 + t.signal : verified;

        mention_suspects(&d);
        mention_ignored(&d);
        sandbox_mention_untested(&t, &d);
        sandbox_finding_tidy(&d.finding);

        _cleanup_free_ char *drop_in = name_drop_in(&d.finding);
        if (!drop_in || sandbox_finding_result(&d.finding) < 0)
                return log_oom();

        sandbox_manager_end_turn(m);
        sandbox_manager_disconnect(m);

        if (sd_json_format_enabled(o->json_flags)) {
                r = print_json(&t, &d, drop_in, verified);
                if (r < 0)
                        return r;
        } else
                print_answer(&t, &d, drop_in, verified);

        return EXIT_SUCCESS;
}
