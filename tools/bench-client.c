/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Usage: bench-client [PROPERTY TYPE VALUE]...
 *
 * The least that any client has to do: start /bin/true as a transient service over the private socket, and
 * wait for its end. What this takes is the manager's and the kernel's time. */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <systemd/sd-bus.h>
#include <unistd.h>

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

static int on_message(sd_bus_message *m, void *userdata, sd_bus_error *error) {
        const char *unit, *result;

        if (sd_bus_message_is_signal(m, MANAGER, "JobRemoved") &&
            check(sd_bus_message_read(m, "uoss", NULL, NULL, &unit, &result)) > 0 && strcmp(unit, userdata) == 0)
                exit(strcmp(result, "done") == 0 ? EXIT_SUCCESS : EXIT_FAILURE);

        return 0;
}

int main(int argc, char *argv[]) {
        sd_bus_message *m;
        sd_bus *bus;
        char name[64];

        (void) snprintf(name, sizeof(name), "bare%i.service", getpid());

        check(sd_bus_new(&bus));
        check(sd_bus_set_address(bus, "unix:path=/run/systemd/private"));
        check(sd_bus_start(bus));
        check(sd_bus_add_filter(bus, /* slot= */ NULL, on_message, name));

        check(sd_bus_message_new_method_call(bus, &m, /* destination= */ NULL, "/org/freedesktop/systemd1", MANAGER, "StartTransientUnit"));
        check(sd_bus_message_append(m, "ss", name, "fail"));
        check(sd_bus_message_open_container(m, 'a', "(sv)"));
        check(sd_bus_message_append(m, "(sv)(sv)(sv)(sv)(sv)(sv)",
                                    "Type", "s", "oneshot",
                                    "DefaultDependencies", "b", 0,
                                    "StandardInputFileDescriptor", "h", STDIN_FILENO,
                                    "StandardOutputFileDescriptor", "h", STDOUT_FILENO,
                                    "StandardErrorFileDescriptor", "h", STDERR_FILENO,
                                    "ExecStart", "a(sasb)", 1, "/bin/true", 1, "/bin/true", 0));

        for (int i = 1; i + 2 < argc; i += 3)
                check(append_property(m, argv[i], argv[i + 1], argv[i + 2]));

        check(sd_bus_message_close_container(m));
        check(sd_bus_message_append(m, "a(sa(sv))", 0));
        check(sd_bus_call(bus, m, /* usec= */ 0, /* ret_error= */ NULL, /* reply= */ NULL));

        for (;;)
                if (check(sd_bus_process(bus, /* ret= */ NULL)) == 0)
                        check(sd_bus_wait(bus, UINT64_MAX));
}
