/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "bus-locator.h"

static const BusLocator manager = {
        .destination = "org.freedesktop.systemd1",
        .path = "/org/freedesktop/systemd1",
        .interface = "org.freedesktop.systemd1.Manager",
};

const BusLocator* const bus_systemd_mgr = &manager;

int bus_message_new_method_call(
                sd_bus *bus,
                sd_bus_message **ret,
                const BusLocator *locator,
                const char *member) {

        assert(locator);

        return sd_bus_message_new_method_call(
                        bus, ret, locator->destination, locator->path, locator->interface, member);
}
