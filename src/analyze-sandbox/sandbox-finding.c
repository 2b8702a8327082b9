/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <stdio.h>
#include <sys/stat.h>

#include "alloc-util.h"
#include "path-util.h"
#include "sandbox-finding.h"
#include "sandbox-identity.h"
#include "string-util.h"
#include "strv.h"
#include "uid-classification.h"

#define LINE_WIDTH 100U

void sandbox_finding_done(SandboxFinding *f) {
        assert(f);

        free(f->culprits);
        strv_free(f->evidence);
        strv_free(f->fix);
        free(f->advice);
        free(f->unwritten);
        *f = (SandboxFinding) { .unit = f->unit };
}

int sandbox_finding_result(const SandboxFinding *f) {
        return f->out_of_memory ? -ENOMEM : f->n_culprits > 0 || f->evidence;
}

static bool check(SandboxFinding *f, bool allocated) {
        f->out_of_memory = f->out_of_memory || !allocated;
        return allocated;
}

void sandbox_finding_blame(SandboxFinding *f, const SandboxLine *l) {
        assert(f);

        /* A trial restates a line that has been blamed already. */
        if (!l || l->origin == SANDBOX_FROM_TRIAL)
                return;

        FOREACH_ARRAY(i, f->culprits, f->n_culprits)
                if (*i == l)
                        return;

        if (check(f, GREEDY_REALLOC(f->culprits, f->n_culprits + 1)))
                f->culprits[f->n_culprits++] = l;
}

void sandbox_finding_say(SandboxFinding *f, const char *format, ...) {
        va_list ap;

        va_start(ap, format);
        _cleanup_free_ char *text = sandbox_format_printable(format, ap);
        va_end(ap);

        check(f, text && (strv_contains(f->evidence, text) || strv_extend(&f->evidence, text) >= 0));
}

void sandbox_finding_advise(SandboxFinding *f, const char *format, ...) {
        va_list ap;

        va_start(ap, format);
        _cleanup_free_ char *text = sandbox_format_printable(format, ap);
        va_end(ap);

        check(f, text &&
              ((f->advice && strstr(f->advice, text)) || strextend_with_separator(&f->advice, "\n", text)));
}

static bool holds_one_value(const char *key) {
        SANDBOX_FOREACH_RESTRICTION(i)
                if (streq(i->key, key))
                        return !FLAGS_SET(i->flags, SANDBOX_RESTRICTION_LIST) &&
                                !streq(key, "CapabilityBoundingSet");

        return false;
}

/* Whether a line makes the same bind mount writable, or the directory of a file that the other names. */
static bool widens(const char *line, const char *other) {
        const char *bound = startswith(line, "BindPaths="), *rest = startswith(other, line);

        if (bound)
                return streq_ptr(startswith(other, "BindReadOnlyPaths="), bound);

        return startswith(line, "ReadWritePaths=/") && rest && rest[0] == '/' && !strchr(rest + 1, '/');
}

static void add_fix_line(SandboxFinding *f, const char *line) {
        size_t key_length = strcspn(line, "="), kept = 0;

        _cleanup_free_ char *key = strndup(line, key_length);
        if (!check(f, key))
                return;

        bool supersedes = line[key_length + 1] == '\0' || holds_one_value(key);

        STRV_FOREACH(earlier, f->fix) {
                char *s = TAKE_PTR(*earlier);

                if (streq(s, line) || (supersedes && strneq(s, line, key_length + 1)) || widens(line, s))
                        free(s);
                else
                        f->fix[kept++] = s;
        }

        check(f, strv_extend(&f->fix, line) >= 0);
}

void sandbox_finding_fix(SandboxFinding *f, const char *format, ...) {
        _cleanup_free_ char *line = NULL;
        va_list ap;

        va_start(ap, format);
        int r = vasprintf(&line, format, ap);
        va_end(ap);

        if (check(f, r >= 0))
                add_fix_line(f, line);
}

const char* sandbox_finding_last_fix(const SandboxFinding *f) {
        assert(f);

        return f->fix ? f->fix[strv_length(f->fix) - 1] : NULL;
}

static struct timespec change_time(const char *path) {
        struct stat st;

        return lstat(path, &st) < 0 ? (struct timespec) {} : st.st_ctim;
}

int sandbox_finding_set_unwritten(SandboxFinding *f, const char *path) {
        assert(f);
        assert(path);

        f->modified = change_time(path);
        return strdup_to(&f->unwritten, path);
}

bool sandbox_finding_was_written(const SandboxFinding *f) {
        assert(f);

        if (!f->unwritten)
                return false;

        struct timespec modified = change_time(f->unwritten);

        return modified.tv_sec != f->modified.tv_sec || modified.tv_nsec != f->modified.tv_nsec;
}

void sandbox_finding_fix_word(
                SandboxFinding *f,
                const char *key,
                const char *prefix,
                const char *word,
                const char *suffix) {

        _cleanup_free_ char *printable = sandbox_escape_unprintable(word), *escaped = NULL;

        /* The name may come from the service. One that cannot be shown as it is gets no fix. */
        if (!check(f, printable) || !streq(printable, word))
                return;

        SandboxSyntax syntax = ASSERT_PTR(sandbox_setting_find(key))->syntax;
        if (syntax == SANDBOX_SYNTAX_PLAIN)
                syntax = SANDBOX_SYNTAX_WORDS;

        /* As people write it, where quotes are all that it takes. */
        bool quote = sandbox_syntax_has_quotes(syntax) && strchr(word, ' ') && !strpbrk(word, "\\:'\"") &&
                isempty(suffix);

        if (quote && check(f, sandbox_escape_value(word, SANDBOX_SYNTAX_WHOLE, &escaped) >= 0))
                sandbox_finding_fix(f, "%s=\"%s%s\"", key, strempty(prefix), escaped);
        else if (check(f, sandbox_escape_value(word, syntax, &escaped) >= 0))
                sandbox_finding_fix(f, "%s=%s%s%s", key, strempty(prefix), escaped, strempty(suffix));
}

static void restate_item(SandboxFinding *f, const SandboxItem *item, const char *key, const char *prefix) {
        _cleanup_free_ char *rest = NULL;

        STRV_FOREACH(field, item->fields + 1) {
                _cleanup_free_ char *escaped = NULL;

                check(f, sandbox_escape_value(*field, item->line->setting->syntax, &escaped) >= 0 &&
                      strextend(&rest, ":", escaped));
        }

        sandbox_finding_fix_word(f, key, prefix, item->fields[0], rest);
}

/* Resets a list, and gives the items that are to be restated. */
static bool start_list(SandboxFinding *f, const char *key, SandboxItems *items) {
        /* One reset empties both kinds of bind mounts. */
        bool binds = startswith(key, "Bind");

        if (!check(f, sandbox_unit_items(f->unit, binds ? "BindPaths" : key, items) >= 0) ||
            !check(f, !binds || sandbox_unit_items(f->unit, "BindReadOnlyPaths", items) >= 0))
                return false;

        sandbox_finding_fix(f, "%s=", key);
        return true;
}

void sandbox_finding_fix_list(SandboxFinding *f, const char *key, char * const *chosen, const char *prefix) {
        _cleanup_(sandbox_items_done) SandboxItems items = {};

        if (!start_list(f, key, &items))
                return;

        FOREACH_ARRAY(i, items.items, items.n) {
                const char *own_key = sandbox_setting_name(i->line->key),
                        *first = i->fields[0] + strspn(i->fields[0], "-+");

                if (!strv_contains(chosen, first))
                        restate_item(f, i, own_key, /* prefix= */ NULL);
                else if (prefix)
                        restate_item(f, i, own_key, i->fields[0][0] == '-' ? NULL : prefix);
        }
}

void sandbox_finding_fix_binds(SandboxFinding *f, const char *writable) {
        _cleanup_(sandbox_items_done) SandboxItems items = {};

        if (!start_list(f, "BindPaths", &items))
                return;

        FOREACH_ARRAY(i, items.items, items.n)
                restate_item(f, i, path_equal(sandbox_item_target(i), writable) ? "BindPaths" : i->line->key,
                             /* prefix= */ NULL);
}

void sandbox_finding_blame_restriction(
                SandboxFinding *f,
                const SandboxRestriction *restriction,
                const SandboxLine *l) {

        sandbox_finding_blame(f, l);

        if (restriction && !sandbox_line_is(l, restriction->key))
                sandbox_finding_say(f, "%s=%s implies %s=%s.", l->key, l->written, restriction->key,
                                    restriction->word ?: "yes");
}

/* What DynamicUser= implies cannot be turned off while it is on, and it can only go if the user exists. */
static bool lift_dynamic_user(SandboxFinding *f, const char *lifted_key) {
        _cleanup_(sandbox_identity_done) SandboxIdentity identity = {};
        uid_t uid;
        gid_t gid;

        if (!check(f, sandbox_identity_from_unit(f->unit, &identity) >= 0))
                return false;

        if (!sandbox_unit_last(f->unit, "User") ||
            sandbox_resolve_user(identity.user, &uid, /* ret_gid= */ NULL) < 0 || uid_is_dynamic(uid) ||
            (sandbox_unit_last(f->unit, "Group") &&
             (sandbox_resolve_group(identity.group, &gid) < 0 || uid_is_dynamic(gid)))) {
                sandbox_finding_advise(f, "DynamicUser= enforces %s=. Create a user for the service, and set User= and DynamicUser=no.",
                                       lifted_key);
                return false;
        }

        sandbox_finding_fix(f, "DynamicUser=no");

        /* Keep what else it gave. Not RestrictSUIDSGID=, which implies NoNewPrivileges= again in older
         * releases. */
        SANDBOX_FOREACH_RESTRICTION(i) {
                const SandboxLine *l = sandbox_restriction_line(f->unit, i);

                if (l && !sandbox_line_is(l, i->key) && !streq(i->key, lifted_key) &&
                    !(FLAGS_SET(i->flags, SANDBOX_RESTRICTION_SECCOMP) && streq(lifted_key, "NoNewPrivileges")))
                        sandbox_finding_fix(f, "%s=%s", i->key, i->word ?: "yes");
        }

        return true;
}

bool sandbox_finding_lift(SandboxFinding *f, const char *key) {
        const SandboxRestriction *restriction = sandbox_restriction_find(f->unit, key);
        if (!restriction)
                return false;

        const SandboxLine *l = sandbox_restriction_line(f->unit, restriction),
                *dynamic = sandbox_unit_switch(f->unit, "DynamicUser");

        sandbox_finding_blame_restriction(f, restriction, l);

        if (dynamic && FLAGS_SET(restriction->flags, SANDBOX_RESTRICTION_DYNAMIC_USER)) {
                sandbox_finding_blame_restriction(f, restriction, dynamic);

                if (!lift_dynamic_user(f, key) || l == dynamic)
                        return true;
        }

        if (restriction->lifted)
                sandbox_finding_fix(f, "%s=%s", key, restriction->lifted);

        return true;
}

void sandbox_finding_lift_user_namespace(SandboxFinding *f) {
        sandbox_finding_lift(f, "PrivateUsers");

        if (f->unit->specifiers.scope == RUNTIME_SCOPE_SYSTEM ||
            f->unit->specifiers.version < SANDBOX_VERSION_IMPLYING_PRIVATE_USERS)
                return;

        SANDBOX_FOREACH_RESTRICTION(i) {
                const SandboxLine *l = FLAGS_SET(i->flags, SANDBOX_RESTRICTION_NAMESPACE) ?
                        sandbox_restriction_line(f->unit, i) : NULL;
                if (!l)
                        continue;

                sandbox_finding_blame(f, l);
                sandbox_finding_say(f, "In a user service, %s= implies PrivateUsers=yes.", i->key);
                sandbox_finding_fix(f, "%s=%s", i->key, i->lifted ?:
                                    FLAGS_SET(i->flags, SANDBOX_RESTRICTION_SWITCH) ? "no" : "");
        }
}

static bool adds_to_list(const char *line) {
        FOREACH_STRING(key,
                       "CapabilityBoundingSet=", "ExecPaths=", "ReadWritePaths=", "RestrictAddressFamilies=",
                       "SystemCallFilter=") {
                const char *value = startswith(line, key);

                if (value)
                        return !isempty(value) && value[0] != '~';
        }

        return false;
}

void sandbox_finding_tidy(SandboxFinding *f) {
        size_t kept = 0;

        STRV_FOREACH(line, f->fix) {
                char *s = TAKE_PTR(*line), **previous = NULL;
                size_t n = strcspn(s, "=") + 1;

                FOREACH_ARRAY(earlier, f->fix, kept)
                        if (strneq(*earlier, s, n))
                                previous = earlier;

                if (previous && adds_to_list(*previous) && adds_to_list(s) &&
                    strlen(*previous) + strlen(s + n) < LINE_WIDTH && check(f, strextend(previous, " ", s + n)))
                        free(s);
                else
                        f->fix[kept++] = s;
        }
}

void sandbox_finding_merge(SandboxFinding *f, const SandboxFinding *other) {
        assert(f);
        assert(other);

        check(f, !other->out_of_memory);
        check(f, strv_extend_strv(&f->evidence, other->evidence, /* filter_duplicates= */ true) >= 0);

        FOREACH_ARRAY(l, other->culprits, other->n_culprits)
                sandbox_finding_blame(f, *l);

        STRV_FOREACH(line, other->fix)
                add_fix_line(f, *line);

        _cleanup_strv_free_ char **advice = strv_split(strempty(other->advice), NEWLINE);
        STRV_FOREACH(line, advice)
                sandbox_finding_advise(f, "%s", *line);

        f->explained = f->explained || other->explained;
        f->insufficient = f->insufficient || other->insufficient;

        if (other->unwritten && !f->unwritten) {
                check(f, strdup_to(&f->unwritten, other->unwritten) >= 0);
                f->modified = other->modified;
        }
}
