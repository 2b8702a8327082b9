/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <poll.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <termios.h>
#include <unistd.h>

#include "sd-event.h"

#include "alloc-util.h"
#include "errno-util.h"
#include "fd-util.h"
#include "io-util.h"
#include "log.h"
#include "ptyfwd.h"
#include "terminal-util.h"
#include "time-util.h"

#define ESCAPE_KEY 0x1D
#define BUFFER_SIZE (64U * 1024U)

/* A flood of output must leave the event loop time for signals and the bus. */
#define ROUNDS_PER_DISPATCH 16U

/* Readiness is edge-triggered, so that the sources need no switching on and off as the buffers fill. */
typedef struct Endpoint {
        PTYForward *forward;
        int fd;
        sd_event_source *source;
        bool readable, writable, hung_up;

        bool restore_blocking, restore_termios;
        struct termios termios;
} Endpoint;

typedef struct Buffer {
        size_t start, end;
        char data[BUFFER_SIZE];
} Buffer;

struct PTYForward {
        PTYForwardHangupHandler handler;
        void *userdata;

        sd_event *event;
        sd_event_source *resume_source, *exit_source, *resize_source;
        bool unblock_resize;

        Endpoint input, output, master;
        Buffer *to_master, *to_output;
        bool draining, inside_line;

        unsigned n_escapes;
        usec_t first_escape;
};

static bool buffer_is_empty(const Buffer *b) {
        return b->start == b->end;
}

static int endpoint_failed(Endpoint *e, int error, bool *ready) {
        if (error == EINTR)
                return 0;

        *ready = false;

        if (error == EIO || ERRNO_IS_DISCONNECT(error))
                e->hung_up = true;
        else if (error != EAGAIN)
                return log_error_errno(error, "Failed to relay the terminal: %m");

        return 0;
}

/* A terminal yields at most a page for each read, so collect many of them for one write. */
static int fill(Buffer *b, Endpoint *from) {
        while (from->readable && !from->hung_up && b->end < BUFFER_SIZE) {
                ssize_t n = read(from->fd, b->data + b->end, BUFFER_SIZE - b->end);
                if (n <= 0)
                        return endpoint_failed(from, n < 0 ? errno : EIO, &from->readable);

                b->end += n;
        }

        return 0;
}

static int flush(Buffer *b, Endpoint *to) {
        while (to->writable && !to->hung_up && !buffer_is_empty(b)) {
                ssize_t n = write(to->fd, b->data + b->start, b->end - b->start);
                if (n < 0)
                        return endpoint_failed(to, errno, &to->writable);

                b->start += n;
                if (buffer_is_empty(b))
                        b->start = b->end = 0;
        }

        return 0;
}

static bool sees_escape(PTYForward *f, const char *keys, size_t n) {
        FOREACH_ARRAY(key, keys, n) {
                if (*key != ESCAPE_KEY) {
                        f->n_escapes = 0;
                        continue;
                }

                usec_t pressed = now(CLOCK_MONOTONIC);
                if (f->n_escapes == 0 || pressed - f->first_escape > USEC_PER_SEC) {
                        f->first_escape = pressed;
                        f->n_escapes = 0;
                }

                if (++f->n_escapes == 3)
                        return true;
        }

        return false;
}

static int relay_input(PTYForward *f) {
        Buffer *b = f->to_master;
        size_t old_end = b->end;
        int r;

        r = fill(b, &f->input);
        if (r < 0)
                return r;

        if (sees_escape(f, b->data + old_end, b->end - old_end))
                return -ECANCELED;

        /* Only reading decides on a hangup, as there may be output left. */
        bool hung_up = f->master.hung_up;
        r = flush(b, &f->master);
        f->master.hung_up = hung_up;

        return r;
}

static int relay_output(PTYForward *f) {
        Buffer *b = f->to_output;
        int r;

        r = fill(b, &f->master);
        if (r < 0)
                return r;

        if (!buffer_is_empty(b))
                f->inside_line = b->data[b->end - 1] != '\n';

        return flush(b, &f->output);
}

static bool can_progress(const Endpoint *from, const Buffer *b, const Endpoint *to) {
        return (from->readable && !from->hung_up && b->end < BUFFER_SIZE) ||
               (to->writable && !to->hung_up && !buffer_is_empty(b));
}

static bool is_finished(const PTYForward *f) {
        if (f->output.hung_up)
                return true;
        if (!buffer_is_empty(f->to_output))
                return false;
        if (f->master.hung_up)
                return true;

        return !f->master.readable && (f->draining || (f->input.hung_up && buffer_is_empty(f->to_master)));
}

static void release_stream(Endpoint *e) {
        e->source = sd_event_source_disable_unref(e->source);

        if (EXCHANGE(e->restore_termios, false))
                (void) tcsetattr(e->fd, TCSANOW, &e->termios);
        if (EXCHANGE(e->restore_blocking, false))
                (void) fd_nonblock(e->fd, false);

        e->fd = safe_close(e->fd);
}

static void block_resize(int how, sigset_t *ret_old) {
        sigset_t set;

        assert_se(sigemptyset(&set) >= 0 && sigaddset(&set, SIGWINCH) >= 0);
        assert_se(sigprocmask(how, &set, ret_old) >= 0);
}

static void disconnect(PTYForward *f) {
        /* What is printed next should start on a line of its own. */
        if (EXCHANGE(f->inside_line, false) && !f->output.hung_up)
                (void) loop_write(f->output.fd, isatty_safe(f->output.fd) ? "\r\n" : "\n", SIZE_MAX);

        /* In reverse order, as both may be the same terminal. */
        release_stream(&f->output);
        release_stream(&f->input);

        f->master.source = sd_event_source_disable_unref(f->master.source);
        f->resume_source = sd_event_source_disable_unref(f->resume_source);
        f->exit_source = sd_event_source_disable_unref(f->exit_source);
        f->resize_source = sd_event_source_disable_unref(f->resize_source);

        if (EXCHANGE(f->unblock_resize, false))
                block_resize(SIG_UNBLOCK, /* ret_old= */ NULL);
}

static int finish(PTYForward *f, int rcode) {
        disconnect(f);

        if (f->handler)
                return f->handler(f, rcode, f->userdata);

        return sd_event_exit(f->event, rcode < 0 ? EXIT_FAILURE : 0);
}

static int relay(PTYForward *f) {
        int r;

        for (unsigned i = 0; i < ROUNDS_PER_DISPATCH; i++) {
                r = relay_input(f);
                if (r >= 0)
                        r = relay_output(f);
                if (r < 0 || is_finished(f))
                        return finish(f, r);

                if (!can_progress(&f->input, f->to_master, &f->master) &&
                    !can_progress(&f->master, f->to_output, &f->output))
                        return 0;
        }

        r = sd_event_source_set_enabled(f->resume_source, SD_EVENT_ONESHOT);
        return r < 0 ? finish(f, r) : 0;
}

static int on_ready(sd_event_source *source, int fd, uint32_t events, void *userdata) {
        Endpoint *e = ASSERT_PTR(userdata);

        e->readable = e->readable || (events & (EPOLLIN|EPOLLHUP|EPOLLERR));
        e->writable = e->writable || (events & (EPOLLOUT|EPOLLHUP|EPOLLERR));

        return relay(e->forward);
}

static int on_resume(sd_event_source *source, void *userdata) {
        return relay(userdata);
}

static int on_loop_exit(sd_event_source *source, void *userdata) {
        PTYForward *f = ASSERT_PTR(userdata);

        f->draining = f->master.readable = f->output.writable = true;
        return relay(f);
}

static void copy_window_size(PTYForward *f) {
        struct winsize size;

        if (ioctl(f->output.fd, TIOCGWINSZ, &size) < 0)
                size = (struct winsize) { .ws_row = lines(), .ws_col = columns() };

        (void) ioctl(f->master.fd, TIOCSWINSZ, &size);
}

static int on_resize(sd_event_source *source, const struct signalfd_siginfo *si, void *userdata) {
        copy_window_size(userdata);
        return 0;
}

static int watch(Endpoint *e, uint32_t events) {
        int r;

        /* Files cannot be watched, and never make a writer wait. */
        r = sd_event_add_io(e->forward->event, &e->source, e->fd, events|EPOLLET, on_ready, e);
        e->writable = true;

        return r == -EPERM ? 0 : r;
}

static int acquire_stream(Endpoint *e, int fd, int mode) {
        struct stat st;
        int r;

        if (fstat(fd, &st) < 0)
                return -errno;

        /* Opened anew, the stream is non-blocking for us alone, and not left so if we are killed. */
        if (S_ISCHR(st.st_mode) || S_ISFIFO(st.st_mode))
                e->fd = open(FORMAT_PROC_FD_PATH(fd), mode|O_NONBLOCK|O_NOCTTY|O_CLOEXEC);

        if (e->fd < 0) {
                e->fd = fcntl(fd, F_DUPFD_CLOEXEC, 3);
                if (e->fd < 0)
                        return -errno;

                r = fd_nonblock(e->fd, true);
                if (r < 0)
                        return r;

                e->restore_blocking = r > 0;
        }

        return watch(e, mode == O_RDONLY ? EPOLLIN : EPOLLOUT);
}

/* Only for the direction that we use, as the other may belong to another program in a pipeline. */
static void make_raw(Endpoint *e, bool for_input) {
        if (tcgetattr(e->fd, &e->termios) < 0)
                return;

        struct termios raw = e->termios;

        if (for_input) {
                cfmakeraw(&raw);
                raw.c_oflag = e->termios.c_oflag;
        } else
                raw.c_oflag &= ~OPOST;

        e->restore_termios = tcsetattr(e->fd, TCSANOW, &raw) >= 0;
}

static bool stdin_is_usable(void) {
        struct pollfd p = { .fd = STDIN_FILENO };
        int flags = fcntl(STDIN_FILENO, F_GETFL);

        return flags >= 0 && (flags & O_ACCMODE) != O_WRONLY && !(poll(&p, 1, 0) > 0 && (p.revents & POLLHUP));
}

static int add_sources(PTYForward *f) {
        sigset_t old_mask;
        int r;

        r = fd_nonblock(f->master.fd, true);
        if (r < 0)
                return r;

        r = watch(&f->master, EPOLLIN|EPOLLOUT);
        if (r < 0)
                return r;

        r = sd_event_add_defer(f->event, &f->resume_source, on_resume, f);
        if (r < 0)
                return r;

        r = sd_event_add_exit(f->event, &f->exit_source, on_loop_exit, f);
        if (r < 0)
                return r;

        block_resize(SIG_BLOCK, &old_mask);
        f->unblock_resize = !sigismember(&old_mask, SIGWINCH);

        return sd_event_add_signal(f->event, &f->resize_source, SIGWINCH, on_resize, f);
}

int pty_forward_new(sd_event *event, int master, PTYForwardFlags flags, PTYForward **ret) {
        int r;

        assert(event);
        assert(master >= 0);
        assert(ret);

        _cleanup_(pty_forward_freep) PTYForward *f = new(PTYForward, 1);
        if (!f)
                return -ENOMEM;

        *f = (PTYForward) {
                .event = sd_event_ref(event),
                .input = { .forward = f, .fd = -EBADF },
                .output = { .forward = f, .fd = -EBADF },
                .master = { .forward = f, .fd = master },
                .to_master = new0(Buffer, 1),
                .to_output = new0(Buffer, 1),
        };
        if (!f->to_master || !f->to_output)
                return -ENOMEM;

        bool interactive = !FLAGS_SET(flags, PTY_FORWARD_READ_ONLY) && stdin_is_usable();
        if (interactive) {
                r = acquire_stream(&f->input, STDIN_FILENO, O_RDONLY);
                if (r < 0)
                        return r;
        }

        r = acquire_stream(&f->output, STDOUT_FILENO, O_WRONLY);
        if (r < 0)
                return r;

        r = add_sources(f);
        if (r < 0)
                return r;

        copy_window_size(f);

        if (interactive) {
                make_raw(&f->input, /* for_input= */ true);
                make_raw(&f->output, /* for_input= */ false);
        }

        *ret = TAKE_PTR(f);
        return 0;
}

PTYForward* pty_forward_free(PTYForward *f) {
        if (!f)
                return NULL;

        disconnect(f);
        sd_event_unref(f->event);
        free(f->to_master);
        free(f->to_output);

        return mfree(f);
}

void pty_forward_set_hangup_handler(PTYForward *f, PTYForwardHangupHandler cb, void *userdata) {
        assert(f);

        f->handler = cb;
        f->userdata = userdata;
}

int pty_forward_drain(PTYForward *f) {
        assert(f);

        if (!f->resume_source)
                return 0;

        /* Output may be on its way through the kernel. A read waits for that, unlike poll(). */
        f->draining = f->master.readable = true;
        return sd_event_source_set_enabled(f->resume_source, SD_EVENT_ONESHOT);
}
