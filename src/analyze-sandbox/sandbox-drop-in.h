/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "forward.h"

/* Lists the drop-ins that a service of these names has on disk, in the order in which they apply. We ask the
 * manager whenever it knows; this is for files that it has not loaded. With no names, these are the drop-ins
 * that every service inherits. */
int sandbox_find_drop_ins(char * const *unit_path, char * const *names, char ***ret);
