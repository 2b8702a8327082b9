/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Usage: bench-relay COMMAND...
 *
 * The least that any relay has to do: copy a command's output from its pseudo terminal to ours. What this
 * achieves is the kernel's limit. */

#include <pty.h>
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char *argv[]) {
        static char buffer[64 * 1024];
        struct termios raw;
        int master;

        if (argc < 2 || tcgetattr(STDOUT_FILENO, &raw) < 0)
                return EXIT_FAILURE;

        pid_t pid = forkpty(&master, /* name= */ NULL, /* termp= */ NULL, /* winp= */ NULL);
        if (pid == 0) {
                execvp(argv[1], argv + 1);
                _exit(EXIT_FAILURE);
        }

        cfmakeraw(&raw);
        if (pid < 0 || tcsetattr(STDOUT_FILENO, TCSANOW, &raw) < 0)
                return EXIT_FAILURE;

        for (ssize_t n; (n = read(master, buffer, sizeof(buffer))) > 0; )
                if (write(STDOUT_FILENO, buffer, n) != n)
                        return EXIT_FAILURE;

        return EXIT_SUCCESS;
}
