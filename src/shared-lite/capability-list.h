/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "forward.h"

/* In lower case, as in "cap_net_admin" */
const char* capability_to_name(int id);

/* Takes a name in either case, or a number. */
int capability_from_name(const char *name);
