/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <unistd.h>

#include "alloc-util.h"
#include "fileio.h"
#include "log.h"
#include "path-util.h"
#include "sandbox-plan-edit.h"
#include "string-util.h"
#include "strv.h"

static void plan_shell(SandboxPlan *p) {
        const char *reason = "for the interactive shell";
        const SandboxProgram *program = &p->survey->program;
        _cleanup_free_ char *name = NULL, *prompt = NULL;

        if (!sandbox_plan_check(p, strdup_to(&name, p->service->unit.id)))
                return;

        /* Shells disagree on backslashes in a prompt. */
        for (char *c = name; (c = strchr(c, '\\')); )
                *c = '_';

        bool bash = streq(last_path_component(program->argv[0]), "bash");
        bool root = !p->survey->identity.user && geteuid() == 0;

        prompt = strjoin("[", name, "] ", bash ? "\\u:\\w\\$ " : root ? "# " : "$ ");
        sandbox_plan_add_variable(p, reason, p->request->host_tools && bash ? "_host_prompt" : "PS1", prompt);
        sandbox_plan_add_variable(p, "leaves no history in the service's home", "HISTFILE", "");

        if (program->terminfo)
                sandbox_plan_add(p, SANDBOX_IN_SERVICE, "opening it would have the filter kill bash",
                                 "Environment", "TERMINFO=%s", program->terminfo);

        if (program->no_editing)
                sandbox_plan_note(p, "Line editing is off, since SystemCallFilter= would kill bash for it. "
                                     "To have it: -p SystemCallFilter='setfsuid setfsgid'");
}

static int plan_given_command(SandboxPlan *p) {
        _cleanup_strv_free_ char **words = NULL;
        _cleanup_free_ char *quoted = NULL;
        int r;

        const SandboxProgram *program = &p->survey->program;

        if (path_startswith(program->path, SANDBOX_HOST_TOOLS_ROOT))
                r = sandbox_host_tools_command(&p->survey->host_tools, program->path, &words);
        else
                r = strv_extend_many(&words, program->path, program->argv[0]);
        if (r >= 0)
                r = strv_extend_strv(&words, program->argv + 1, /* filter_duplicates= */ false);
        if (r >= 0)
                r = sandbox_quote_arguments(words, /* expands_variables= */ false, &quoted);
        if (r < 0)
                return log_oom();

        if (strlen(quoted) + STRLEN("ExecStartPre=:@") >= LONG_LINE_MAX)
                return log_error_errno(SYNTHETIC_ERRNO(E2BIG),
                                       "The command is too long: the limit is 1M, with escapes.");

        /* ":" turns off the expansion of variables, and "@" lets argv[0] stay as it was typed. */
        sandbox_plan_add(p, SANDBOX_IN_COMMAND, "last, so that it cannot run without the lines above",
                         "ExecStart", ":@%s", quoted + 1);

        if (p->request->term && !p->request->command)
                plan_shell(p);

        SANDBOX_FOREACH_LINE(l, &p->service->unit, "ExecStart") {
                const char *word = l->value + strspn(l->value, "\"'");
                size_t n = strspn(word, SANDBOX_EXEC_PREFIXES);

                if (memchr(word, '+', n))
                        sandbox_plan_note(p, "The service's own command is less confined: "
                                             "with ExecStart=+ it runs with full privileges, outside this sandbox.");
                else if (memchr(word, '!', n) && !memmem(word, n, "!!", 2))
                        sandbox_plan_note(p, "The service's own command is less confined: with ExecStart=! it starts as root.");
                else
                        continue;
                break;
        }

        return 0;
}

static const char* own_type(const SandboxUnit *u) {
        const char *type = "exec";

        SANDBOX_FOREACH_LINE(l, u, "Type")
                if (STR_IN_SET(l->value, "forking", "oneshot"))
                        type = l->value;
                else if (STR_IN_SET(l->value, "notify", "notify-reload"))
                        type = "notify";
                else if (STR_IN_SET(l->value, "simple", "exec", "idle", "dbus"))
                        type = "exec";

        return type;
}

static int plan_own_command(SandboxPlan *p) {
        const SandboxUnit *u = &p->service->unit;
        _cleanup_free_ char *quoted = NULL;

        const SandboxLine *last = sandbox_unit_last(u, "ExecStart");
        if (!last)
                return log_error_errno(SYNTHETIC_ERRNO(ENOEXEC), "%s has no ExecStart= to run.", u->id);

        p->type = own_type(u);
        sandbox_plan_set_fate(p, "Type", SANDBOX_REWRITTEN, "as far as it says when the command is up");

        if (p->survey->pid_file && p->stands_in) {
                sandbox_plan_add_variable(p, "as the manager would set it", "PIDFILE", p->survey->pid_file);
                sandbox_plan_claim(p, SANDBOX_CLAIM_PID_FILE, /* root= */ NULL, p->survey->pid_file);
        }

        if (!p->request->command)
                return 0;

        const char *word = last->value + strspn(last->value, "\"'");
        if (sandbox_quote_arguments(p->request->command,
                                    !memchr(word, ':', strspn(word, SANDBOX_EXEC_PREFIXES)), &quoted) < 0)
                return log_oom();

        FOREACH_ARRAY(e, p->entries, p->n_entries)
                if (e->line == last) {
                        e->reason = "with your arguments";
                        e->value = strjoin(last->value, quoted);
                        if (!e->value)
                                return log_oom();
                }

        return 0;
}

int sandbox_plan_command(SandboxPlan *p) {
        assert(p);

        if (p->request->term)
                sandbox_plan_add_variable(p, "your terminal", "TERM", p->request->term);

        p->type = "exec";
        return p->request->commands == SANDBOX_RUN_OWN ? plan_own_command(p) : plan_given_command(p);
}
