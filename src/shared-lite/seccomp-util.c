/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <unistd.h>

#include "fd-util.h"
#include "log.h"
#include "pidref.h"
#include "process-util.h"
#include "seccomp-util.h"
#include "strv.h"

LIBSECCOMP_FUNCTIONS(DLSYM_DEFINE)

int dlopen_libseccomp(int log_level) {
        static const DlSymbol symbols[] = { LIBSECCOMP_FUNCTIONS(DLSYM_ENTRY) };
        static void *handle = NULL;

        return dlopen_symbols(&handle, "libseccomp.so.2", symbols, ELEMENTSOF(symbols), log_level);
}

/* These last as long as the process. The sets point into the listing. */
static char *listing = NULL;
static SyscallFilterSet *sets = NULL;
static size_t n_sets = 0;

static int read_listing(void) {
        _cleanup_(pidref_done_sigkill_wait) PidRef child = PIDREF_NULL;
        _cleanup_close_pair_ int pipe_fds[2] = EBADF_PAIR;
        int r;

        if (pipe2(pipe_fds, O_CLOEXEC) < 0)
                return -errno;

        r = pidref_safe_fork_full("(syscall-filter)", (int[]) { -EBADF, pipe_fds[1], -EBADF },
                                  /* except_fds= */ NULL, /* n_except_fds= */ 0,
                                  FORK_RESET_SIGNALS|FORK_DEATHSIG_SIGTERM|FORK_REARRANGE_STDIO, &child);
        if (r < 0)
                return r;
        if (r == 0) {
                char **command = STRV_MAKE("/usr/bin/systemd-analyze", "--no-pager", "syscall-filter");

                execve(command[0], command, STRV_MAKE("SYSTEMD_COLORS=0"));
                _exit(EXIT_FAILURE);
        }

        pipe_fds[1] = safe_close(pipe_fds[1]);

        _cleanup_fclose_ FILE *f = fdopen(pipe_fds[0], "r");
        if (!f)
                return -errno;
        TAKE_FD(pipe_fds[0]);

        size_t size = 0;
        if (getdelim(&listing, &size, '\0', f) < 0)
                return -ENODATA;

        r = pidref_wait_for_terminate_and_check("systemd-analyze", &child, /* flags= */ 0);
        return r > 0 ? -EPROTO : r;
}

/* The listing has each name at the start of a line, and its members indented below, among comments, up
 * to an empty line. Dropping the indentation and the comments in place leaves the nulstrs. */
static int index_listing(void) {
        char *out = listing, *rest = listing;
        bool in_set = false;

        for (char *line; (line = strsep(&rest, "\n"));) {
                const char *word = skip_leading_chars(line, WHITESPACE);
                bool starts_set = !in_set && line[0] == '@';

                if (in_set && word == line) {
                        *out++ = '\0';
                        in_set = false;
                }

                if (!starts_set && (!in_set || IN_SET(word[0], '#', '\0')))
                        continue;

                size_t size = strlen(word) + 1;
                const char *packed = memmove(out, word, size);
                out += size;

                if (starts_set) {
                        if (!GREEDY_REALLOC(sets, n_sets + 1))
                                return -ENOMEM;

                        sets[n_sets++] = (SyscallFilterSet) { .name = packed, .value = out };
                        in_set = true;
                }
        }

        return in_set ? -EBADMSG : 0;
}

const SyscallFilterSet* syscall_filter_set_find(const char *name) {
        static bool asked = false;
        int r;

        if (isempty(name) || name[0] != '@')
                return NULL;

        if (!asked) {
                asked = true;

                r = read_listing();
                if (r >= 0)
                        r = index_listing();
                if (r < 0) {
                        log_debug_errno(r, "Failed to list the groups of system calls, ignoring: %m");
                        n_sets = 0;
                }
        }

        FOREACH_ARRAY(set, sets, n_sets)
                if (streq(set->name, name))
                        return set;

        return NULL;
}
