/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "sd-bus.h"

#include "forward.h"
#include "log.h"

typedef enum BusTransport {
        BUS_TRANSPORT_LOCAL,
} BusTransport;

/* Connects to the manager's private socket. The system's is open to root only, so others get the system bus.
 * Returns -EHOSTDOWN, which alone is logged, if PID 1 is not systemd, and -ENOMEDIUM if the environment does not
 * say where the user's manager is. */
int bus_connect_transport_systemd(BusTransport transport, const char *host, RuntimeScope runtime_scope, sd_bus **ret);

#define bus_log_create_error(r) log_error_errno(r, "Failed to build a bus message: %m")
#define bus_log_parse_error(r) log_error_errno(r, "Failed to read a bus message: %m")
