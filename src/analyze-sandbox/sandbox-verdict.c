/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "alloc-util.h"
#include "errno-list.h"
#include "errno-util.h"
#include "path-util.h"
#include "sandbox-blame.h"
#include "sandbox-verdict.h"
#include "stdio-util.h"
#include "string-util.h"
#include "strv.h"

/* Programs shrug off most refusals. We take one for the cause if the program complains of it and gives up
 * soon after, or if it gives up on the spot. The distances count successful calls on files, sockets and
 * processes. */
#define COMPLAINT_DISTANCE_MAX 300U /* An interpreter may load much to print a backtrace */
#define GIVING_UP_DISTANCE_MAX 12U
#define ON_THE_SPOT_DISTANCE_MAX 1U

#define SILENT_WORKERS_MIN 3U
#define QUOTED_LINES_MAX 3U
#define COMPLAINTS_MAX 3U

typedef enum Link {
        LINK_NONE,
        LINK_LAST_ACT,
        LINK_ERROR_QUOTED,
        LINK_OBJECT_NAMED,
        LINK_BOTH,
        LINK_KILLED,
} Link;

typedef struct Candidate {
        const SandboxRefusal *refusal;
        Link link;
        uint64_t complaint; /* When it complained */
        bool is_distant;    /* That was long before the end */
        SandboxFinding finding;
} Candidate;

void sandbox_diagnosis_init(SandboxDiagnosis *d, const SandboxUnit *u) {
        *d = (SandboxDiagnosis) { .verdict = SANDBOX_VERDICT_UNKNOWN, .finding.unit = u };
}

void sandbox_diagnosis_done(SandboxDiagnosis *d) {
        assert(d);

        FOREACH_ARRAY(f, d->suspects, d->n_suspects)
                sandbox_finding_done(f);

        sandbox_finding_done(&d->finding);
        sandbox_diagnosis_init(d, d->finding.unit);
}

void sandbox_diagnosis_suspect(SandboxDiagnosis *d, SandboxFinding *f) {
        FOREACH_ARRAY(known, d->suspects, d->n_suspects)
                if (known->fix && f->fix && streq(known->fix[strv_length(known->fix) - 1],
                                                  f->fix[strv_length(f->fix) - 1]))
                        return;

        if (d->n_suspects < SANDBOX_SUSPECTS_MAX) {
                d->suspects[d->n_suspects++] = *f;
                *f = (SandboxFinding) { .unit = f->unit };
        }
}

static bool is_sandbox(const SandboxFinding *f) {
        return f->n_culprits > 0 || f->fix;
}

static bool is_routine(const SandboxRefusal *refusal) {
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

static bool mentions_any(const char *text, char * const *words) {
        STRV_FOREACH(word, words)
                if (strcasestr(text, *word))
                        return true;

        return false;
}

static bool begins_backtrace(const char *text) {
        return mentions_any(text, STRV_MAKE("Traceback (most recent", "Exception in thread", "panicked at",
                                            "panic: ", "SyntaxError", "syntax error"));
}

static bool is_error_message(const char *text) {
        return mentions_any(text, STRV_MAKE("error", "fatal", "emerg")) &&
                !mentions_any(text, STRV_MAKE("warn", "ignor", "continu"));
}

static Link link_to_words(const Candidate *c, const SandboxWords *w) {
        const SandboxRefusal *refusal = c->refusal;
        const char *text = w->text;

        if (refusal->kind == SANDBOX_RAN_SET_ID)
                return mentions_any(text, STRV_MAKE("root", "uid", "gid", "privileg")) ? LINK_ERROR_QUOTED :
                        LINK_NONE;

        bool named = names_object(text, refusal);
        bool quoted = refusal->error != 0 && quotes_error(text, refusal->error);

        if (refusal->error == EINPROGRESS)
                quoted = mentions_any(text, STRV_MAKE("timed out", "timeout"));

        /* A shell names the command, not each place where it has looked. */
        if (refusal->path && IN_SET(refusal->error, ENOENT, EACCES) && strstr(text, "not found"))
                named = named || mentions(text, last_path_component(refusal->path));

        /* Every program looks at the files that its backtrace names. */
        if (refusal->kind == SANDBOX_SAW_OWNER)
                named = named && mentions_any(text, STRV_MAKE("own", "permission", "uid"));

        /* Data may well hold the name of a file. */
        if (w->destination == SANDBOX_TO_FILE && !quoted)
                return LINK_NONE;

        /* Files that are missing everywhere are too common to go by the error alone. */
        if (!named && (is_routine(refusal) || (refusal->error == ENOENT && !is_sandbox(&c->finding))))
                return LINK_NONE;

        return named && quoted ? LINK_BOTH : named ? LINK_OBJECT_NAMED : quoted ? LINK_ERROR_QUOTED : LINK_NONE;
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
static void find_link_to_last_words(const SandboxObserver *o, Candidate *c) {
        const SandboxMoment *refused = &c->refusal->when;
        const SandboxWords *w;

        for (size_t age = 0; (w = sandbox_observer_words(o, age)) && w->when.sequence > refused->sequence; age++) {
                if (w->destination < SANDBOX_TO_LOG)
                        continue;
                if (w->when.progress - refused->progress > GIVING_UP_DISTANCE_MAX)
                        return;

                Link link = is_error_message(w->text) ? link_to_words(c, w) : LINK_NONE;
                if (IN_SET(link, LINK_ERROR_QUOTED, LINK_BOTH)) {
                        c->link = link;
                        c->complaint = w->when.sequence;
                        c->is_distant = true;
                        return;
                }
        }
}

static void find_link(const SandboxObserver *o, Candidate *c) {
        const SandboxRefusal *refusal = c->refusal;
        const SandboxWords *w;

        /* A daemon goes on without its worker, but is no use then. */
        uint64_t end = refusal->is_worker && refusal->status > 0 ? refusal->ended.progress : o->now.progress;

        if (refusal->kind == SANDBOX_CALL_KILLED) {
                if (is_sandbox(&c->finding) && (end - refusal->when.progress <= GIVING_UP_DISTANCE_MAX ||
                                                shell_status(o->status) == 128 + SIGSYS)) {
                        c->link = LINK_KILLED;
                        c->complaint = UINT64_MAX;
                }
                return;
        }

        if ((refusal->overcome && refusal->kind != SANDBOX_RAN_SET_ID) ||
            IN_SET(refusal->kind, SANDBOX_SAW_LISTING, SANDBOX_SAW_OWN_FILE, SANDBOX_SAW_LIMIT))
                return;

        /* An exception that has the error nowhere in it is about something else, whatever was said before. */
        bool backtrace = false;

        for (size_t age = 0; !backtrace && (w = sandbox_observer_words(o, age)) &&
             w->when.sequence > refusal->when.sequence; age++) {
                backtrace = begins_backtrace(w->text);

                if (w->when.progress + GIVING_UP_DISTANCE_MAX < end)
                        break;

                Link link = w->when.progress - refusal->when.progress > COMPLAINT_DISTANCE_MAX ? LINK_NONE :
                        link_to_words(c, w);
                if (link > c->link) {
                        c->link = link;
                        c->complaint = w->when.sequence;
                }
        }

        if (c->link == LINK_NONE && !backtrace && o->status != 0)
                find_link_to_last_words(o, c);

        if (was_passed_over(o, refusal, c->link != LINK_NONE)) {
                c->link = LINK_NONE;
                return;
        }

        if (c->link != LINK_NONE || refusal->kind != SANDBOX_CALL_FAILED || is_routine(refusal))
                return;

        uint64_t distance = end - refusal->when.progress;

        /* No program runs into a limit just to try. */
        if (is_limit(refusal) && is_sandbox(&c->finding)) {
                if (distance <= COMPLAINT_DISTANCE_MAX)
                        c->link = LINK_LAST_ACT;
        } else if (distance <= ON_THE_SPOT_DISTANCE_MAX && !backtrace &&
                   (is_sandbox(&c->finding) || refusal->error != ENOENT))
                c->link = LINK_LAST_ACT;
}

/* The refusals come newest first, so the earlier one needs a reason to win. */
static bool is_better(const Candidate *earlier, const Candidate *best) {
        if (earlier->link == LINK_NONE || best->link == LINK_NONE)
                return earlier->link != LINK_NONE;

        /* A file is missing because it could not be created. */
        if (is_sandbox(&earlier->finding) && !is_sandbox(&best->finding) && best->refusal->error == ENOENT &&
            earlier->refusal->path && best->refusal->path &&
            path_startswith(best->refusal->path, earlier->refusal->path))
                return true;

        if (earlier->complaint != best->complaint &&
            !(earlier->link == LINK_LAST_ACT && best->link == LINK_LAST_ACT))
                return earlier->complaint > best->complaint &&
                        (earlier->link >= best->link || earlier->link != LINK_OBJECT_NAMED);

        if (earlier->link != best->link)
                return earlier->link > best->link;

        /* Of several places that it has tried, take the first that the sandbox alone keeps it from. */
        return is_sandbox(&earlier->finding) && !earlier->finding.insufficient &&
                earlier->link >= LINK_OBJECT_NAMED &&
                (!is_sandbox(&best->finding) || (earlier->refusal->error == best->refusal->error &&
                                                 earlier->refusal->name == best->refusal->name));
}

static bool repeats_newer(const SandboxObserver *o, size_t age) {
        const SandboxRefusal *a = sandbox_observer_refusal(o, age),
                *b = age > 0 ? sandbox_observer_refusal(o, age - 1) : NULL;

        return b && a->kind == b->kind && a->name == b->name && a->error == b->error &&
                streq_ptr(a->path, b->path) &&
                (a->path || memcmp(a->call.args, b->call.args, sizeof(a->call.args)) == 0);
}

static bool is_suspect(const SandboxObserver *o, const Candidate *c) {
        const SandboxRefusal *refusal = c->refusal;
        const SandboxWords *last = sandbox_observer_words(o, 0);

        if (!is_sandbox(&c->finding) || c->link != LINK_NONE)
                return is_sandbox(&c->finding);

        switch (refusal->kind) {

        case SANDBOX_SAW_OWNER:
                return o->now.progress - refusal->when.progress <= ON_THE_SPOT_DISTANCE_MAX + 1;

        case SANDBOX_SAW_LIMIT:
                /* Many programs ask, and few mind. */
                return !last ||
                        mentions_any(last->text,
                                     STRV_MAKE("limit",
                                               "descriptor", "open files", "too low", "mask", "memlock"));

        default:
                return !refusal->overcome && !is_routine(refusal);
        }
}

static int weigh(const SandboxScene *scene, const SandboxObserver *o, Candidate *c) {
        _cleanup_(sandbox_finding_done) SandboxFinding cause = { .unit = scene->unit };

        int r = sandbox_blame_refusal(scene, c->refusal, &cause);
        if (r < 0)
                return r;

        /* Nothing came of a call that did not fail. */
        if (r == 0 && (c->refusal->kind != SANDBOX_CALL_FAILED || c->refusal->error == EINPROGRESS))
                return 0;

        sandbox_describe_refusal(c->refusal, &c->finding);
        sandbox_finding_merge(&c->finding, &cause);
        find_link(o, c);

        return sandbox_finding_result(&c->finding);
}

static bool has_ended_workers(const SandboxObserver *o, const Candidate *c) {
        const SandboxRefusal *refusal = c->refusal, *other;
        unsigned n = 0;

        if (c->link == LINK_NONE || !refusal->is_worker || refusal->status <= 0 ||
            !(WIFEXITED(refusal->status) || c->link == LINK_KILLED))
                return false;

        if (c->link >= LINK_ERROR_QUOTED)
                return true;

        /* Workers may tell only their master. Then it takes several that have ended in the same way. */
        for (size_t age = 0; (other = sandbox_observer_refusal(o, age)); age++)
                n += other->is_worker && other->status == refusal->status && other->name == refusal->name &&
                        other->tid != refusal->tid;

        return n >= SILENT_WORKERS_MIN - 1;
}

int sandbox_judge_refusals(SandboxDiagnosis *d, const SandboxObserver *o) {
        _cleanup_(sandbox_scene_done) SandboxScene scene = {};
        const SandboxUnit *u = d->finding.unit;
        Candidate best = { .finding.unit = u };
        const SandboxRefusal *refusal;
        int r;

        sandbox_diagnosis_done(d);

        if (!o->view.taken)
                return 0;

        r = sandbox_scene_init(&scene, u, &o->view);

        for (size_t age = 0; r >= 0 && (refusal = sandbox_observer_refusal(o, age)); age++) {
                Candidate c = { .refusal = refusal, .finding.unit = u };

                if (repeats_newer(o, age))
                        continue;

                r = weigh(&scene, o, &c);

                if (is_suspect(o, &c)) {
                        _cleanup_(sandbox_finding_done) SandboxFinding copy = { .unit = u };

                        sandbox_finding_merge(&copy, &c.finding);
                        sandbox_diagnosis_suspect(d, &copy);
                }

                if (is_better(&c, &best)) {
                        sandbox_finding_done(&best.finding);
                        best = c;
                } else
                        sandbox_finding_done(&c.finding);
        }

        d->finding = best.finding;
        d->is_weak = best.link == LINK_LAST_ACT || best.is_distant;
        d->worker_failed = has_ended_workers(o, &best);

        /* A refusal that we cannot trace to anything is no proof that the unit is innocent. */
        bool explained = d->finding.explained ||
                (best.refusal && !IN_SET(best.refusal->error, EPERM, EACCES, ENOSYS));

        if (is_sandbox(&d->finding))
                d->verdict = SANDBOX_VERDICT_SETTINGS;
        else if (explained && (best.link > LINK_LAST_ACT || d->n_suspects == 0))
                d->verdict = SANDBOX_VERDICT_ELSEWHERE;

        return MIN(r, 0);
}

static bool has_complained(const SandboxObserver *o, const Candidate *c) {
        const SandboxMoment *refused = &c->refusal->when;
        const SandboxWords *w;

        for (size_t age = 0; (w = sandbox_observer_words(o, age)) && w->when.sequence > refused->sequence; age++)
                if (w->when.progress - refused->progress <= GIVING_UP_DISTANCE_MAX &&
                    IN_SET(link_to_words(c, w), LINK_ERROR_QUOTED, LINK_BOTH))
                        return true;

        return false;
}

int sandbox_mention_complaints(SandboxFinding *f, const SandboxObserver *o) {
        _cleanup_(sandbox_scene_done) SandboxScene scene = {};
        const SandboxRefusal *refusal;
        unsigned n = 0;
        int r;

        if (!o->view.taken)
                return 0;

        r = sandbox_scene_init(&scene, f->unit, &o->view);
        if (r < 0)
                return r;

        for (size_t age = 0; n < COMPLAINTS_MAX && (refusal = sandbox_observer_refusal(o, age)); age++) {
                _cleanup_(sandbox_finding_done) SandboxFinding cause = { .unit = f->unit };

                if (refusal->kind != SANDBOX_CALL_FAILED || repeats_newer(o, age) ||
                    !has_complained(o, &(const Candidate) { .refusal = refusal }))
                        continue;

                sandbox_describe_refusal(refusal, &cause);

                r = sandbox_blame_refusal(&scene, refusal, &cause);
                if (r < 0)
                        return r;
                if (cause.n_culprits == 0)
                        continue;

                sandbox_finding_say(f, "It complained, but went on: %s (%s)",
                                    cause.evidence[0], SANDBOX_FORMAT_LINE(cause.culprits[0]));

                _cleanup_free_ char *fix = strv_join(cause.fix, " ");
                if (!isempty(fix))
                        sandbox_finding_advise(f, "If that matters, try %s", fix);

                n++;
        }

        return sandbox_finding_result(f);
}

static void quote_last_words(SandboxFinding *f, const SandboxObserver *o) {
        const SandboxWords *w, *last[QUOTED_LINES_MAX];
        size_t n = 0;

        for (SandboxDestination d = SANDBOX_TO_ERROR; d >= SANDBOX_TO_LOG && n == 0; d--)
                for (size_t age = 0; n < ELEMENTSOF(last) && (w = sandbox_observer_words(o, age)); age++)
                        if (w->destination == d && !in_charset(w->text, WHITESPACE "^~") &&
                            (n == 0 || (w->tid == last[0]->tid &&
                                        last[0]->when.progress - w->when.progress <= GIVING_UP_DISTANCE_MAX)))
                                last[n++] = w;

        /* What comes before the first error is only chatter, unless that error is just the farewell. */
        for (size_t i = n; i > 0; i--)
                if (is_error_message(last[i - 1]->text) && !strcasestr(last[i - 1]->text, "exiting")) {
                        n = i;
                        break;
                }

        while (n > 0) {
                const char *text = skip_leading_chars(last[--n]->text, WHITESPACE);

                sandbox_finding_say(f, "It said: %.*s", (int) strcspn(text, NEWLINE), text);
        }
}

/* The daemon may as well be stuck, so the line is not blamed. */
static void describe_timeout(SandboxFinding *f) {
        const SandboxLine *type = sandbox_unit_last(f->unit, "Type");

        sandbox_finding_say(f, "The command did not come up, and was stopped.");

        if (type && streq(type->value, "forking"))
                sandbox_finding_advise(f, "If the program stays in the foreground, it needs Type=exec: %s",
                                       SANDBOX_FORMAT_LINE(type));
        else if (type && startswith(type->value, "notify"))
                sandbox_finding_advise(f, "If the program does not report readiness, it needs Type=exec: %s",
                                       SANDBOX_FORMAT_LINE(type));
}

int sandbox_judge_outcome(SandboxDiagnosis *d, const SandboxObserver *o, const SandboxOutcome *outcome) {
        _cleanup_(sandbox_finding_done) SandboxFinding end = { .unit = d->finding.unit };
        _cleanup_free_ char *how = sandbox_outcome_to_string(outcome);
        if (!how)
                return -ENOMEM;

        if (outcome->end == SANDBOX_STOPPED)
                describe_timeout(&end);
        else if (outcome->end == SANDBOX_VANISHED)
                sandbox_finding_say(&end, "The start leaves no process running.");
        else if (outcome->end == SANDBOX_SKIPPED)
                sandbox_finding_say(&end, "ExecCondition= tells the manager to skip the service.");
        else
                sandbox_finding_say(&end, "The command failed with %s.", how);

        /* These end a process without any call failing. */
        if ((streq_ptr(outcome->result, "oom-kill") && sandbox_blame_limit("MemoryMax", &end)) ||
            (outcome->signal == SIGXCPU && sandbox_blame_limit("LimitCPU", &end)) ||
            (outcome->signal == SIGXFSZ && sandbox_blame_limit("LimitFSIZE", &end))) {
                sandbox_finding_done(&d->finding);
                sandbox_finding_merge(&d->finding, &end);
                d->verdict = SANDBOX_VERDICT_SETTINGS;
                d->is_weak = false;
        }

        /* After most refusals, a crash may as well be a coincidence. */
        if (d->verdict == SANDBOX_VERDICT_SETTINGS && d->is_weak &&
            IN_SET(outcome->signal, SIGSEGV, SIGBUS, SIGILL, SIGFPE) &&
            !strv_contains(d->finding.fix, "MemoryDenyWriteExecute=no")) {
                sandbox_finding_done(&d->finding);
                d->verdict = SANDBOX_VERDICT_UNKNOWN;
        }

        if (d->verdict == SANDBOX_VERDICT_SETTINGS)
                return sandbox_finding_result(&d->finding);

        if (outcome->signal > 0 || outcome->exit_status > 128)
                FOREACH_STRING(key, "MemoryMax", "LimitCPU", "LimitSTACK", "LimitDATA", "SystemCallFilter") {
                        _cleanup_(sandbox_finding_done) SandboxFinding f = { .unit = end.unit };

                        if ((!streq(key, "SystemCallFilter") || outcome->exit_status == 128 + SIGSYS) &&
                            sandbox_finding_lift(&f, key)) {
                                sandbox_finding_say(&f, "%s= can end a process with a signal.", key);
                                sandbox_diagnosis_suspect(d, &f);
                        }
                }

        if (d->verdict == SANDBOX_VERDICT_UNKNOWN && !d->finding.evidence && d->n_suspects == 0 && o &&
            o->view.taken && outcome->end != SANDBOX_STOPPED) {
                sandbox_finding_say(&end, "The sandbox refused it nothing.");
                d->verdict = SANDBOX_VERDICT_ELSEWHERE;
        }

        if (o && !o->view.taken && outcome->end == SANDBOX_COMMAND_FAILED)
                sandbox_finding_say(&end, "This command was not watched, as the manager gave us no chance to attach.");

        sandbox_finding_merge(&d->finding, &end);
        if (o)
                quote_last_words(&d->finding, o);

        return sandbox_finding_result(&d->finding);
}
