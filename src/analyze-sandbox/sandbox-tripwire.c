/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "alloc-util.h"
#include "fd-util.h"
#include "fileio.h"
#include "path-util.h"
#include "process-util.h"
#include "sandbox-survey.h"
#include "sandbox-tripwire.h"
#include "string-util.h"
#include "strv.h"

/* Only its parent is told when a process stops. */
#define POLL_INTERVAL_USEC 200U

void sandbox_tripwire_done(SandboxTripwire *t) {
        assert(t);

        FOREACH_ARRAY(fd, t->fds, t->n_fds)
                safe_close(*fd);

        if (t->pid > 0)
                (void) kill(t->pid, SIGCONT);

        free(t->fds);
        *t = (SandboxTripwire) {};
}

static int watch_directory_of(SandboxTripwire *t, const char *root, const char *program) {
        _cleanup_free_ char *found = NULL, *path = NULL, *real = NULL, *directory = NULL;

        if (!program || (!path_is_absolute(program) && find_executable(program, &found) < 0))
                return 0;

        path = path_join(strempty(root), found ?: program);
        if (!path || !GREEDY_REALLOC(t->fds, t->n_fds + 1))
                return -ENOMEM;

        real = realpath(path, /* resolved_path= */ NULL);
        if (!real || path_extract_directory(real, &directory) < 0)
                return 0;

        int fd = t->fds[t->n_fds++] = open(directory, O_RDONLY|O_DIRECTORY|O_CLOEXEC);
        if (fd < 0)
                return 0;

        return fcntl(fd, F_SETOWN, t->pid) < 0 || fcntl(fd, F_SETSIG, SIGSTOP) < 0 ||
                fcntl(fd, F_NOTIFY, DN_ACCESS|DN_MULTISHOT) < 0 ? -errno : 0;
}

int sandbox_tripwire_set(SandboxTripwire *t, const SandboxPlan *p, pid_t pid) {
        int r;

        assert(t);
        assert(p);

        *t = (SandboxTripwire) { .pid = pid };

        r = watch_directory_of(t, p->survey->root, p->survey->program.path);

        FOREACH_ARRAY(e, p->entries, p->n_entries) {
                _cleanup_free_ char *program = NULL;

                if (r >= 0 && e->line && e->fate == SANDBOX_CARRIED &&
                    IN_SET(e->place, SANDBOX_IN_PREPARATION, SANDBOX_IN_COMMAND))
                        r = sandbox_line_program(&p->service->unit, e->line, &program);
                if (r >= 0)
                        r = watch_directory_of(t, p->survey->root, program);
        }

        return r;
}

static bool asked_to_end(void) {
        sigset_t pending;

        return sigpending(&pending) >= 0 &&
                (sigismember(&pending, SIGINT) || sigismember(&pending, SIGTERM) || sigismember(&pending, SIGHUP));
}

int sandbox_tripwire_wait(SandboxTripwire *t) {
        const char *path = procfs_file_alloca(t->pid, "stat");

        while (!asked_to_end()) {
                _cleanup_free_ char *stat = NULL;

                int r = read_full_file(path, &stat, /* ret_size= */ NULL);
                if (r < 0)
                        return r == -ENOMEM ? r : 0;

                const char *name_end = strrchr(stat, ')');
                if (!name_end || name_end[2] == 'Z')
                        return 0;

                /* During the set-up the name is in parentheses. Anyone's reading sets the tripwire off. */
                if (name_end[2] == 'T' && name_end[-1] != ')')
                        return 1;
                if (name_end[2] == 'T')
                        (void) kill(t->pid, SIGCONT);

                (void) usleep(POLL_INTERVAL_USEC);
        }

        return 0;
}
