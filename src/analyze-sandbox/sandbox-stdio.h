/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "sd-event.h"

#include "forward.h"
#include "pidref.h"
#include "ptyfwd.h"

typedef struct SandboxRelay {
        sd_event_source *source;
        int pipe_fd;     /* Our end */
        int our_fd;      /* Negative to discard the output */
        ino_t inode;     /* Of the pipe */
} SandboxRelay;

/* The twin's standard streams. The caller's terminal is never among them: the manager would give it to the
 * service's user, who could then read from it, or type into it, long after we are gone. */
typedef struct SandboxStdio {
        bool initialized;
        int fds[3];        /* For the twin */

        int master_fd;
        PTYForward *forward;
        sd_event *event;
        PidRef typist;     /* Types in a standard input that is no terminal */
        bool broke_out;    /* With ^] three times, or because our terminal went away */

        SandboxRelay relays[3];
        sd_event_source *input_writable;
} SandboxStdio;

/* Passes on what output is left, and restores the terminal. */
void sandbox_stdio_done(SandboxStdio *s);

/* These log their failures. In the first, a negative descriptor stands for /dev/null. */
int sandbox_stdio_open_plain(SandboxStdio *s, sd_event *event, const int fds[static 3], bool always_relay);
int sandbox_stdio_open_pty(SandboxStdio *s);

/* Passes on the output that is waiting in pipes. */
void sandbox_stdio_flush(SandboxStdio *s);

/* Once the manager has the descriptors. */
int sandbox_stdio_start(SandboxStdio *s, sd_event *event);
