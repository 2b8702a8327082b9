/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "forward.h"

/* A terminal that has been hung up is still one. */
bool isatty_safe(int fd);

bool getenv_terminal_is_dumb(void);

/* Keeps its first answer, so that a pager does not change it. */
bool terminal_is_dumb(void);

unsigned columns(void);
unsigned lines(void);

/* Returns the unlocked master side of a new pseudo terminal. ret_peer_path has to be NULL. */
int openpt_allocate(int flags, char **ret_peer_path);
int pty_open_peer(int fd, int mode);
