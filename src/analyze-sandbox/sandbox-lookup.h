/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "forward.h"

/* Finds a service's files in the unit directories, for when the manager does not know them or is slow to tell. */

/* Lists the drop-ins of a service of these names, in the order in which they apply. With no names, these are
 * the ones that every service inherits. */
int sandbox_find_drop_ins(char * const *unit_path, char * const *names, char ***ret);

/* The first file of that name. Returns 0 if there is none, or if it is a symlink that we are not to follow. */
int sandbox_find_fragment(char * const *unit_path, const char *name, bool follow, char **ret);

/* Whether a symlink may be an alias of the fragment, or stand for a directory of drop-ins. */
int sandbox_links_may_add_drop_ins(char * const *unit_path, const char *fragment);
