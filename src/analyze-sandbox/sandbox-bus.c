/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "bus-locator.h"
#include "sandbox-bus.h"
#include "string-util.h"
#include "strv.h"

int sandbox_bus_dispatch(sd_bus *bus) {
        int r = sd_bus_process(bus, /* ret= */ NULL);
        if (r != 0)
                return r;

        r = sd_bus_wait(bus, UINT64_MAX);
        return r == -EINTR ? 0 : r;
}

static int read_variant(sd_bus_message *message, void *value) {
        const char *type;
        int r;

        r = sd_bus_message_peek_type(message, /* ret_type= */ NULL, &type);
        if (r < 0)
                return r;

        r = sd_bus_message_enter_container(message, SD_BUS_TYPE_VARIANT, type);
        if (r < 0)
                return r;

        if (streq(type, "s")) {
                const char *s;

                r = sd_bus_message_read(message, "s", &s);
                if (r >= 0)
                        r = free_and_strdup(value, s);
        } else if (streq(type, "as")) {
                char ***l = value;

                *l = strv_free(*l);
                r = sd_bus_message_read_strv(message, l);
        } else if (streq(type, "ay")) {
                const void *bytes;
                size_t n;

                r = sd_bus_message_read_array(message, 'y', &bytes, &n);
                if (r >= 0 && n == sizeof(sd_id128_t))
                        memcpy(value, bytes, n);
        } else if (streq(type, "b")) {
                int b = 0;

                r = sd_bus_message_read(message, "b", &b);
                *(bool*) value = b;
        } else if (STR_IN_SET(type, "u", "i", "t", "(uo)"))
                r = sd_bus_message_read(message, type, value, NULL);
        else
                r = -EBADMSG;
        if (r < 0)
                return r;

        return sd_bus_message_exit_container(message);
}

typedef struct PendingGet {
        sd_bus_slot *slot;
        void *value;
        int result; /* Positive until the reply is in */
} PendingGet;

static int on_get_reply(sd_bus_message *reply, void *userdata, sd_bus_error *error) {
        PendingGet *p = ASSERT_PTR(userdata);

        int r = -sd_bus_message_get_errno(reply) ?: read_variant(reply, p->value);
        p->result = MIN(r, 0);
        return 0;
}

int sandbox_get_properties(sd_bus *bus, const char *path, const SandboxProperty *properties) {
        PendingGet pending[16] = {};
        size_t n = 0;
        int r = 0;

        for (; properties[n].name && r >= 0; n++) {
                assert(n < ELEMENTSOF(pending));

                pending[n] = (PendingGet) { .value = properties[n].value, .result = 1 };
                r = sd_bus_call_method_async(bus, &pending[n].slot, bus_systemd_mgr->destination, path,
                                             "org.freedesktop.DBus.Properties", "Get", on_get_reply, pending + n,
                                             "ss", properties[n].interface, properties[n].name);
        }

        FOREACH_ARRAY(p, pending, n) {
                while (r >= 0 && p->result > 0)
                        r = sandbox_bus_dispatch(bus);

                if (r >= 0)
                        r = p->result;

                sd_bus_slot_unref(p->slot);
        }

        return r;
}

int sandbox_read_changed_properties(sd_bus_message *message, const SandboxProperty *properties) {
        const char *interface;
        size_t n_missing = 0;
        int r;

        r = sd_bus_message_read(message, "s", &interface);
        if (r < 0)
                return r;

        for (const SandboxProperty *p = properties; p->name; p++)
                n_missing += streq(p->interface, interface);

        r = sd_bus_message_enter_container(message, SD_BUS_TYPE_ARRAY, "{sv}");
        if (r < 0)
                return r;

        /* Each signal lists dozens of properties, and skipping one costs as much as reading it. */
        while (n_missing > 0) {
                const SandboxProperty *p = properties;
                const char *name;

                r = sd_bus_message_enter_container(message, SD_BUS_TYPE_DICT_ENTRY, "sv");
                if (r <= 0)
                        return r;

                r = sd_bus_message_read(message, "s", &name);
                if (r < 0)
                        return r;

                while (p->name && !(streq(p->name, name) && streq(p->interface, interface)))
                        p++;

                n_missing -= !!p->name;

                r = p->name ? read_variant(message, p->value) : sd_bus_message_skip(message, "v");
                if (r < 0)
                        return r;

                r = sd_bus_message_exit_container(message);
                if (r < 0)
                        return r;
        }

        return 0;
}
