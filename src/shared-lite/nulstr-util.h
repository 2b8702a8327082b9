/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include <string.h>

#include "forward.h"

/* A nulstr is a row of strings that ends with an empty one. */
#define NULSTR_FOREACH(i, nulstr) for (typeof((nulstr)[0]) *i = (nulstr); i && *i; i += strlen(i) + 1)
