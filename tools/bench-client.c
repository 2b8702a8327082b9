/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Usage: bench-client [PROPERTY TYPE VALUE]...
 *        bench-client --twin FILE...
 *
 * The least that any client has to do: start /bin/true as a transient service over the private socket, and
 * wait for its end. What this takes is the manager's and the kernel's time.
 *
 * The second form is the least that a faithful and safe one has to do. It forks a watcher, copies the files into
 * a drop-in without looking at them, and stops the unit once its status could be read. */

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <systemd/sd-bus.h>
#include <time.h>
#include <unistd.h>

#define PATH "/org/freedesktop/systemd1"
#define MANAGER "org.freedesktop.systemd1.Manager"

static int check(int r) {
        if (r >= 0)
                return r;

        (void) fprintf(stderr, "bench-client: %s\n", strerror(-r));
        exit(EXIT_FAILURE);
}

static int append_words(sd_bus_message *m, const char *name, char *words) {
        check(sd_bus_message_open_container(m, 'r', "sv"));
        check(sd_bus_message_append(m, "s", name));
        check(sd_bus_message_open_container(m, 'v', "as"));
        check(sd_bus_message_open_container(m, 'a', "s"));

        for (const char *word; (word = strsep(&words, " ")); )
                check(sd_bus_message_append(m, "s", word));

        check(sd_bus_message_close_container(m));
        check(sd_bus_message_close_container(m));
        return sd_bus_message_close_container(m);
}

/* Booleans are on, masks are empty, and filters allow one thing. */
static int append_property(sd_bus_message *m, const char *name, const char *type, char *value) {
        if (strcmp(type, "b") == 0)
                return sd_bus_message_append(m, "(sv)", name, type, 1);
        if (strcmp(type, "t") == 0)
                return sd_bus_message_append(m, "(sv)", name, type, UINT64_C(0));
        if (strcmp(type, "as") == 0)
                return append_words(m, name, value);
        if (strcmp(type, "(bas)") == 0)
                return sd_bus_message_append(m, "(sv)", name, type, 1, 1, value);

        return sd_bus_message_append(m, "(sv)", name, type, value);
}

static int check_call(long r) {
        return check(r < 0 ? -errno : (int) r);
}

static void fork_watcher(void) {
        int fds[2];
        char byte;

        check_call(pipe(fds));
        if (check_call(fork()) > 0)
                return;

        close(fds[1]);
        _exit(read(fds[0], &byte, 1) == 0 ? EXIT_SUCCESS : EXIT_FAILURE);
}

static void write_drop_in(const char *unit, char **files) {
        struct timespec times[2] = { { .tv_nsec = UTIME_OMIT } };
        char path[PATH_MAX], text[4096];

        (void) snprintf(path, sizeof(path), "/run/systemd/transient/%s.d", unit);
        check_call(mkdir(path, 0700));

        (void) snprintf(path, sizeof(path), "/run/systemd/transient/%s.d/twin.conf", unit);
        FILE *f = fopen(path, "we");
        check_call(f ? 0 : -1);

        for (; *files; files++) {
                int fd = check_call(open(*files, O_RDONLY|O_CLOEXEC));

                (void) fwrite(text, 1, check_call(read(fd, text, sizeof(text))), f);
                close(fd);
        }

        (void) fputs("RemainAfterExit=yes\n", f);
        check_call(fclose(f));
        check_call(clock_gettime(CLOCK_REALTIME, times + 1));
        check_call(utimensat(AT_FDCWD, "/run/systemd/system", times, /* flags= */ 0));
}

static void await_job(sd_bus *bus, const char *name) {
        for (bool removed = false; !removed; ) {
                const char *unit, *result;
                sd_bus_message *m = NULL;

                if (check(sd_bus_process(bus, &m)) == 0)
                        check(sd_bus_wait(bus, UINT64_MAX));

                removed = m && sd_bus_message_is_signal(m, MANAGER, "JobRemoved") &&
                        check(sd_bus_message_read(m, "uoss", NULL, NULL, &unit, &result)) > 0 &&
                        strcmp(unit, name) == 0;
                if (removed && strcmp(result, "done") != 0)
                        check(-ECANCELED);

                sd_bus_message_unref(m);
        }
}

int main(int argc, char *argv[]) {
        bool twin = argc > 1 && strcmp(argv[1], "--twin") == 0;
        sd_bus_message *m;
        sd_bus *bus;
        char name[64];

        (void) snprintf(name, sizeof(name), "bare%i.service", getpid());

        check(sd_bus_new(&bus));
        check(sd_bus_set_address(bus, "unix:path=/run/systemd/private"));
        check(sd_bus_start(bus));

        if (twin) {
                fork_watcher();
                write_drop_in(name, argv + 2);
        }

        check(sd_bus_message_new_method_call(bus, &m, /* destination= */ NULL, PATH, MANAGER, "StartTransientUnit"));
        check(sd_bus_message_append(m, "ss", name, "fail"));
        check(sd_bus_message_open_container(m, 'a', "(sv)"));
        check(sd_bus_message_append(m, "(sv)(sv)(sv)(sv)(sv)",
                                    "Type", "s", "oneshot",
                                    "DefaultDependencies", "b", 0,
                                    "StandardInputFileDescriptor", "h", STDIN_FILENO,
                                    "StandardOutputFileDescriptor", "h", STDOUT_FILENO,
                                    "StandardErrorFileDescriptor", "h", STDERR_FILENO));

        if (!twin)
                check(sd_bus_message_append(m, "(sv)", "ExecStart", "a(sasb)", 1, "/bin/true", 1, "/bin/true", 0));

        for (int i = 1; !twin && i + 2 < argc; i += 3)
                check(append_property(m, argv[i], argv[i + 1], argv[i + 2]));

        check(sd_bus_message_close_container(m));
        check(sd_bus_message_append(m, "a(sa(sv))", 0));
        check(sd_bus_call(bus, m, /* usec= */ 0, /* ret_error= */ NULL, /* reply= */ NULL));
        await_job(bus, name);

        if (twin) {
                check(sd_bus_call_method(bus, /* destination= */ NULL, PATH, MANAGER, "StopUnit",
                                         /* ret_error= */ NULL, /* reply= */ NULL, "ss", name, "replace"));
                await_job(bus, name);
        }

        return EXIT_SUCCESS;
}
