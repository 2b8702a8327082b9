/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include <stdio.h>

#include "forward.h"

/* For an array that is known to be large enough */
#define xsprintf(array, ...) \
        assert_se((size_t) snprintf(array, ELEMENTSOF(array), __VA_ARGS__) < ELEMENTSOF(array))
