/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Usage: bench-tracer COMMAND...
 *
 * The least that any tracer has to do: resume a command at each stop of a system call, without looking at it
 * and without ever sleeping. What this takes is the kernel's time. */

#include <sched.h>
#include <stdlib.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char *argv[]) {
        int status;

        if (argc < 2)
                return EXIT_FAILURE;

        pid_t pid = fork();
        if (pid == 0) {
                if (ptrace(PTRACE_TRACEME, 0, NULL, NULL) >= 0)
                        execvp(argv[1], argv + 1);
                _exit(EXIT_FAILURE);
        }

        for (pid_t stopped; pid > 0 && (stopped = waitpid(pid, &status, WNOHANG)) >= 0; )
                if (stopped == 0)
                        (void) sched_yield();
                else if (WIFSTOPPED(status))
                        (void) ptrace(PTRACE_SYSCALL, pid, NULL, NULL);
                else
                        return status == 0 ? EXIT_SUCCESS : EXIT_FAILURE;

        return EXIT_FAILURE;
}
