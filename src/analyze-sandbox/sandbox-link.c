/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>

#include "alloc-util.h"
#include "errno-list.h"
#include "errno-util.h"
#include "path-util.h"
#include "sandbox-blame.h"
#include "sandbox-link.h"
#include "stdio-util.h"
#include "string-util.h"
#include "strv.h"

bool sandbox_refusal_is_routine(const SandboxRefusal *refusal) {
        if (IN_SET(refusal->error, ENOSYS, EPERM) && !refusal->path &&
            STR_IN_SET(refusal->name, "clone3", "rseq", "io_uring_setup"))
                return true;

        /* As libsystemd does for each notification. */
        if (streq(refusal->name, "setsockopt") && refusal->call.args[1] == SOL_SOCKET &&
            IN_SET(refusal->call.args[2], SO_SNDBUFFORCE, SO_RCVBUFFORCE))
                return true;

        return refusal->path && sandbox_path_is_routine(refusal->path);
}

static bool is_name_character(char c) {
        return c != '\0' && (ascii_isalpha(c) || ascii_isdigit(c) || strchr("/_-", c));
}

static bool mentions(const char *text, const char *name) {
        size_t n = strlen(strempty(name));

        for (const char *p = text; name && n >= 2 && (p = strstr(p, name)); p++)
                if ((p == text || !is_name_character(p[-1])) && !is_name_character(p[n]) &&
                    !(p[n] == '.' && is_name_character(p[n + 1])))
                        return true;

        return false;
}

static bool quotes_error(const char *text, int error) {
        char number[sizeof("error ") + DECIMAL_STR_MAX(int)];

        FOREACH_STRING(word, "errno", "Errno", "error") {
                xsprintf(number, "%s %i", word, error);
                if (mentions(text, number))
                        return true;
        }

        /* Some runtimes have the sentence in lower case, or cut short, or only the name. */
        char sentence[sizeof("Address family not")];
        (void) snprintf(sentence, sizeof(sentence), "%s", STRERROR(error));

        return strcasestr(text, sentence) || mentions(text, errno_name_no_fallback(error));
}

static bool names_object(const char *text, const SandboxRefusal *refusal) {
        _cleanup_free_ char *address = refusal->type->kind == SANDBOX_CALL_ADDRESS && !refusal->path ?
                sandbox_address_to_string(refusal) : NULL;

        /* Of a temporary file, only the directory is worth a mention. */
        _cleanup_free_ char *directory = NULL;
        if (refusal->error == EROFS && refusal->path)
                (void) path_extract_directory(refusal->path, &directory);

        return mentions(text, directory) || mentions(text, refusal->path) ||
                mentions(text, refusal->second_path) || mentions(text, address) ||
                (refusal->given_path && strpbrk(refusal->given_path, "./") && mentions(text, refusal->given_path));
}

bool sandbox_mentions_any(const char *text, char * const *words) {
        STRV_FOREACH(word, words)
                if (strcasestr(text, *word))
                        return true;

        return false;
}

static bool begins_backtrace(const char *text) {
        return sandbox_mentions_any(text, STRV_MAKE("Traceback (most recent", "Exception in thread", "panicked at",
                                                    "panic: ", "SyntaxError", "syntax error"));
}

bool sandbox_is_error_message(const char *text) {
        return sandbox_mentions_any(text, STRV_MAKE("error", "fatal", "emerg")) &&
                !sandbox_mentions_any(text, STRV_MAKE("warn", "ignor", "continu"));
}

static SandboxLink link_to_words(const SandboxCandidate *c, const SandboxWords *w) {
        const SandboxRefusal *refusal = c->refusal;
        const char *text = w->text;

        if (refusal->kind == SANDBOX_RAN_SET_ID)
                return sandbox_mentions_any(text, STRV_MAKE("root", "uid", "gid", "privileg")) ?
                        SANDBOX_LINK_ERROR_QUOTED : SANDBOX_LINK_NONE;

        bool named = names_object(text, refusal);
        bool quoted = refusal->error != 0 && quotes_error(text, refusal->error);

        if (refusal->error == EINPROGRESS)
                quoted = sandbox_mentions_any(text, STRV_MAKE("timed out", "timeout"));

        /* A shell names the command, not each place where it has looked. */
        if (refusal->path && IN_SET(refusal->error, ENOENT, EACCES) && strstr(text, "not found"))
                named = named || mentions(text, last_path_component(refusal->path));

        /* Every program looks at the files that its backtrace names. */
        if (refusal->kind == SANDBOX_SAW_OWNER)
                named = named && sandbox_mentions_any(text, STRV_MAKE("own", "permission", "uid"));

        /* Data may well hold the name of a file. */
        if (w->destination == SANDBOX_TO_FILE && !quoted)
                return SANDBOX_LINK_NONE;

        if (named)
                return quoted ? SANDBOX_LINK_BOTH : SANDBOX_LINK_OBJECT_NAMED;

        /* Files that are missing everywhere are too common to go by the error alone. */
        if (!quoted || sandbox_refusal_is_routine(refusal) ||
            (refusal->error == ENOENT && !sandbox_finding_blames_unit(&c->finding)))
                return SANDBOX_LINK_NONE;

        return SANDBOX_LINK_ERROR_QUOTED;
}

static int shell_status(int status) {
        return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

/* A child has failed, and then another process has said something and ended in another way. */
static bool was_passed_over(const SandboxObserver *o, const SandboxRefusal *refusal, bool complained) {
        const SandboxWords *last = sandbox_observer_words(o, 0);

        return refusal->status > 0 && !refusal->is_worker && last && last->tid != refusal->tid &&
                last->when.sequence > refusal->ended.sequence &&
                (!(complained || WIFSIGNALED(refusal->status)) ||
                 (shell_status(refusal->status) != shell_status(o->status) &&
                  shell_status(o->status) != EXIT_FAILURE));
}

static bool is_limit(const SandboxRefusal *refusal) {
        return IN_SET(refusal->error, EAGAIN, EMFILE, ENOMEM, EFBIG);
}

/* A daemon may take long to shut down, and a batch job goes on to its other items. Their last words count all
 * the same, if they report this very refusal as an error. */
static void find_link_to_last_words(const SandboxObserver *o, SandboxCandidate *c, bool backtrace) {
        const SandboxMoment *refused = &c->refusal->when;
        const SandboxWords *w;

        for (size_t age = 0; (w = sandbox_observer_words(o, age)) && w->when.sequence > refused->sequence; age++) {
                if (w->destination < SANDBOX_TO_LOG)
                        continue;
                if (w->when.progress - refused->progress > SANDBOX_GIVING_UP_DISTANCE)
                        return;

                SandboxLink link = sandbox_is_error_message(w->text) ? link_to_words(c, w) : SANDBOX_LINK_NONE;
                if (link == SANDBOX_LINK_BOTH || (link == SANDBOX_LINK_ERROR_QUOTED && !backtrace)) {
                        c->link = link;
                        c->complaint = w->when.sequence;
                        c->is_distant = true;
                        return;
                }
        }
}

/* A child may hand its error to the parent, which reports it, and exit as if all were well. */
static void find_link_to_parent(const SandboxObserver *o, SandboxCandidate *c, uint64_t end) {
        const SandboxWords *w;

        for (size_t age = 0; (w = sandbox_observer_words(o, age)); age++) {
                if (w->when.sequence < c->refusal->when.sequence ||
                    w->when.progress + SANDBOX_GIVING_UP_DISTANCE < end)
                        return;

                if (w->tid == o->pid && w->tid != c->refusal->tid && link_to_words(c, w) == SANDBOX_LINK_BOTH) {
                        c->link = SANDBOX_LINK_BOTH;
                        c->complaint = w->when.sequence;
                        return;
                }
        }
}

void sandbox_find_link(const SandboxObserver *o, SandboxCandidate *c) {
        const SandboxRefusal *refusal = c->refusal;
        const SandboxWords *w;

        /* A daemon goes on without its worker, but is no use then. */
        uint64_t end = refusal->is_worker && refusal->status > 0 ? refusal->ended.progress : o->now.progress;
        uint64_t distance = end - refusal->when.progress;
        bool blames_unit = sandbox_finding_blames_unit(&c->finding);

        if (refusal->kind == SANDBOX_CALL_KILLED) {
                if (blames_unit && (distance <= SANDBOX_GIVING_UP_DISTANCE ||
                                    shell_status(o->status) == 128 + SIGSYS)) {
                        c->link = SANDBOX_LINK_KILLED;
                        c->complaint = UINT64_MAX;
                }
                return;
        }

        /* Runtimes such as Go find out this way whether a file can be polled. */
        if (!blames_unit && streq(refusal->name, "epoll_ctl"))
                return;

        if (refusal->overcome && refusal->kind == SANDBOX_CALL_FAILED && refusal->status == 0 && o->status != 0)
                return find_link_to_parent(o, c, end);

        if ((refusal->overcome && refusal->kind != SANDBOX_RAN_SET_ID) ||
            IN_SET(refusal->kind, SANDBOX_SAW_LISTING, SANDBOX_SAW_OWN_FILE, SANDBOX_SAW_LIMIT))
                return;

        /* An exception that has the error nowhere in it is about something else, whatever was said before. */
        bool backtrace = false;

        for (size_t age = 0; !backtrace && (w = sandbox_observer_words(o, age)) &&
             w->when.sequence > refusal->when.sequence; age++) {
                backtrace = begins_backtrace(w->text);

                if (w->when.progress + SANDBOX_GIVING_UP_DISTANCE < end)
                        break;

                if (w->when.progress - refusal->when.progress > SANDBOX_COMPLAINT_DISTANCE)
                        continue;

                SandboxLink link = link_to_words(c, w);
                if (link > c->link) {
                        c->link = link;
                        c->complaint = w->when.sequence;
                }
        }

        if (c->link == SANDBOX_LINK_NONE && o->status != 0)
                find_link_to_last_words(o, c, backtrace);

        if (was_passed_over(o, refusal, c->link != SANDBOX_LINK_NONE)) {
                c->link = SANDBOX_LINK_NONE;
                return;
        }

        if (c->link != SANDBOX_LINK_NONE || refusal->kind != SANDBOX_CALL_FAILED ||
            sandbox_refusal_is_routine(refusal))
                return;

        /* No program runs into a limit just to try. */
        if (is_limit(refusal) && blames_unit) {
                if (distance <= SANDBOX_COMPLAINT_DISTANCE)
                        c->link = SANDBOX_LINK_LAST_ACT;
        } else if (distance <= SANDBOX_ON_THE_SPOT_DISTANCE && !backtrace &&
                   (blames_unit || refusal->error != ENOENT))
                c->link = SANDBOX_LINK_LAST_ACT;
}

bool sandbox_has_complained(const SandboxObserver *o, const SandboxCandidate *c) {
        const SandboxMoment *refused = &c->refusal->when;
        const SandboxWords *w;

        for (size_t age = 0; (w = sandbox_observer_words(o, age)) && w->when.sequence > refused->sequence; age++)
                if (w->when.progress - refused->progress <= SANDBOX_GIVING_UP_DISTANCE &&
                    IN_SET(link_to_words(c, w), SANDBOX_LINK_ERROR_QUOTED, SANDBOX_LINK_BOTH))
                        return true;

        return false;
}
