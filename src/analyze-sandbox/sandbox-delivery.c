/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "alloc-util.h"
#include "errno-util.h"
#include "fd-util.h"
#include "io-util.h"
#include "log.h"
#include "path-util.h"
#include "rm-rf.h"
#include "sandbox-delivery.h"
#include "sandbox-lookup.h"
#include "string-util.h"
#include "strv.h"

/* The manager deletes the drop-ins in this directory along with their unit. */
#define TRANSIENT "/systemd/transient"

static int make_directory(const char *path, mode_t mode) {
        mode_t saved = umask(0);
        int r = RET_NERRNO(mkdir(path, mode));
        umask(saved);

        return r == -EEXIST ? 0 : r;
}

static int write_drop_in(const SandboxManager *m, const char *twin, const char *text) {
        _cleanup_free_ char *name = NULL, *directory = NULL, *transient = NULL;
        _cleanup_strv_free_ char **inherited = NULL;
        _cleanup_close_ int directory_fd = -EBADF, fd = -EBADF;
        int r;

        transient = strjoin(m->runtime_directory, TRANSIENT);
        directory = strjoin(m->runtime_directory, TRANSIENT "/", twin, ".d");
        name = strjoin("zzzz-", twin, ".conf");
        if (!transient || !directory || !name)
                return -ENOMEM;

        /* The directory keeps secrets private. The manager would warn about a file that did. */
        r = make_directory(transient, 0755);
        if (r < 0)
                return r;

        r = make_directory(directory, 0700);
        if (r < 0)
                return r;

        r = sandbox_find_drop_ins(m->unit_path, /* names= */ NULL, &inherited);
        if (r < 0)
                return r;

        directory_fd = open(directory, O_PATH|O_DIRECTORY|O_NOFOLLOW|O_CLOEXEC);
        if (directory_fd < 0)
                return -errno;

        /* Those in service.d/ would fire their hooks for the twin. The lines we want of them are in the
         * plan. */
        STRV_FOREACH(i, inherited)
                if (symlinkat("/dev/null", directory_fd, last_path_component(*i)) < 0)
                        return -errno;

        fd = openat(directory_fd, name, O_WRONLY|O_CREAT|O_EXCL|O_CLOEXEC, 0644);
        if (fd < 0 || fchmod(fd, 0644) < 0)
                return -errno;

        return loop_write(fd, text, strlen(text));
}

/* The manager looks for new files only after a unit directory's time has changed, and it does not watch the
 * transient one. The kernel's own timestamps can be too coarse to differ from the last it saw. */
static int announce_drop_in(const SandboxManager *m) {
        struct timespec times[2] = { { .tv_nsec = UTIME_OMIT } };

        _cleanup_free_ char *path = path_join(m->runtime_directory, "systemd",
                                              m->scope == RUNTIME_SCOPE_SYSTEM ? "system" : "user");
        if (!path)
                return -ENOMEM;

        int r = make_directory(path, 0755);
        if (r < 0)
                return r;

        assert_se(clock_gettime(CLOCK_REALTIME, times + 1) >= 0);
        return RET_NERRNO(utimensat(AT_FDCWD, path, times, /* flags= */ 0));
}

int sandbox_deliver_drop_in(const SandboxManager *m, const char *twin, const char *text) {
        assert(m);
        assert(text);

        int r = write_drop_in(m, twin, text);
        if (r >= 0)
                r = announce_drop_in(m);
        if (r < 0)
                return log_error_errno(r, "Failed to write a drop-in to %s" TRANSIENT "/: %m",
                                       m->runtime_directory);

        return 0;
}

void sandbox_withdraw_drop_in(const SandboxManager *m, const char *twin) {
        _cleanup_free_ char *directory = strjoin(m->runtime_directory, TRANSIENT "/", twin, ".d");

        if (directory)
                (void) rm_rf(directory, REMOVE_ROOT|REMOVE_PHYSICAL);
}

int sandbox_start_transient(
                SandboxManager *m,
                const char *twin,
                const char *service,
                const char *job_mode,
                const int stdio_fds[3],
                sd_bus_error *error) {

        int r;

        /* The journal keeps this, so it names no command. */
        _cleanup_free_ char *description = strjoin("Sandbox of ", service);
        if (!description)
                return -ENOMEM;

        if (stdio_fds)
                r = sandbox_manager_call(m, "StartTransientUnit", error, /* ret_reply= */ NULL,
                                         "ssa(sv)a(sa(sv))", twin, job_mode, 4,
                                         "Description", "s", description,
                                         "StandardInputFileDescriptor", "h", stdio_fds[0],
                                         "StandardOutputFileDescriptor", "h", stdio_fds[1],
                                         "StandardErrorFileDescriptor", "h", stdio_fds[2], 0);
        else
                r = sandbox_manager_call(m, "StartTransientUnit", error, /* ret_reply= */ NULL,
                                         "ssa(sv)a(sa(sv))", twin, job_mode, 1,
                                         "Description", "s", description, 0);

        sandbox_manager_end_turn(m);

        /* The name is new, so our first call got through just before the manager re-executed. */
        return sd_bus_error_has_name(error, "org.freedesktop.systemd1.UnitExists") ? 0 : r;
}
