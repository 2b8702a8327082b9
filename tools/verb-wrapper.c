/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* /usr/bin/sandbox-shell in the tree of tools/build-verb. A shell script would start more slowly, and
 * would change the environment that -E copies from. */

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define PATCHED_ANALYZE "/usr/lib/sandbox-shell/systemd-analyze"

int main(int argc, char *argv[]) {
        static char program[] = "systemd-analyze", verb[] = "sandbox-shell";
        char **args;

        args = calloc((size_t) argc + 3, sizeof(char*));
        if (args) {
                args[0] = program;
                args[1] = verb;
                for (int i = 1; i < argc; i++)
                        args[i + 1] = argv[i];

                execv(PATCHED_ANALYZE, args);
        }

        (void) fprintf(stderr, "Failed to execute " PATCHED_ANALYZE ": %s\n", strerror(errno));
        free(args);
        return EXIT_FAILURE;
}
