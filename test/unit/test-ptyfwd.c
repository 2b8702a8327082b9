/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <sys/ioctl.h>
#include <sys/socket.h>
#include <termios.h>
#include <unistd.h>

#include "sd-event.h"

#include "fd-util.h"
#include "io-util.h"
#include "pidref.h"
#include "process-util.h"
#include "ptyfwd.h"
#include "suite.h"
#include "terminal-util.h"
#include "time-util.h"

#define RUNNING 1
#define FLOOD_SIZE (4U << 20)

/* user <-> standard streams <-> forwarder <-> master <-> program */
typedef struct Rig {
        int user, master, program;
        sd_event *event;
        PTYForward *forward;
        int result;
} Rig;

static void rig_done(Rig *rig) {
        pty_forward_free(rig->forward);
        sd_event_unref(rig->event);
        safe_close(rig->program);
        safe_close(rig->master);
        safe_close(rig->user);
}

static struct termios get_termios(int fd) {
        struct termios t = {};

        ck_assert_ok(tcgetattr(fd, &t));
        return t;
}

static void open_program(Rig *rig) {
        rig->program = pty_open_peer(rig->master, O_RDWR|O_NOCTTY|O_CLOEXEC);

        struct termios t = get_termios(rig->program);
        cfmakeraw(&t);
        ck_assert_ok(tcsetattr(rig->program, TCSANOW, &t));
}

static Rig rig_new(void) {
        Rig rig = {
                .user = openpt_allocate(O_RDWR|O_NONBLOCK, /* ret_peer_path= */ NULL),
                .master = openpt_allocate(O_RDWR, /* ret_peer_path= */ NULL),
                .result = RUNNING,
        };

        ck_assert(rig.user >= 0 && rig.master >= 0);
        ck_assert_ok(sd_event_new(&rig.event));
        open_program(&rig);

        int terminal = pty_open_peer(rig.user, O_RDWR|O_NOCTTY);
        ck_assert_ok(terminal);
        ck_assert_ok(rearrange_stdio(terminal, terminal, STDERR_FILENO));

        return rig;
}

static int on_hangup(PTYForward *f, int rcode, void *userdata) {
        Rig *rig = userdata;

        ck_assert_int_eq(rig->result, RUNNING);
        rig->result = rcode;
        rig->forward = pty_forward_free(f);
        return 0;
}

static void start(Rig *rig, PTYForwardFlags flags) {
        ck_assert_ok(pty_forward_new(rig->event, rig->master, flags, &rig->forward));
        pty_forward_set_hangup_handler(rig->forward, on_hangup, rig);
}

/* Runs until nothing is left to do, which also shows that the forwarder does not spin. */
static void settle(Rig *rig) {
        while (sd_event_run(rig->event, 20 * USEC_PER_MSEC) > 0)
                ;
}

static int run_to_end(Rig *rig) {
        while (rig->result == RUNNING)
                ck_assert_ok(sd_event_run(rig->event, USEC_INFINITY));

        return rig->result;
}

static void type(int fd, const char *text) {
        ck_assert_ok(loop_write(fd, text, SIZE_MAX));
}

static void expect(Rig *rig, int fd, const char *text) {
        char seen[64] = "";

        ck_assert_ok(fd_nonblock(fd, true));

        while (strlen(seen) < strlen(text)) {
                settle(rig);
                ck_assert(read(fd, seen + strlen(seen), sizeof(seen) - 1 - strlen(seen)) > 0 || errno == EAGAIN);
        }

        ck_assert_str_eq(seen, text);
}

TEST(relays_and_restores) {
        _cleanup_(rig_done) Rig rig = rig_new();
        struct termios before = get_termios(STDIN_FILENO);
        sigset_t mask;

        start(&rig, /* flags= */ 0);
        ck_assert(!(fcntl(STDIN_FILENO, F_GETFL) & O_NONBLOCK));

        type(rig.user, "a\r\x03\x04\x13\x1a");
        expect(&rig, rig.program, "a\r\x03\x04\x13\x1a");
        type(rig.program, "b\nc");
        expect(&rig, rig.user, "b\nc");

        rig.program = safe_close(rig.program);
        ck_assert_int_eq(run_to_end(&rig), 0);
        expect(&rig, rig.user, "\r\n");

        struct termios after = get_termios(STDIN_FILENO);
        ck_assert_mem_eq(&before, &after, sizeof(before));
        ck_assert(sigprocmask(SIG_BLOCK, NULL, &mask) >= 0 && !sigismember(&mask, SIGWINCH));
}

TEST(window_size) {
        _cleanup_(rig_done) Rig rig = rig_new();
        struct winsize size;

        ck_assert_ok(ioctl(rig.user, TIOCSWINSZ, &(struct winsize) { .ws_row = 30, .ws_col = 100 }));
        start(&rig, /* flags= */ 0);
        ck_assert(ioctl(rig.program, TIOCGWINSZ, &size) >= 0 && size.ws_row == 30 && size.ws_col == 100);

        ck_assert_ok(ioctl(rig.user, TIOCSWINSZ, &(struct winsize) { .ws_row = 5, .ws_col = 7 }));
        ck_assert_ok(raise(SIGWINCH));
        settle(&rig);
        ck_assert(ioctl(rig.program, TIOCGWINSZ, &size) >= 0 && size.ws_row == 5 && size.ws_col == 7);
}

TEST(escape) {
        _cleanup_(rig_done) Rig rig = rig_new();

        start(&rig, /* flags= */ 0);

        /* Interrupted, and then too slow */
        type(rig.user, "\x1d\x1d-\x1d\x1d");
        expect(&rig, rig.program, "\x1d\x1d-\x1d\x1d");
        ck_assert_ok(usleep(1100 * USEC_PER_MSEC));
        type(rig.user, "\x1d-");
        expect(&rig, rig.program, "\x1d-");

        type(rig.user, "\x1d\x1d\x1d");
        ck_assert_int_eq(run_to_end(&rig), -ECANCELED);
        ck_assert(get_termios(STDIN_FILENO).c_lflag & ICANON);
}

TEST(read_only) {
        _cleanup_(rig_done) Rig rig = rig_new();

        start(&rig, PTY_FORWARD_READ_ONLY);
        ck_assert(get_termios(STDIN_FILENO).c_lflag & ICANON);

        type(rig.program, "shown");
        expect(&rig, rig.user, "shown");
}

TEST(user_hangs_up) {
        _cleanup_(rig_done) Rig rig = rig_new();

        start(&rig, /* flags= */ 0);
        rig.user = safe_close(rig.user);
        ck_assert_int_eq(run_to_end(&rig), 0);
}

TEST(drain_into_file) {
        _cleanup_(rig_done) Rig rig = rig_new();

        ck_assert_ok(rearrange_stdio(-EBADF, STDOUT_FILENO, STDERR_FILENO));
        redirect_to_file(STDOUT_FILENO, "out");
        type(STDOUT_FILENO, "before\n");

        start(&rig, /* flags= */ 0);
        settle(&rig);
        ck_assert_int_eq(rig.result, RUNNING);

        type(rig.program, "last words");
        ck_assert_ok(pty_forward_drain(rig.forward));
        ck_assert_int_eq(run_to_end(&rig), 0);

        type(STDOUT_FILENO, "after\n");
        assert_file_contains("out", "before\nlast words\nafter\n");
}

TEST(exit_of_the_loop_drains) {
        _cleanup_(rig_done) Rig rig = rig_new();

        start(&rig, /* flags= */ 0);
        type(rig.program, "last words\n");

        ck_assert_ok(sd_event_exit(rig.event, 0));
        ck_assert_ok(sd_event_loop(rig.event));
        ck_assert_int_eq(rig.result, 0);

        char seen[32] = "";
        ck_assert_int_gt(read(rig.user, seen, sizeof(seen) - 1), 0);
        ck_assert_str_eq(seen, "last words\n");
}

TEST(end_of_input_on_a_socket) {
        _cleanup_(rig_done) Rig rig = rig_new();
        int pair[2];

        ck_assert_ok(socketpair(AF_UNIX, SOCK_STREAM, 0, pair));
        ck_assert_ok(rearrange_stdio(pair[0], pair[0], STDERR_FILENO));
        close_and_replace(rig.user, pair[1]);

        start(&rig, /* flags= */ 0);
        type(rig.user, "input");
        ck_assert_ok(shutdown(rig.user, SHUT_WR));

        ck_assert_int_eq(run_to_end(&rig), 0);
        expect(&rig, rig.program, "input");
        ck_assert(!(fcntl(STDIN_FILENO, F_GETFL) & O_NONBLOCK));
}

/* Never the escape key, and of a length that divides no buffer's */
static uint8_t flood_byte(size_t position) {
        return ' ' + position % 211;
}

static bool write_flood(int fd) {
        static uint8_t data[FLOOD_SIZE];

        for (size_t i = 0; i < FLOOD_SIZE; i++)
                data[i] = flood_byte(i);

        return loop_write(fd, data, FLOOD_SIZE) >= 0;
}

static bool read_flood(int fd) {
        for (size_t position = 0; position < FLOOD_SIZE;) {
                uint8_t data[1000];

                ssize_t n = read(fd, data, MIN(sizeof(data), FLOOD_SIZE - position));
                if (n <= 0)
                        return false;

                FOREACH_ARRAY(byte, data, n)
                        if (*byte != flood_byte(position++))
                                return false;
        }

        return true;
}

/* The program hangs up right after its last write, with every buffer still full. */
TEST(flood_loses_nothing) {
        _cleanup_(rig_done) Rig rig = rig_new();
        PidRef user, program;

        start(&rig, /* flags= */ 0);
        ck_assert_ok(fd_nonblock(rig.user, false));

        if (pidref_safe_fork("(program)", FORK_RESET_SIGNALS|FORK_DEATHSIG_SIGTERM, &program) == 0)
                _exit(!(read_flood(rig.program) && write_flood(rig.program)));
        rig.program = safe_close(rig.program);

        if (pidref_safe_fork("(user)", FORK_RESET_SIGNALS|FORK_DEATHSIG_SIGTERM, &user) == 0)
                _exit(!(write_flood(rig.user) && read_flood(rig.user)));

        ck_assert_int_eq(run_to_end(&rig), 0);
        ck_assert_int_eq(pidref_wait_for_terminate_and_check("program", &program, /* flags= */ 0), 0);
        ck_assert_int_eq(pidref_wait_for_terminate_and_check("user", &user, /* flags= */ 0), 0);
}
