/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "sd-bus.h"

#include "forward.h"

typedef struct BusLocator {
        const char *destination;
        const char *path;
        const char *interface;
} BusLocator;

extern const BusLocator* const bus_systemd_mgr;

int bus_message_new_method_call(
                sd_bus *bus,
                sd_bus_message **ret,
                const BusLocator *locator,
                const char *member);
