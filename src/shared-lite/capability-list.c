/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <linux/capability.h>

#include "capability-list.h"
#include "parse-util.h"
#include "string-util.h"

/* The last bit of a mask stays free, to tell a full set from an unset one. */
#define CAPABILITY_NUMBER_MAX 62U

static const char* const names[] = {
#define NAME_WITH_LOWER_CASE(constant, lower) [constant] = (lower),
#include "capability-names.inc"
};

const char* capability_to_name(int id) {
        return id >= 0 && (size_t) id < ELEMENTSOF(names) ? names[id] : NULL;
}

int capability_from_name(const char *name) {
        unsigned number;

        assert(name);

        if (safe_atou(name, &number) >= 0)
                return number <= CAPABILITY_NUMBER_MAX ? (int) number : -EINVAL;

        FOREACH_ELEMENT(n, names)
                if (*n && strcaseeq(*n, name))
                        return (int) (n - names);

        return -EINVAL;
}
