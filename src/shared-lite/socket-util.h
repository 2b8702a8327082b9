/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "forward.h"

union sockaddr_union {
        struct sockaddr sa;
        struct sockaddr_storage storage;
        struct sockaddr_in in;
        struct sockaddr_in6 in6;
        struct sockaddr_un un;
};

/* Takes an absolute path. Returns the length of the address. */
int sockaddr_un_set_path(struct sockaddr_un *ret, const char *path);
