/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "alloc-util.h"
#include "path-util.h"
#include "sandbox-plan-edit.h"
#include "string-util.h"
#include "strv.h"

/* The service's programs must keep their own libraries, so no variable can point to the host's. Instead bash
 * starts the host's loader for a command that it cannot find, or that it may not execute. */
static const char script[] =
        "command_not_found_handle() {\n"
        "        local d p first\n"
        "        for d in usr/local/bin usr/bin usr/sbin bin sbin; do\n"
        "                p=" SANDBOX_HOST_TOOLS_ROOT "/$d/$1\n"
        "                [[ -f $p ]] && break\n"
        "        done\n"
        "        if [[ ! -f $p ]]; then\n"
        "                echo \"bash: $1: command not found\" >&2\n"
        "                return 127\n"
        "        fi\n"
        "        shift\n"
        "        IFS= read -r -n 200 first <\"$p\"\n"
        "        if [[ $first == '#!'* ]]; then\n"
        "                first=${first##*/}\n"
        "                command_not_found_handle ${first#env } \"$p\" \"$@\"\n"
        "        else\n"
        "                \"$_host_loader\" --library-path \"$_host_libraries\" \"$p\" \"$@\"\n"
        "        fi\n"
        "}\n"
        "shopt -s expand_aliases\n"
        "_builtins=$'\\n'$(compgen -b)$'\\n'\n"
        "for _p in /usr/bin/* /usr/sbin/*; do\n"
        "        [[ -x $_p || ! -f $_p || $_builtins == *$'\\n'\"${_p##*/}\"$'\\n'* ]] ||\n"
        "                alias \"${_p##*/}=command_not_found_handle ${_p##*/}\" 2>/dev/null\n"
        "done\n"
        "unset _p _builtins\n"
        /* Some builds of bash read /etc/bash.bashrc before this, which sets its own. */
        "[[ -z $_host_prompt ]] || PS1=$_host_prompt\n"
        "unset _host_prompt\n";

static void plan_script(SandboxPlan *p, const char *reason) {
        _cleanup_free_ char *loader = NULL, *libraries = NULL, *text = NULL, *source = NULL;

        loader = sandbox_quote_shell(p->survey->host_tools.loader);
        libraries = sandbox_quote_shell(p->survey->host_tools.library_path);
        if (!sandbox_plan_check(p, loader && libraries ? 0 : -ENOMEM))
                return;

        text = strjoin("_host_loader=", loader, " _host_libraries=", libraries, "\n", script);
        source = path_join(p->record, "bashrc");

        sandbox_plan_add_file(p, "bashrc", text);
        sandbox_plan_add_bind(p, reason, "BindReadOnlyPaths", source, SANDBOX_HOST_TOOLS_SCRIPT);

        if (!p->request->term || p->request->command)
                sandbox_plan_add_variable(p, reason, "BASH_ENV", SANDBOX_HOST_TOOLS_SCRIPT);
}

void sandbox_plan_host_tools(SandboxPlan *p) {
        const char *reason = "the host's programs";
        const SandboxHostTools *t = &p->survey->host_tools;

        if (!p->request->host_tools)
                return;

        /* Our mount points are in a file system of their own, and its mount point is removed afterwards. */
        sandbox_plan_claim(p, SANDBOX_CLAIM_MOUNT_POINT, p->survey->root, SANDBOX_HOST_TOOLS_ROOT);
        sandbox_plan_add(p, SANDBOX_IN_SERVICE, reason, "TemporaryFileSystem", SANDBOX_HOST_TOOLS_ROOT ":ro");

        STRV_FOREACH(directory, t->directories)
                sandbox_plan_add(p, SANDBOX_IN_SERVICE, reason, "BindReadOnlyPaths",
                                 "%s:" SANDBOX_HOST_TOOLS_ROOT "%s", *directory, *directory);

        /* Not for the top, where this would take the place of our file system. */
        if (sandbox_unit_last(&p->service->unit, "NoExecPaths"))
                STRV_FOREACH(directory, t->directories)
                        sandbox_plan_add(p, SANDBOX_IN_SERVICE, reason, "ExecPaths",
                                         "+" SANDBOX_HOST_TOOLS_ROOT "%s", *directory);

        plan_script(p, reason);

        sandbox_plan_note(p, "The host's programs are below " SANDBOX_HOST_TOOLS_ROOT "/. "
                             "bash runs them for commands that the service lacks.");
}
