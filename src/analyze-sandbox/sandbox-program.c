/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <pwd.h>
#include <sys/stat.h>
#include <unistd.h>

#include "alloc-util.h"
#include "env-file.h"
#include "env-util.h"
#include "fileio.h"
#include "log.h"
#include "path-util.h"
#include "sandbox-filter.h"
#include "sandbox-host-tools.h"
#include "sandbox-program.h"
#include "string-util.h"
#include "strv.h"
#include "utf8.h"

#define TERMINFO_SIZE_MAX 8192U

void sandbox_program_done(SandboxProgram *program) {
        assert(program);

        program->path = mfree(program->path);
        program->terminfo = mfree(program->terminfo);
        program->argv = strv_free(program->argv);
}

int sandbox_line_program(const SandboxUnit *u, const SandboxLine *l, char **ret) {
        _cleanup_(sandbox_items_done) SandboxItems items = {};

        int r = l ? sandbox_line_items(u, l, &items) : 0;
        if (r < 0)
                return r;

        const char *word = items.n > 0 ? items.items[0].fields[0] : NULL;
        return strdup_to(ret, word ? word + strspn(word, SANDBOX_EXEC_PREFIXES) : NULL);
}

static bool exists_below(const char *root, const char *path) {
        _cleanup_free_ char *outside = path_join(strempty(root), path);
        struct stat st;

        /* Below a root, an absolute symlink leads elsewhere for us than for the service. */
        return outside && (root ? lstat(outside, &st) : stat(outside, &st)) >= 0 && !S_ISDIR(st.st_mode) &&
                (st.st_mode & 0111);
}

static int unit_search_path(const SandboxUnit *u, char * const *overrides, char **ret) {
        _cleanup_(sandbox_items_done) SandboxItems files = {};
        _cleanup_free_ char *path = NULL;
        int r;

        if (strv_env_get(overrides, "PATH"))
                return strdup_to(ret, strv_env_get(overrides, "PATH"));

        r = sandbox_unit_variable(u, "PATH", &path);
        if (r < 0)
                return r;

        r = sandbox_unit_items(u, "EnvironmentFile", &files);
        if (r < 0)
                return r;

        /* The manager reports a file that is missing or broken. */
        FOREACH_ARRAY(i, files.items, files.n) {
                const char *file = i->fields[0] + (i->fields[0][0] == '-');
                struct stat st;

                if (stat(file, &st) >= 0 && S_ISREG(st.st_mode))
                        (void) parse_env_file(/* f= */ NULL, file, "PATH", &path);
        }

        *ret = TAKE_PTR(path);
        return 0;
}

/* The manager would ignore the unit's $PATH. */
static int look_up_name(
                const SandboxUnit *u,
                const char *root,
                const SandboxRequest *request,
                const char *name,
                char **ret) {

        _cleanup_strv_free_ char **directories = NULL;
        _cleanup_free_ char *search_path = NULL, *first = NULL;
        int r;

        r = unit_search_path(u, request->environment, &search_path);
        if (r < 0)
                return r;

        directories = strv_split(strempty(search_path), ":");
        if (!directories)
                return -ENOMEM;

        STRV_FOREACH(directory, directories) {
                if (!path_is_absolute(*directory))
                        continue;

                _cleanup_free_ char *candidate = path_join(*directory, name);
                if (!candidate)
                        return -ENOMEM;

                if (exists_below(root, candidate))
                        return strdup_to(ret, candidate);

                if (!first)
                        first = TAKE_PTR(candidate);
        }

        return strdup_to(ret, first ?: name);
}

int sandbox_working_directory(const SandboxUnit *u, char **ret) {
        _cleanup_free_ char *directory = NULL, *user = NULL;
        int r;

        r = sandbox_unit_string(u, "WorkingDirectory", &directory);
        if (r < 0)
                return r;

        r = sandbox_unit_string(u, "User", &user);
        if (r < 0)
                return r;

        const char *base = directory ? directory + (directory[0] == '-') :
                u->specifiers.scope == RUNTIME_SCOPE_SYSTEM ? "/" : "~";
        if (streq(base, "~")) {
                const struct passwd *pw = user ? getpwnam(user) : getpwuid(getuid());

                base = pw ? pw->pw_dir : "/";
        }

        return strdup_to(ret, base);
}

/* The manager would look for it before it changes the directory. */
static int look_up_relative(const SandboxUnit *u, const char *path, char **ret) {
        _cleanup_free_ char *directory = NULL;

        if (sandbox_working_directory(u, &directory) < 0)
                return -ENOMEM;

        *ret = path_join(directory, path);
        return *ret ? 0 : -ENOMEM;
}

/* The terminal's description in the form that $TERMINFO can hold, or NULL. */
static int read_terminfo(const char *term, char **ret) {
        FOREACH_STRING(database, "/etc/terminfo", "/lib/terminfo", "/usr/share/terminfo") {
                _cleanup_free_ char *path = NULL, *entry = NULL;
                size_t size;

                if (asprintf(&path, "%s/%c/%s", database, term[0], term) < 0)
                        return -ENOMEM;

                if (strchr(term, '/') || read_full_file(path, &entry, &size) < 0 || size > TERMINFO_SIZE_MAX)
                        continue;

                char *text = new(char, sizeof("hex:") + 2 * size), *p = text;
                if (!text)
                        return -ENOMEM;

                p += snprintf(p, sizeof("hex:"), "hex:");
                for (size_t i = 0; i < size; i++)
                        p += snprintf(p, sizeof("ff"), "%02x", (unsigned char) entry[i]);

                *ret = text;
                break;
        }

        return 0;
}

static int choose_shell(
                SandboxProgram *program,
                const SandboxUnit *u,
                const char *root,
                const SandboxRequest *request) {

        bool has_bash = exists_below(request->host_tools ? NULL : root, "/bin/bash");
        int r, error;

        /* Never the user's own shell, which is mostly nologin. */
        const char *shell = request->shell ?: (has_bash ? "/bin/bash" : "/bin/sh");

        program->argv = strv_new(shell);
        if (!program->argv)
                return -ENOMEM;

        if (!streq(last_path_component(shell), "bash"))
                return 0;

        /* The terminal library of newer systems calls setfsuid() before it opens a file, so spare it the
         * file. */
        if (request->term && sandbox_filter_refuses(u, "setfsuid", &error) && error == 0) {
                if (read_terminfo(request->term, &program->terminfo) < 0)
                        return -ENOMEM;

                program->no_editing = !program->terminfo;
        }

        /* Start-up files would change the environment that is to be shown. */
        if (request->host_tools)
                r = strv_extend_many(&program->argv, "--rcfile", SANDBOX_HOST_TOOLS_SCRIPT);
        else
                r = strv_extend(&program->argv, "--norc");
        if (r < 0)
                return r;

        return program->no_editing ? strv_extend(&program->argv, "--noediting") : 0;
}

int sandbox_survey_program(
                SandboxProgram *program,
                const SandboxUnit *u,
                const char *root,
                const SandboxRequest *request) {

        int r;

        assert(program);
        assert(request);

        if (request->commands == SANDBOX_RUN_OWN)
                return 0;

        if (request->command)
                r = strv_extend_strv(&program->argv, request->command, /* filter_duplicates= */ false);
        else
                r = choose_shell(program, u, root, request);
        if (r < 0)
                return log_oom();

        const char *name = program->argv[0];

        r = request->host_tools ? sandbox_host_tools_find(name, &program->path) : 0;
        if (r == 0) {
                if (path_is_absolute(name))
                        r = strdup_to(&program->path, name);
                else if (strchr(name, '/'))
                        r = look_up_relative(u, name, &program->path);
                else
                        r = look_up_name(u, root, request, name, &program->path);
        }
        if (r < 0)
                return log_oom();

        /* ExecStart= would take a leading "+" as the order to run unconfined, and rejects the others. */
        _cleanup_free_ char *printable = sandbox_escape_unprintable(program->path);
        if (!printable)
                return log_oom();
        if (strchr(SANDBOX_EXEC_PREFIXES ";", program->path[0]) || strpbrk(printable, "\\\"'") ||
            endswith(program->path, "/"))
                return log_error_errno(SYNTHETIC_ERRNO(EINVAL),
                                       "systemd cannot run a program named '%s'. Put env in front of it.",
                                       SANDBOX_SAFE(name));

        return 0;
}
