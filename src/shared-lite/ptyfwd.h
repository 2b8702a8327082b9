/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "forward.h"

typedef enum PTYForwardFlags {
        PTY_FORWARD_READ_ONLY     = 1 << 0, /* Leave standard input alone */
        PTY_FORWARD_DUMB_TERMINAL = 1 << 3, /* No titles or colours. This forwarder never has any. */
} PTYForwardFlags;

/* Called once, with the terminal restored, and may free the forwarder. The code is 0 after a hangup of any
 * side or a drain, -ECANCELED after ^] three times within a second, or another error. Without a handler, the
 * event loop exits. */
typedef int (*PTYForwardHangupHandler)(PTYForward *f, int rcode, void *userdata);

/* Relays between the standard streams, made raw, and a pseudo terminal, which stays the caller's but becomes
 * non-blocking. Blocks and handles SIGWINCH. The end of standard input counts as a hangup; but a file, or a
 * pipe whose writers are gone already, is not read at all. */
int pty_forward_new(sd_event *event, int master, PTYForwardFlags flags, PTYForward **ret);
PTYForward* pty_forward_free(PTYForward *f);
DEFINE_TRIVIAL_CLEANUP_FUNC(PTYForward*, pty_forward_free);

void pty_forward_set_hangup_handler(PTYForward *f, PTYForwardHangupHandler cb, void *userdata);

/* Has the event loop end the forwarding as soon as no output is left. */
int pty_forward_drain(PTYForward *f);
