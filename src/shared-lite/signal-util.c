/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "signal-util.h"
#include "stdio-util.h"

#define NAME(name) [SIG##name] = #name

static const char* const names[] = {
        NAME(HUP), NAME(INT), NAME(QUIT), NAME(ILL), NAME(TRAP), NAME(ABRT), NAME(BUS), NAME(FPE),
        NAME(KILL), NAME(USR1), NAME(SEGV), NAME(USR2), NAME(PIPE), NAME(ALRM), NAME(TERM), NAME(CHLD),
        NAME(CONT), NAME(STOP), NAME(TSTP), NAME(TTIN), NAME(TTOU), NAME(URG), NAME(XCPU), NAME(XFSZ),
        NAME(VTALRM), NAME(PROF), NAME(WINCH), NAME(IO), NAME(PWR), NAME(SYS),
#ifdef SIGSTKFLT
        NAME(STKFLT),
#endif
};

const char* signal_to_string(int signo) {
        static char buffer[STRLEN("RTMIN+") + DECIMAL_STR_MAX(int)];

        if (signo >= 0 && (size_t) signo < ELEMENTSOF(names) && names[signo])
                return names[signo];

        if (signo >= SIGRTMIN && signo <= SIGRTMAX)
                xsprintf(buffer, "RTMIN+%i", signo - SIGRTMIN);
        else
                xsprintf(buffer, "%i", signo);

        return buffer;
}
