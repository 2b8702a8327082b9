/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "sd-bus.h"

#include "forward.h"

/* Handles one message, or waits for one. */
int sandbox_bus_dispatch(sd_bus *bus);

/* Where to store a property: char*, char**, bool, an integer, sd_id128_t, or a job's ID as uint32_t. */
typedef struct SandboxProperty {
        const char *interface;
        const char *name;
        void *value;
} SandboxProperty;

/* Asks for all of them at once. The list ends with an empty entry. */
int sandbox_get_properties(sd_bus *bus, const char *path, const SandboxProperty *properties);

/* Stores those that a PropertiesChanged signal carries. */
int sandbox_read_changed_properties(sd_bus_message *message, const SandboxProperty *properties);
