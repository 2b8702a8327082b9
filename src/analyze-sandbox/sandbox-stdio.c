/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <limits.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "errno-util.h"
#include "fd-util.h"
#include "io-util.h"
#include "log.h"
#include "process-util.h"
#include "sandbox-stdio.h"
#include "stat-util.h"
#include "terminal-util.h"
#include "time-util.h"

#define RELAY_BUFFER_SIZE (64U * 1024U)
#define DRAIN_TIMEOUT_USEC (1 * USEC_PER_SEC)

static void stdio_init(SandboxStdio *s) {
        *s = (SandboxStdio) { .initialized = true, .fds = { -EBADF, -EBADF, -EBADF }, .master_fd = -EBADF,
                              .typist = PIDREF_NULL };

        FOREACH_ELEMENT(relay, s->relays)
                relay->pipe_fd = -EBADF;
}

static void relay_close(SandboxRelay *relay) {
        relay->source = sd_event_source_disable_unref(relay->source);
        relay->pipe_fd = safe_close(relay->pipe_fd);
}

/* The buffer holds all that fits in the pipe. */
static void relay_output(SandboxRelay *relay) {
        char buffer[RELAY_BUFFER_SIZE];

        ssize_t n = read(relay->pipe_fd, buffer, sizeof(buffer));
        if (n < 0 && ERRNO_IS_TRANSIENT(errno))
                return;

        if (n <= 0 || (relay->our_fd >= 0 && loop_write(relay->our_fd, buffer, n) < 0))
                relay_close(relay);
}

static int on_output(sd_event_source *source, int fd, uint32_t revents, void *userdata) {
        relay_output(userdata);
        return 0;
}

/* Reading from the terminal and waiting for room in the pipe take turns, so that neither blocks. */
static int on_input_writable(sd_event_source *source, int fd, uint32_t revents, void *userdata) {
        SandboxStdio *s = ASSERT_PTR(userdata);

        return revents & EPOLLERR ? 0 :
                sd_event_source_set_enabled(s->relays[STDIN_FILENO].source, SD_EVENT_ONESHOT);
}

static int on_input(sd_event_source *source, int fd, uint32_t revents, void *userdata) {
        SandboxStdio *s = ASSERT_PTR(userdata);
        SandboxRelay *relay = s->relays + STDIN_FILENO;
        char buffer[PIPE_BUF];

        /* In the background this fails, as SIGTTIN is blocked, and the command sees the end of its input. */
        ssize_t n = read(fd, buffer, sizeof(buffer));
        if ((n < 0 && ERRNO_IS_TRANSIENT(errno)) || (n > 0 && write(relay->pipe_fd, buffer, n) == n))
                return sd_event_source_set_enabled(s->input_writable, SD_EVENT_ONESHOT);

        s->input_writable = sd_event_source_disable_unref(s->input_writable);
        relay_close(relay);
        return 0;
}

static int open_relay(SandboxStdio *s, sd_event *event, int stream, int our_fd) {
        SandboxRelay *relay = s->relays + stream;
        bool input = stream == STDIN_FILENO;
        struct stat st;
        int fds[2], r;

        if (pipe2(fds, O_CLOEXEC) < 0)
                return -errno;

        s->fds[stream] = fds[!input];
        relay->pipe_fd = fds[input];
        relay->our_fd = our_fd;

        if (fstat(relay->pipe_fd, &st) < 0)
                return -errno;

        relay->inode = st.st_ino;

        /* So that the command can open /dev/stderr and its like. Nobody else has a path to the pipe. */
        (void) fchmod(relay->pipe_fd, input ? 0444 : 0222);

        r = fd_nonblock(relay->pipe_fd, true);
        if (r < 0)
                return r;

        if (!input)
                return sd_event_add_io(event, &relay->source, relay->pipe_fd, EPOLLIN, on_output, relay);

        r = sd_event_add_io(event, &relay->source, our_fd, EPOLLIN, on_input, s);
        if (r >= 0)
                r = sd_event_source_set_enabled(relay->source, SD_EVENT_OFF);
        if (r >= 0)
                r = sd_event_add_io(event, &s->input_writable, relay->pipe_fd, EPOLLOUT, on_input_writable, s);
        if (r >= 0)
                r = sd_event_source_set_enabled(s->input_writable, SD_EVENT_ONESHOT);
        return r;
}

static int duplicate(int fd) {
        return RET_NERRNO(fcntl(fd, F_DUPFD_CLOEXEC, 3));
}

static bool is_same_file(int a, int b) {
        struct stat x, y;

        return fstat(a, &x) >= 0 && fstat(b, &y) >= 0 && stat_inode_same(&x, &y);
}

int sandbox_stdio_open_plain(SandboxStdio *s, sd_event *event, const int fds[static 3], bool always_relay) {
        int r;

        assert(s);

        stdio_init(s);

        for (int i = 0; i < 3; i++) {
                bool relay = (always_relay && i != STDIN_FILENO) || (fds[i] >= 0 && isatty_safe(fds[i]));

                if (!relay && fds[i] < 0)
                        r = s->fds[i] = RET_NERRNO(open("/dev/null", O_RDWR|O_CLOEXEC|O_NOCTTY));
                else if (!relay)
                        r = s->fds[i] = duplicate(fds[i]);
                else if (i == STDERR_FILENO && is_same_file(fds[STDOUT_FILENO], fds[i]))
                        /* One pipe keeps the two in order. */
                        r = s->fds[i] = duplicate(s->fds[STDOUT_FILENO]);
                else
                        r = open_relay(s, event, i, fds[i]);
                if (r < 0)
                        return log_error_errno(r, "Failed to set up the command's streams: %m");
        }

        return 0;
}

int sandbox_stdio_open_pty(SandboxStdio *s) {
        struct winsize size;

        assert(s);

        stdio_init(s);

        s->master_fd = openpt_allocate(O_RDWR|O_NOCTTY|O_CLOEXEC|O_NONBLOCK, /* ret_peer_path= */ NULL);
        if (s->master_fd < 0)
                return log_error_errno(s->master_fd, "Failed to allocate a pseudo terminal: %m");

        /* The command may ask before the forwarder is running. */
        if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) >= 0)
                (void) ioctl(s->master_fd, TIOCSWINSZ, &size);

        FOREACH_ELEMENT(fd, s->fds) {
                if (fd == s->fds)
                        *fd = pty_open_peer(s->master_fd, O_RDWR|O_NOCTTY|O_CLOEXEC);
                else
                        *fd = duplicate(s->fds[0]);
                if (*fd < 0)
                        return log_error_errno(*fd, "Failed to open the pseudo terminal: %m");
        }

        return 0;
}

static bool type(int master_fd, const char *keys, size_t n) {
        for (ssize_t k; n > 0; keys += k, n -= k) {
                k = write(master_fd, keys, n);
                if (k < 0 && (errno != EAGAIN ||
                              poll(&(struct pollfd) { .fd = master_fd, .events = POLLOUT }, 1, -1) < 0))
                        return false;

                k = MAX(k, (ssize_t) 0);
        }

        return true;
}

/* The forwarder would not read a file, and would take the end of a pipe for a hangup. */
static int start_typist(SandboxStdio *s) {
        char buffer[PIPE_BUF], last = '\n';
        ssize_t n;

        int r = pidref_safe_fork_full("(typist)", /* stdio_fds= */ NULL, &s->master_fd, 1,
                                      FORK_CLOSE_ALL_FDS|FORK_DEATHSIG_SIGTERM|FORK_RESET_SIGNALS,
                                      &s->typist);
        if (r != 0)
                return r;

        while ((n = read(STDIN_FILENO, buffer, sizeof(buffer))) > 0 && type(s->master_fd, buffer, n))
                last = buffer[n - 1];

        /* Within a line, the first Ctrl-D only ends the line. */
        _exit(type(s->master_fd, "\4\4", last == '\n' ? 1 : 2) ? EXIT_SUCCESS : EXIT_FAILURE);
}

static int on_hangup(PTYForward *forward, int r, void *userdata) {
        SandboxStdio *s = ASSERT_PTR(userdata);

        s->broke_out = true;
        return 0;
}

int sandbox_stdio_start(SandboxStdio *s, sd_event *event) {
        int r;

        assert(s);

        /* Of a terminal we keep the other end open too, so that only our own side can hang up. */
        for (int i = s->master_fd >= 0; i < 3; i++)
                s->fds[i] = safe_close(s->fds[i]);

        if (s->master_fd < 0)
                return 0;

        bool has_keyboard = isatty_safe(STDIN_FILENO);
        PTYForwardFlags flags = PTY_FORWARD_DUMB_TERMINAL | (has_keyboard ? 0 : PTY_FORWARD_READ_ONLY);

        r = pty_forward_new(event, s->master_fd, flags, &s->forward);
        if (r >= 0 && !has_keyboard)
                r = start_typist(s);
        if (r < 0)
                return log_error_errno(r, "Failed to forward the terminal: %m");

        pty_forward_set_hangup_handler(s->forward, on_hangup, s);
        s->event = event;
        return 0;
}

void sandbox_stdio_flush(SandboxStdio *s) {
        assert(s);

        for (int i = STDOUT_FILENO; s->initialized && i <= STDERR_FILENO; i++)
                if (s->relays[i].pipe_fd >= 0)
                        relay_output(s->relays + i);
}

static void drain_terminal(SandboxStdio *s) {
        if (!s->forward || s->broke_out)
                return;

        /* The forwarder tells us like a hangup when it has passed everything on. */
        for (int r = pty_forward_drain(s->forward); r >= 0 && !s->broke_out; ) {
                r = sd_event_run(s->event, DRAIN_TIMEOUT_USEC);
                if (r == 0)
                        break;
        }
}

void sandbox_stdio_done(SandboxStdio *s) {
        assert(s);

        if (!s->initialized)
                return;

        pidref_done_sigkill_wait(&s->typist);
        sandbox_stdio_flush(s);
        drain_terminal(s);
        pty_forward_free(s->forward);
        safe_close(s->master_fd);

        sd_event_source_disable_unref(s->input_writable);

        for (int i = 0; i < 3; i++) {
                relay_close(s->relays + i);
                safe_close(s->fds[i]);
        }

        *s = (SandboxStdio) {};
}
