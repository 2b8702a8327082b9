/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "alloc-util.h"
#include "bus-error.h"
#include "capability-list.h"
#include "fd-util.h"
#include "fileio.h"
#include "log.h"
#include "path-util.h"
#include "pidref.h"
#include "process-util.h"
#include "sandbox-check.h"
#include "sandbox-delivery.h"
#include "sandbox-journal.h"
#include "sandbox-record.h"
#include "string-util.h"
#include "strv.h"

/* The complaint about this last line shows that the manager read to the end, and that we hear it. */
#define CANARY "EndOfSandboxCheck"

static bool heard_canary(const SandboxMessages *messages) {
        FOREACH_ARRAY(i, messages->items, messages->n)
                if (i->config_line > 0 && strstr(i->text, CANARY))
                        return true;

        return false;
}

static const SandboxMessage* last_complaint(const SandboxMessages *messages) {
        for (size_t i = messages->n; i > 0; i--)
                if (messages->items[i - 1].config_line > 0)
                        return messages->items + i - 1;

        return NULL;
}

static bool is_conclusive(const SandboxMessages *messages) {
        const SandboxMessage *last = last_complaint(messages);

        return heard_canary(messages) || (last && last->priority <= LOG_ERR);
}

static int ask_manager(SandboxManager *m, const SandboxPlan *p, const char *text, SandboxMessages *messages) {
        _cleanup_(sd_bus_error_free) sd_bus_error error = SD_BUS_ERROR_NULL;
        int r;

        r = sandbox_deliver_drop_in(m, p->twin, text);
        if (r < 0)
                return r;

        r = sandbox_start_transient(m, p->twin, p->service->unit.id, "fail", /* stdio_fds= */ NULL, &error);
        if (!sd_bus_error_has_name(&error, "org.freedesktop.systemd1.BadUnitSetting"))
                return log_error_errno(r < 0 ? r : SYNTHETIC_ERRNO(EPROTO),
                                       "Failed to have the settings checked: %s",
                                       bus_error_message(&error, r));

        r = sandbox_journal_read(m, p->twin, SD_ID128_NULL, messages);
        return r == -ENOMEM ? log_oom() : 0;
}

static _noreturn_ void exec_verify(RuntimeScope scope, const char *scratch, const char *path) {
        /* They would change the form of its messages. */
        FOREACH_STRING(name, "SYSTEMD_LOG_COLOR", "SYSTEMD_LOG_LOCATION", "SYSTEMD_LOG_TID", "SYSTEMD_LOG_TIME")
                if (setenv(name, "0", /* overwrite= */ true) < 0)
                        _exit(EXIT_FAILURE);

        if (mkdir(scratch, 0700) < 0 ||
            setenv("XDG_RUNTIME_DIR", scratch, /* overwrite= */ true) < 0 ||
            setenv("SYSTEMD_LOG_LEVEL", "info", /* overwrite= */ true) < 0 ||
            setenv("SYSTEMD_LOG_TARGET", "console", /* overwrite= */ true) < 0)
                _exit(EXIT_FAILURE);

        execlp("systemd-analyze", "systemd-analyze", "verify", "--man=no",
               scope == RUNTIME_SCOPE_SYSTEM ? "--system" : "--user", path, NULL);
        _exit(EXIT_FAILURE);
}

/* It has the manager's parser, but takes far longer. */
static int ask_verify(SandboxRecord *record, const SandboxPlan *p, const char *text, SandboxMessages *messages) {
        _cleanup_(pidref_done_sigkill_wait) PidRef child = PIDREF_NULL;
        _cleanup_close_pair_ int fds[2] = EBADF_PAIR;
        _cleanup_fclose_ FILE *f = NULL;
        int r;

        _cleanup_free_ char *path = path_join(p->record, p->twin), *scratch = path_join(p->record, "verify");
        if (!path || !scratch)
                return log_oom();

        /* In older releases it acts as a user manager so far as to take over the real one's socket. */
        const SandboxClaim claim = { .kind = SANDBOX_CLAIM_SCRATCH, .what = scratch };

        r = sandbox_record_claim(record, p->service->unit.id, &claim, 1);
        if (r < 0)
                return r;

        r = sandbox_record_add_file(record, p->twin, text);
        if (r < 0)
                return log_error_errno(r, "Failed to write %s: %m", path);

        if (pipe2(fds, O_CLOEXEC) < 0)
                return log_error_errno(errno, "Failed to create a pipe: %m");

        r = pidref_safe_fork_full(
                        "(verify)",
                        (const int[3]) { -EBADF, fds[1], fds[1] },
                        /* except_fds= */ NULL,
                        /* n_except_fds= */ 0,
                        FORK_RESET_SIGNALS|FORK_CLOSE_ALL_FDS|FORK_REARRANGE_STDIO|FORK_DEATHSIG_SIGTERM|FORK_LOG,
                        &child);
        if (r < 0)
                return r;
        if (r == 0)
                exec_verify(record->manager->scope, scratch, path);

        fds[1] = safe_close(fds[1]);

        f = fdopen(fds[0], "r");
        if (!f)
                return log_oom();
        TAKE_FD(fds[0]);

        for (;;) {
                _cleanup_free_ char *line = NULL;
                char *end;

                if (read_line(f, LONG_LINE_MAX, &line) <= 0)
                        return 0;

                const char *rest = startswith(line, path);
                if (!rest || *rest != ':')
                        continue;

                /* The priority is lost. If the canary is missing, the last complaint was the fatal one. */
                unsigned number = strtoul(rest + 1, &end, 10);
                if (number == 0 || !startswith(end, ": "))
                        continue;

                if (sandbox_messages_add(messages, end + 2, LOG_ERR, number, /* spawn_failed= */ false) < 0)
                        return log_oom();
        }
}

static SandboxEntry* find_entry(const SandboxPlan *p, unsigned number) {
        FOREACH_ARRAY(e, p->entries, p->n_entries)
                if (e->number == number)
                        return e;

        return NULL;
}

/* Some messages only give advice on a line that does apply. */
static bool is_advice(const char *text) {
        if (strcasestr(text, "ignor"))
                return false;

        FOREACH_STRING(phrase, "Special user", "legacy directory", "deprecated", "obsolete", "Please use",
                       "Accepting user/group name")
                if (strstr(text, phrase))
                        return true;

        return false;
}

static int note_complaints(const SandboxPlan *p, const SandboxMessages *messages) {
        FOREACH_ARRAY(i, messages->items, messages->n) {
                const SandboxEntry *e = i->config_line > 0 ? find_entry(p, i->config_line) : NULL;

                if (!e || !e->line || i->priority > LOG_INFO || is_advice(i->text))
                        continue;

                /* The message may quote the value. */
                const char *text = sandbox_line_is_secret(e->line) && e->line->setting ?
                        "The manager cannot use this value." : i->text;

                if (free_and_strdup(&e->line->complaint, text) < 0)
                        return log_oom();
        }

        return 0;
}

/* A fatal value rejects a unit file, but of a drop-in it only discards the rest. */
static int handle_fatal_line(SandboxService *s, const SandboxEntry *e, const char *complaint) {
        SandboxLine *fatal = e ? e->line : NULL;

        if (!fatal)
                return log_error_errno(SYNTHETIC_ERRNO(ENOEXEC), "The manager rejects our line %s=: %s",
                                       e ? e->key : "", SANDBOX_SAFE(complaint));

        if (fatal->origin != SANDBOX_FROM_FILE || fatal->file == s->unit.files[0] || s->from_files)
                return log_error_errno(SYNTHETIC_ERRNO(ENOEXEC), "The manager rejects %s:\n  %s\n  %s",
                                       s->unit.id, SANDBOX_FORMAT_LINE(fatal), SANDBOX_SAFE(fatal->complaint));

        FOREACH_ARRAY(i, s->unit.lines, s->unit.n_lines) {
                SandboxLine *l = *i;

                if (l->file != fatal->file || l->number < fatal->number)
                        continue;

                const char *reason = "It follows a line that ends the drop-in.";
                if (l == fatal)
                        reason = l->complaint ?: "Invalid value.";

                if (free_and_strdup(&l->ignored, reason) < 0)
                        return log_oom();
        }

        return 1;
}

static bool word_is_known(const SandboxLine *l, const char *word) {
        if (sandbox_line_is(l, "SecureBits"))
                return STR_IN_SET(word, "keep-caps", "keep-caps-locked", "no-setuid-fixup",
                                  "no-setuid-fixup-locked", "noroot", "noroot-locked") ||
                        startswith(word, "no-cap-ambient-raise") || startswith(word, "exec-");

        word += word[0] == '~';
        return isempty(word) || in_charset(word, DIGITS) || capability_from_name(word) >= 0;
}

/* In these the manager skips a word that it does not know, and says nothing. */
static int check_silent_settings(SandboxUnit *u) {
        FOREACH_ARRAY(l, u->lines, u->n_lines) {
                _cleanup_(sandbox_items_done) SandboxItems items = {};

                if (!STR_IN_SET((*l)->key, "CapabilityBoundingSet", "AmbientCapabilities", "SecureBits"))
                        continue;

                if (sandbox_line_items(u, *l, &items) < 0)
                        return log_oom();

                FOREACH_ARRAY(i, items.items, items.n)
                        if (!(*l)->complaint && !word_is_known(*l, i->fields[0]) &&
                            asprintf(&(*l)->complaint, "Unknown name '%s', which is ignored.", i->fields[0]) < 0)
                                return log_oom();
        }

        return 0;
}

static int check_once(SandboxManager *m, SandboxService *s, const SandboxRequest *request) {
        _cleanup_(sandbox_survey_done) SandboxSurvey survey = {};
        _cleanup_(sandbox_plan_done) SandboxPlan plan = {};
        _cleanup_(sandbox_record_close) SandboxRecord record = {};
        _cleanup_(sandbox_messages_done) SandboxMessages messages = {};
        _cleanup_free_ char *text = NULL;
        int r;

        r = sandbox_survey_take(&survey, m, s, request);
        if (r < 0)
                return r;

        r = sandbox_plan_make(&plan, s, request, &survey);
        if (r < 0)
                return r;

        r = sandbox_plan_render(&plan, /* loadable= */ false, &text);
        if (r < 0 || !strextend(&text, CANARY "=\n"))
                return log_error_errno(r < 0 ? r : -ENOMEM, "Failed to write out the plan: %m");

        r = sandbox_record_open(&record, m, plan.twin);
        if (r >= 0)
                r = ask_manager(m, &plan, text, &messages);
        if (r >= 0 && !is_conclusive(&messages)) {
                sandbox_messages_done(&messages);
                r = ask_verify(&record, &plan, text, &messages);
        }
        if (r < 0)
                return r;

        if (!is_conclusive(&messages))
                return -ENODATA;

        r = note_complaints(&plan, &messages);
        if (r < 0 || heard_canary(&messages))
                return r;

        const SandboxMessage *last = last_complaint(&messages);
        return handle_fatal_line(s, find_entry(&plan, last->config_line), last->text);
}

int sandbox_check_lines(SandboxManager *m, SandboxService *s, const SandboxRequest *request) {
        bool changed = false;
        int r;

        assert(s);

        while ((r = check_once(m, s, request)) > 0)
                changed = true;

        if (r == -ENODATA) {
                const SandboxUnit *u = &s->unit;
                bool has_properties = u->n_lines > 0 && u->lines[u->n_lines - 1]->origin != SANDBOX_FROM_FILE;

                log_full(has_properties ? LOG_ERR : LOG_WARNING,
                         "Cannot learn whether the manager accepts the settings%s: its journal is unreadable, "
                         "and systemd-analyze verify does not work.", has_properties ? "" : ", ignoring");
                if (has_properties)
                        return r;

                r = 0;
        }

        if (r >= 0)
                r = check_silent_settings(&s->unit);
        if (r < 0)
                return r;

        FOREACH_ARRAY(l, s->unit.lines, s->unit.n_lines)
                if ((*l)->origin == SANDBOX_FROM_OPTION && (*l)->complaint)
                        return log_error_errno(SYNTHETIC_ERRNO(EINVAL), "The manager does not accept %s:\n  %s",
                                               SANDBOX_FORMAT_LINE(*l), SANDBOX_SAFE((*l)->complaint));

        return changed;
}
