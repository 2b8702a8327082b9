/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <sys/wait.h>
#include <unistd.h>

#include "errno-util.h"
#include "pidref.h"

void pidref_done(PidRef *pidref) {
        assert(pidref);

        *pidref = PIDREF_NULL;
}

void pidref_done_sigkill_wait(PidRef *pidref) {
        if (pidref_kill(pidref, SIGKILL) >= 0)
                (void) pidref_wait_for_terminate(pidref, /* ret_si= */ NULL);

        pidref_done(pidref);
}

int pidref_kill(const PidRef *pidref, int sig) {
        return pidref_is_set(pidref) ? RET_NERRNO(kill(pidref->pid, sig)) : -ESRCH;
}

int pidref_wait_for_terminate(PidRef *pidref, siginfo_t *ret_si) {
        siginfo_t si = {};

        if (!pidref_is_set(pidref))
                return -ESRCH;

        if (TEMP_FAILURE_RETRY(waitid(P_PID, pidref->pid, &si, WEXITED)) < 0)
                return errno_or_else(ECHILD);

        /* The number is free for reuse from here on. */
        pidref_done(pidref);

        if (ret_si)
                *ret_si = si;
        return 0;
}
