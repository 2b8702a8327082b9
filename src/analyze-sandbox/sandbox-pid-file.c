/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <stdlib.h>
#include <unistd.h>

#include "alloc-util.h"
#include "fd-util.h"
#include "path-util.h"
#include "process-util.h"
#include "sandbox-pid-file.h"
#include "string-util.h"

/* ExecStartPost= may be what writes it, and a directory that we replace is not the one on the host. */
static bool can_tell(const SandboxRun *run) {
        FOREACH_ARRAY(e, run->plan.entries, run->plan.n_entries)
                if (e->fate == SANDBOX_REWRITTEN && endswith(e->key, "Directory"))
                        return false;

        return run->plan.stands_in && !sandbox_unit_last(&run->service->unit, "ExecStartPost");
}

static bool names_process(const char *path) {
        char text[DECIMAL_STR_MAX(pid_t) + 8] = {};
        struct stat st;

        /* The service may have put a device there. */
        _cleanup_close_ int path_fd = open(path, O_PATH|O_CLOEXEC);
        if (path_fd < 0 || fstat(path_fd, &st) < 0 || !S_ISREG(st.st_mode))
                return false;

        _cleanup_close_ int fd = open(FORMAT_PROC_FD_PATH(path_fd), O_RDONLY|O_CLOEXEC|O_NONBLOCK);
        if (fd < 0 || read(fd, text, sizeof(text) - 1) <= 0)
                return false;

        pid_t pid = (pid_t) strtol(text, /* endptr= */ NULL, 10);

        return pid > 1 && access(procfs_file_alloca(pid, "."), F_OK) >= 0;
}

/* Returns > 0 if it has tried to write the file at that path. */
static int blame_attempt(const SandboxObserver *o, const char *path, SandboxFinding *f) {
        _cleanup_(sandbox_scene_done) SandboxScene scene = {};
        const SandboxRefusal *refusal;
        int r;

        r = sandbox_scene_init(&scene, f->unit, &o->view);
        if (r < 0)
                return r;

        for (size_t age = 0; (refusal = sandbox_observer_refusal(o, age)); age++)
                if (refusal->kind == SANDBOX_CALL_FAILED && refusal->operation == SANDBOX_WRITE &&
                    refusal->path && streq(last_path_component(refusal->path), last_path_component(path))) {
                        sandbox_describe_refusal(refusal, f);
                        return sandbox_blame_refusal(&scene, refusal, f);
                }

        const SandboxMountRule *rule = sandbox_mount_rule_find(&scene.rules, path, SANDBOX_REPLACES);
        if (!rule || !streq_ptr(o->pid_file, path))
                return 0;

        sandbox_finding_say(f, "It has written the file inside, but the sandbox has its own %s.", rule->path);
        sandbox_finding_blame_restriction(f, rule->restriction, rule->line);
        sandbox_finding_advise(f, "It is better to keep the PID file below /run/, with RuntimeDirectory=.");

        if (rule->restriction && rule->restriction->lifted)
                sandbox_finding_lift(f, rule->restriction->key);

        return 1;
}

bool sandbox_pid_file_is_void(const SandboxRun *run) {
        assert(run);

        return run->survey.pid_file && streq(run->plan.type, "forking") && !names_process(run->survey.pid_file);
}

int sandbox_blame_pid_file(const SandboxRun *run, const SandboxObserver *o, SandboxFinding *f) {
        const char *path = ASSERT_PTR(run)->survey.pid_file;
        int r;

        assert(o);
        assert(f);

        if (!can_tell(run) || !sandbox_pid_file_is_void(run))
                return 0;

        sandbox_finding_say(f, "The daemon stays up, but the manager would wait in vain for its PID in %s.", path);

        r = o->view.taken ? blame_attempt(o, path, f) : 0;
        if (r < 0)
                return r;
        if (r > 0) {
                f->explained = true;
                return sandbox_finding_result(f);
        }

        sandbox_finding_blame(f, sandbox_unit_last(f->unit, "PIDFile"));

        if (o->pid_file && names_process(o->pid_file)) {
                sandbox_finding_say(f, "It has written %s instead.", o->pid_file);
                sandbox_finding_fix_word(f, "PIDFile", /* prefix= */ NULL, o->pid_file, /* suffix= */ NULL);
                f->explained = true;
        } else
                sandbox_finding_advise(f, "Have the daemon write that file.");

        return sandbox_finding_result(f);
}
