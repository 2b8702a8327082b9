/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <sys/ioctl.h>
#include <unistd.h>

#include "errno-util.h"
#include "fd-util.h"
#include "parse-util.h"
#include "string-util.h"
#include "terminal-util.h"

bool isatty_safe(int fd) {
        return isatty(fd) || errno == EIO;
}

bool getenv_terminal_is_dumb(void) {
        return streq(getenv("TERM") ?: "dumb", "dumb");
}

bool terminal_is_dumb(void) {
        static int dumb = -1;

        if (dumb < 0)
                dumb = getenv_terminal_is_dumb() ||
                       !isatty_safe(STDOUT_FILENO) ||
                       !isatty_safe(STDERR_FILENO);

        return dumb;
}

static unsigned pick_size(const char *variable, unsigned measured, unsigned fallback) {
        unsigned n;

        if (safe_atou(strempty(getenv(variable)), &n) >= 0 && n > 0 && n <= USHRT_MAX)
                return n;

        return measured ?: fallback;
}

static struct winsize window_size(void) {
        struct winsize size = {};

        (void) ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
        return size;
}

unsigned columns(void) {
        return pick_size("COLUMNS", window_size().ws_col, 80);
}

unsigned lines(void) {
        return pick_size("LINES", window_size().ws_row, 24);
}

int openpt_allocate(int flags, char **ret_peer_path) {
        assert(!ret_peer_path);

        _cleanup_close_ int fd = posix_openpt(flags|O_NOCTTY|O_CLOEXEC);
        if (fd < 0 || unlockpt(fd) < 0)
                return -errno;

        return TAKE_FD(fd);
}

int pty_open_peer(int fd, int mode) {
        return RET_NERRNO(ioctl(fd, TIOCGPTPEER, mode));
}
