/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "sd-bus.h"

#include "unit-def.h"

char* unit_dbus_path_from_name(const char *name) {
        char *path;

        return sd_bus_path_encode("/org/freedesktop/systemd1/unit", name, &path) < 0 ? NULL : path;
}
