/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "errno-list.h"
#include "string-util.h"

static const struct {
        const char *name;
        int value;
} errors[] = {
#define NAME(constant) { #constant, constant },
#include "errno-names.inc"
};

int errno_from_name(const char *name) {
        assert(name);

        FOREACH_ELEMENT(e, errors)
                if (strcaseeq(e->name, name))
                        return e->value;

        return -EINVAL;
}

const char* errno_name_no_fallback(int id) {
        /* Of two names for one number, this is the only case where systemd prints the later one. */
        if (id == EOPNOTSUPP)
                return "EOPNOTSUPP";

        FOREACH_ELEMENT(e, errors)
                if (e->value == id)
                        return e->name;

        return NULL;
}
