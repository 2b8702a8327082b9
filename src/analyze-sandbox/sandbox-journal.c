/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <unistd.h>

#include "sd-journal.h"
#include "sd-messages.h"

#include "alloc-util.h"
#include "log.h"
#include "parse-util.h"
#include "sandbox-journal.h"
#include "string-util.h"
#include "time-util.h"

/* The records are on their way, and mostly there within a millisecond. Closing the inotify descriptor of
 * sd_journal_wait() alone takes ten times that, and a sync waits for the disk, so look a few times first. */
#define POLL_INTERVAL_USEC 250U
#define POLL_USEC (50 * USEC_PER_MSEC)
#define TIMEOUT_USEC (2 * USEC_PER_SEC)

void sandbox_messages_done(SandboxMessages *messages) {
        assert(messages);

        FOREACH_ARRAY(i, messages->items, messages->n)
                free(i->text);

        free(messages->items);
        *messages = (SandboxMessages) {};
}

int sandbox_messages_add(
                SandboxMessages *messages,
                const char *text,
                unsigned priority,
                unsigned config_line,
                bool spawn_failed) {

        assert(messages);

        if (!GREEDY_REALLOC(messages->items, messages->n + 1))
                return -ENOMEM;

        SandboxMessage *i = messages->items + messages->n++;
        *i = (SandboxMessage) { .priority = priority, .config_line = config_line, .spawn_failed = spawn_failed };
        return strdup_to(&i->text, text);
}

static char* get_field(sd_journal *j, const char *name) {
        size_t size, skip = strlen(name) + 1;
        const void *data;

        return sd_journal_get_data(j, name, &data, &size) < 0 ? NULL :
                strndup((const char*) data + skip, size - skip);
}

static unsigned get_number(sd_journal *j, const char *name, unsigned fallback) {
        _cleanup_free_ char *text = get_field(j, name);
        unsigned number;

        return text && safe_atou(text, &number) >= 0 ? number : fallback;
}

/* Returns > 0 for the manager's last word. */
static int add_record(sd_journal *j, const char *twin, SandboxMessages *messages) {
        _cleanup_free_ char *text = get_field(j, "MESSAGE"), *id = get_field(j, "MESSAGE_ID");
        unsigned line = get_number(j, "CONFIG_LINE", 0);
        bool spawn_failed = streq_ptr(id, SD_MESSAGE_SPAWN_FAILED_STR);

        /* Anyone can log with these fields. Only the last steps of a set-up run as another user. */
        if (!text || (!spawn_failed && get_number(j, "_UID", UINT_MAX) != geteuid()))
                return 0;

        if (streq_ptr(id, SD_MESSAGE_UNIT_FAILURE_RESULT_STR))
                return 1;
        if (streq_ptr(id, SD_MESSAGE_UNIT_PROCESS_EXIT_STR) || startswith(text, "Failed to start ") ||
            (line == 0 && strstr(text, ", ignoring")))
                return 0;

        const char *p = line > 0 || startswith(text, twin) ? strstr(text, ": ") : NULL;

        int r = sandbox_messages_add(messages, p ? p + 2 : text, get_number(j, "PRIORITY", LOG_INFO), line,
                                     spawn_failed);
        if (r < 0)
                return r;

        return line == 0 && strstr(text, "Refusing.");
}

int sandbox_journal_read(
                const SandboxManager *m,
                const char *twin,
                sd_id128_t invocation,
                SandboxMessages *messages) {

        _cleanup_(sd_journal_closep) sd_journal *j = NULL;
        bool system = m->scope == RUNTIME_SCOPE_SYSTEM;
        int r;

        assert(messages);

        _cleanup_free_ char *match = strjoin(system ? "UNIT=" : "USER_UNIT=", twin);

        /* Newer executors name only the invocation. */
        _cleanup_free_ char *other = strjoin(system ? "INVOCATION_ID=" : "USER_INVOCATION_ID=",
                                             sd_id128_to_string(invocation, (char[SD_ID128_STRING_MAX]) {}));
        if (!match || !other)
                return -ENOMEM;

        /* What a user other than root logs goes to that user's file, even for a system service. */
        if (sd_journal_open(&j, SD_JOURNAL_LOCAL_ONLY) < 0 || sd_journal_next(j) <= 0 ||
            sd_journal_add_match(j, match, strlen(match)) < 0 || sd_journal_add_disjunction(j) < 0 ||
            sd_journal_add_match(j, other, strlen(other)) < 0 || sd_journal_seek_head(j) < 0)
                return -ENODATA;

        for (usec_t start = now(CLOCK_MONOTONIC);;) {
                while (sd_journal_next(j) > 0) {
                        r = add_record(j, twin, messages);
                        if (r != 0)
                                return MIN(r, 0);
                }

                usec_t waited = now(CLOCK_MONOTONIC) - start;

                if (waited < POLL_USEC)
                        (void) usleep(POLL_INTERVAL_USEC);
                else if (waited >= TIMEOUT_USEC || sd_journal_wait(j, TIMEOUT_USEC - waited) < 0)
                        return -ENODATA;
        }
}
