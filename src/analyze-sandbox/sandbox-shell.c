/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <stdlib.h>
#include <unistd.h>

#include "exit-status.h"
#include "log.h"
#include "sandbox-check.h"
#include "sandbox-debugger.h"
#include "sandbox-ending.h"
#include "sandbox-explain.h"
#include "sandbox-inspect.h"
#include "sandbox-report.h"
#include "sandbox-shell.h"
#include "sandbox-watcher.h"
#include "sandbox-why.h"
#include "string-util.h"
#include "strv.h"
#include "terminal-util.h"

#define HAS(o, id) sandbox_options_has((o), SANDBOX_OPTION_##id)

static SandboxRequest make_request(const SandboxOptions *o) {
        bool diagnosing = HAS(o, WHY) || HAS(o, BISECT);
        bool own = HAS(o, EXEC_START) || (diagnosing && !o->command);
        SandboxCommands given = HAS(o, EXEC_START_PRE) ? SANDBOX_RUN_PREPARED : SANDBOX_RUN_GIVEN;

        /* A daemon has no terminal, and on one it would get the Ctrl-C that is meant to stop it cleanly. */
        bool terminal = HAS(o, PTY) || (!HAS(o, PIPE) && !HAS(o, PRINT) && !own && !diagnosing &&
                                        isatty_safe(STDIN_FILENO) && isatty_safe(STDOUT_FILENO) &&
                                        isatty_safe(STDERR_FILENO));

        return (SandboxRequest) {
                .commands = own ? SANDBOX_RUN_OWN : given,
                .command = o->command,
                .shell = o->shell,
                .environment = o->environment,
                .term = terminal ? getenv("TERM") ?: "dumb" : NULL,
                .force = HAS(o, FORCE),
                .sockets = HAS(o, SOCKETS),
                .join = HAS(o, JOIN),
                .host_tools = HAS(o, HOST_TOOLS),
                .may_adopt = (own || HAS(o, EXEC_START_PRE)) && !HAS(o, BISECT),
        };
}

static int print_plan(
                SandboxManager *m,
                const SandboxService *s,
                const SandboxOptions *o,
                const SandboxRequest *request) {

        _cleanup_(sandbox_survey_done) SandboxSurvey survey = {};
        _cleanup_(sandbox_plan_done) SandboxPlan plan = {};
        int r;

        r = sandbox_survey_take(&survey, m, s, request);
        if (r < 0)
                return r;

        r = sandbox_plan_make(&plan, s, request, &survey);
        if (r < 0)
                return r;

        sandbox_manager_disconnect(m);
        return sandbox_report_plan(&plan, o);
}

static int explain(SandboxManager *m, SandboxService *s, const SandboxOptions *o, const SandboxRequest *request) {
        _cleanup_(sandbox_inspection_done) SandboxInspection inspection = {};
        _cleanup_(sandbox_scene_done) SandboxScene scene = {};
        _cleanup_(sandbox_answer_done) SandboxAnswer answer = {};
        int r;

        /* Paths do not depend on it, and it is often the one in question. */
        r = sandbox_unit_add_assignment(&s->unit, SANDBOX_FROM_TRIAL, "WorkingDirectory=/");
        if (r < 0)
                return r;

        r = sandbox_inspect(&inspection, m, s, request);
        if (r < 0)
                return r;
        if (r == 0 && inspection.run.outcome.end == SANDBOX_SETUP_FAILED)
                return sandbox_report_setup_failure(&inspection.run, o);
        if (r == 0)
                return log_error_errno(SYNTHETIC_ERRNO(ECANCELED),
                                       "The sandbox ended before we could look into it.");

        r = sandbox_scene_init(&scene, &s->unit, &inspection.view);
        if (r < 0)
                return log_error_errno(r, "Failed to work out what the settings do to paths: %m");

        r = HAS(o, MOUNTS) ? sandbox_explain_mounts(&scene, &inspection.view, inspection.run.plan.twin, &answer) :
                sandbox_explain_paths(&scene, o->explain_paths, &answer);
        if (r < 0)
                return r;

        if (!o->quiet)
                STRV_FOREACH(note, inspection.run.plan.notes)
                        log_info("%s", *note);

        /* A pager may stay for long. */
        sandbox_inspection_done(&inspection);
        sandbox_manager_disconnect(m);

        return sandbox_answer_print(&answer, o);
}

static int enter(
                SandboxManager *m,
                SandboxService *s,
                const SandboxOptions *o,
                const SandboxRequest *request,
                bool summarize) {

        _cleanup_(sandbox_debugger_done) SandboxDebugger debugger = {};
        bool debugging = HAS(o, STRACE) || HAS(o, GDB);
        int r;

        _cleanup_(sandbox_run_done) SandboxRun run = {
                .manager = m,
                .service = s,
                .request = *request,
                .fds = { STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO },
                .summarize = summarize,
                .announce_up = summarize && request->commands == SANDBOX_RUN_OWN && !request->term && !debugging,
                .classify = !HAS(o, NO_PREFLIGHT),
                .stop_on_interrupt = request->commands == SANDBOX_RUN_OWN,
        };

        if (debugging) {
                r = sandbox_debugger_prepare(&debugger, o, &run);
                if (r < 0)
                        return r;
        }

        r = sandbox_run_start(&run);
        if (r < 0)
                return r;

        r = debugging ? sandbox_debugger_attend(&debugger) : sandbox_run_attend(&run);
        if (r < 0)
                return r;

        bool no_shell = run.outcome.end == SANDBOX_SETUP_FAILED && run.outcome.exit_status == EXIT_EXEC &&
                request->commands == SANDBOX_RUN_GIVEN && !request->command && !request->shell && request->term;

        if (!no_shell || request->host_tools || m->scope != RUNTIME_SCOPE_SYSTEM)
                return sandbox_report_end(&run, o);

        sandbox_run_done(&run);
        log_notice("No shell can run in this sandbox, so this is the host's (--host-tools).");

        SandboxRequest again = *request;
        again.host_tools = true;
        return enter(m, s, o, &again, /* summarize= */ false);
}

int sandbox_shell_run(const SandboxOptions *o) {
        _cleanup_(sandbox_manager_done) SandboxManager manager = {};
        _cleanup_(sandbox_watcher_done) SandboxWatcher watcher = {};
        _cleanup_(sandbox_service_done) SandboxService service = {};
        int r;

        assert(o);

        SandboxRequest request = make_request(o);

        r = sandbox_manager_open(&manager, o->scope);
        if (r < 0)
                return r;

        /* Here it takes no time, as the manager is busy accepting the connection. */
        r = sandbox_watcher_start(&watcher, &manager);
        if (r < 0)
                return r;

        r = sandbox_manager_identify(&manager);
        if (r < 0)
                return r;

        r = sandbox_service_load(&manager, o, &service);
        if (r < 0)
                return r;

        /* A safeguard, and so not for --no-preflight to skip: a typo must not give a weaker sandbox. */
        if (o->properties || HAS(o, PRINT)) {
                r = sandbox_check_lines(&manager, &service, &request);
                if (r < 0)
                        return r;
        }

        if (HAS(o, PRINT))
                return print_plan(&manager, &service, o, &request);
        if (HAS(o, EXPLAIN) || HAS(o, MOUNTS))
                return explain(&manager, &service, o, &request);
        if (HAS(o, WHY) || HAS(o, BISECT))
                return sandbox_why(&manager, &service, o, &request);

        return enter(&manager, &service, o, &request, /* summarize= */ !o->quiet);
}
