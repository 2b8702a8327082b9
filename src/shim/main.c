/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <stdlib.h>
#include <unistd.h>

#include "fd-util.h"
#include "log.h"
#include "pager.h"
#include "sandbox-shell.h"
#include "shim-arguments.h"

/* Otherwise the first file that we open would take the place of a closed stream. */
static int open_missing_streams(void) {
        for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
                if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDWR) < 0)
                        return log_error_errno(errno, "Failed to open /dev/null: %m");

        return 0;
}

static int run(int argc, char *argv[]) {
        _cleanup_(shim_arguments_done) ShimArguments arguments = { .options = SANDBOX_OPTIONS_INIT };
        int r;

        r = open_missing_streams();
        if (r < 0)
                return r;

        log_setup();

        r = shim_arguments_parse(&arguments, argc, argv);
        if (r <= 0)
                return r;

        return sandbox_shell_run(&arguments.options);
}

int main(int argc, char *argv[]) {
        int r = run(argc, argv);

        pager_close();
        return r < 0 ? EXIT_FAILURE : r;
}
