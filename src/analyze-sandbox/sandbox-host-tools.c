/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <elf.h>
#include <link.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

#include "alloc-util.h"
#include "fd-util.h"
#include "log.h"
#include "path-util.h"
#include "sandbox-survey.h"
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

void sandbox_host_tools_done(SandboxHostTools *t) {
        assert(t);

        t->loader = mfree(t->loader);
        t->library_path = mfree(t->library_path);
        t->directories = strv_free(t->directories);
}

/* Symlinks are followed out here, as an absolute one would lead into the service's tree. */
static char* path_inside(const char *path) {
        _cleanup_free_ char *real = realpath(path, /* resolved_path= */ NULL);

        return real ? path_join(SANDBOX_HOST_TOOLS_ROOT, real) : NULL;
}

/* The host's programs use the loader and the C library that we use ourselves. */
static int note_shared_object(struct dl_phdr_info *info, size_t size, void *userdata) {
        SandboxHostTools *t = ASSERT_PTR(userdata);

        if (!t->loader && info->dlpi_addr == getauxval(AT_BASE))
                t->loader = path_inside(info->dlpi_name);

        if (!t->library_path && startswith(last_path_component(info->dlpi_name), "libc.")) {
                _cleanup_free_ char *path = path_inside(info->dlpi_name), *directory = NULL;

                if (path && path_extract_directory(path, &directory) >= 0)
                        t->library_path = strjoin(directory, ":", directory,
                                                  "/systemd:" SANDBOX_HOST_TOOLS_ROOT "/usr",
                                                  directory + STRLEN(SANDBOX_HOST_TOOLS_ROOT));
        }

        return 0;
}

int sandbox_survey_host_tools(SandboxHostTools *t, const SandboxUnit *u) {
        assert(t);

        if (u->specifiers.scope != RUNTIME_SCOPE_SYSTEM)
                return log_error_errno(SYNTHETIC_ERRNO(EOPNOTSUPP),
                                       "--host-tools needs root: it takes a mount point in /run/, which a user manager cannot make.");

        (void) dl_iterate_phdr(note_shared_object, t);
        if (!t->loader || !t->library_path)
                return log_error_errno(SYNTHETIC_ERRNO(ENOENT),
                                       "Failed to find the host's dynamic loader and C library.");

        FOREACH_STRING(path, "/usr", "/bin", "/sbin", "/lib", "/lib64") {
                struct stat st;

                if (lstat(path, &st) >= 0 && S_ISDIR(st.st_mode) && strv_extend(&t->directories, path) < 0)
                        return log_oom();
        }

        return 0;
}

int sandbox_host_tools_find(const char *name, char **ret) {
        /* Only bash can be taught to find the others. */
        if (STR_IN_SET(name, "sh", "/bin/sh") && sandbox_host_tools_find("bash", ret) > 0)
                return 1;

        FOREACH_STRING(directory, "/usr/local/bin", "/usr/bin", "/usr/sbin", "/bin", "/sbin") {
                char magic[SELFMAG];

                if (strchr(name, '/') && !path_startswith(name, directory))
                        continue;

                _cleanup_free_ char *path = path_join(directory, last_path_component(name));
                if (!path)
                        return -ENOMEM;

                _cleanup_close_ int fd = open(path, O_RDONLY|O_CLOEXEC|O_NONBLOCK|O_NOCTTY);
                if (fd < 0 || read(fd, magic, SELFMAG) != SELFMAG || memcmp(magic, ELFMAG, SELFMAG) != 0)
                        continue;

                *ret = path_inside(path);
                return *ret ? 1 : -ENOMEM;
        }

        return 0;
}

int sandbox_host_tools_command(const SandboxHostTools *t, const char *path, char ***ret) {
        *ret = strv_new(t->loader, t->loader, "--library-path", t->library_path, path);
        return *ret ? 0 : -ENOMEM;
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

        if (sandbox_unit_last(&p->service->unit, "NoExecPaths"))
                sandbox_plan_add(p, SANDBOX_IN_SERVICE, reason, "ExecPaths", "+" SANDBOX_HOST_TOOLS_ROOT);

        _cleanup_free_ char *loader = sandbox_quote_shell(t->loader),
                *libraries = sandbox_quote_shell(t->library_path),
                *text = loader && libraries ?
                strjoin("_host_loader=", loader, " _host_libraries=", libraries, "\n", script) : NULL,
                *source = path_join(p->record, "bashrc");

        sandbox_plan_add_file(p, "bashrc", text);
        sandbox_plan_add_bind(p, reason, "BindReadOnlyPaths", source, SANDBOX_HOST_TOOLS_SCRIPT);

        if (!p->request->term || p->request->command)
                sandbox_plan_add_variable(p, reason, "BASH_ENV", SANDBOX_HOST_TOOLS_SCRIPT);

        sandbox_plan_note(p, "The host's programs are below " SANDBOX_HOST_TOOLS_ROOT "/. bash runs them for commands that the service lacks.");
}
