/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "alloc-util.h"
#include "exit-status.h"
#include "log.h"
#include "sandbox-blame-setup.h"
#include "sandbox-ending.h"
#include "string-util.h"
#include "strv.h"

static void append_argument(char **command, const char *option, const char *word) {
        _cleanup_free_ char *quoted = sandbox_quote_shell(word);

        if (quoted)
                (void) strextend(command, " ", option, quoted);
}

/* The user's own command line, as far as it chooses the service, with something added. */
static void log_command_to_try(const SandboxOptions *o, const char *option, char * const *words) {
        bool is_verb = streq(program_invocation_short_name, "systemd-analyze");

        _cleanup_free_ char *command = strdup(is_verb ? "systemd-analyze sandbox-shell" : "sandbox-shell");
        if (!command || (o->scope == RUNTIME_SCOPE_USER && !strextend(&command, " --user")))
                return (void) log_oom();

        STRV_FOREACH(key, o->drops)
                append_argument(&command, "--drop=", *key);

        STRV_FOREACH(assignment, o->properties)
                append_argument(&command, "-p ",
                                startswith(*assignment, "SetCred") ? "SetCredential=..." : *assignment);

        STRV_FOREACH(word, words)
                append_argument(&command, option, *word);

        if (sandbox_options_has(o, SANDBOX_OPTION_EXEC_START))
                append_argument(&command, "", "--exec-start");

        STRV_FOREACH(file, o->files)
                append_argument(&command, "--file=", *file);
        if (o->name)
                append_argument(&command, "--name=", o->name);
        if (o->unit)
                append_argument(&command, o->unit[0] == '-' ? "-- " : "", o->unit);

        /* Its arguments may be long, or secret. */
        if (o->command && !sandbox_options_has(o, SANDBOX_OPTION_EXEC_START)) {
                append_argument(&command, "-- ", o->command[0]);
                (void) strextend(&command, o->command[1] ? " ..." : "");
        }

        log_notice("  %s", command);
}

static void log_diagnosis(const SandboxOptions *o, const SandboxOutcome *outcome, const SandboxDiagnosis *d) {
        _cleanup_free_ char *how = sandbox_outcome_to_string(outcome);
        _cleanup_strv_free_ char **keys = NULL;
        const SandboxFinding *f = &d->finding;

        if (outcome->exit_status == EXIT_EXEC)
                log_error("The command cannot be started in the sandbox of %s (%s).", f->unit->id, strna(how));
        else
                log_error("The sandbox of %s cannot be set up (%s).", f->unit->id, strna(how));

        STRV_FOREACH(line, f->evidence)
                log_notice("  %s", *line);

        FOREACH_ARRAY(l, f->culprits, f->n_culprits) {
                log_notice("  %s", SANDBOX_FORMAT_LINE(*l));

                if ((*l)->origin == SANDBOX_FROM_FILE && !strv_contains(keys, (*l)->key))
                        (void) strv_extend(&keys, (*l)->key);
        }

        if (f->advice)
                log_notice("%s", f->advice);

        if (!keys && !f->fix) {
                if (d->verdict == SANDBOX_VERDICT_UNKNOWN)
                        log_notice("--bisect can search for the setting, and --drop=KEY leaves one out.");
                return;
        }

        log_notice("To try a fix, without changing the service:");

        if (f->fix)
                log_command_to_try(o, "-p ", f->fix);
        if (keys)
                log_command_to_try(o, "--drop=", keys);
        if (outcome->exit_status == EXIT_EXEC)
                log_command_to_try(o, "", STRV_MAKE("--host-tools"));
}

int sandbox_report_setup_failure(SandboxRun *run, const SandboxOptions *o) {
        _cleanup_(sandbox_diagnosis_done) SandboxDiagnosis d = {};

        sandbox_diagnosis_init(&d, &run->service->unit);

        /* The status is worth more than the explanation. */
        (void) sandbox_blame_setup(run, &d);

        log_diagnosis(o, &run->outcome, &d);
        return run->outcome.exit_status;
}

static void explain_sigsys(const SandboxUnit *u) {
        log_error("The command was killed by the system call filter (SIGSYS).");

        FOREACH_STRING(key, "SystemCallFilter", "SystemCallArchitectures")
                SANDBOX_FOREACH_LINE(l, u, key)
                        log_notice("  %s", SANDBOX_FORMAT_LINE(l));

        log_notice("--why names the call. With -p SystemCallErrorNumber=EPERM such calls fail instead.");
}

int sandbox_report_end(SandboxRun *run, const SandboxOptions *o) {
        const SandboxOutcome *outcome = &run->outcome;

        if (outcome->end == SANDBOX_SETUP_FAILED && !sandbox_options_has(o, SANDBOX_OPTION_NO_PREFLIGHT))
                return sandbox_report_setup_failure(run, o);

        if (outcome->end == SANDBOX_DISPLACED)
                return sandbox_log_displaced(run->service);

        if (outcome->end == SANDBOX_SKIPPED)
                log_error("ExecCondition= tells the manager to skip %s.", run->service->unit.id);
        else if (outcome->signal == SIGSYS)
                explain_sigsys(&run->service->unit);
        else if (streq_ptr(outcome->result, "oom-kill"))
                log_error("The command was killed for lack of memory.");
        else if (outcome->program && !o->quiet)
                log_info("%s failed. --why looks for the cause.", SANDBOX_SAFE(outcome->program));

        return outcome->exit_status;
}
