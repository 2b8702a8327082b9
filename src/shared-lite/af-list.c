/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <sys/socket.h>

#include "af-list.h"

static const char* const names[] = {
#define NAME(constant) [constant] = #constant,
#include "af-names.inc"
};

const char* af_to_name(int id) {
        return id >= 0 && (size_t) id < ELEMENTSOF(names) ? names[id] : NULL;
}
