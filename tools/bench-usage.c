/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Runs a command, and prints the CPU time in ms of all its processes and the peak memory in MB of the largest.
 * The peak survives execve(), so a child of Python would show Python's. */

#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static double milliseconds(struct timeval t) {
        return t.tv_sec * 1e3 + t.tv_usec / 1e3;
}

int main(int argc, char *argv[]) {
        struct rusage usage;
        int status;

        /* A process that outlives the command counts too. */
        if (argc < 2 || prctl(PR_SET_CHILD_SUBREAPER, 1) < 0)
                return EXIT_FAILURE;

        pid_t pid = fork();
        if (pid == 0) {
                execvp(argv[1], argv + 1);
                _exit(EXIT_FAILURE);
        }
        if (pid < 0 || waitpid(pid, &status, 0) < 0 || status != 0)
                return EXIT_FAILURE;

        while (wait(NULL) > 0)
                ;

        if (getrusage(RUSAGE_CHILDREN, &usage) < 0)
                return EXIT_FAILURE;

        printf("%f %f\n", milliseconds(usage.ru_utime) + milliseconds(usage.ru_stime), usage.ru_maxrss * 1024 / 1e6);
        return EXIT_SUCCESS;
}
