/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "forward.h"

#define UNIT_NAME_MAX 256

typedef enum UnitNameFlags {
        UNIT_NAME_PLAIN    = 1 << 0, /* a.service */
        UNIT_NAME_TEMPLATE = 1 << 1, /* a@.service */
        UNIT_NAME_INSTANCE = 1 << 2, /* a@b.service */
        UNIT_NAME_ANY      = UNIT_NAME_PLAIN|UNIT_NAME_TEMPLATE|UNIT_NAME_INSTANCE,
        _UNIT_NAME_INVALID = -EINVAL,
} UnitNameFlags;

bool unit_name_is_valid(const char *n, UnitNameFlags flags) _pure_;

int unit_name_to_prefix(const char *n, char **ret);
int unit_name_template(const char *f, char **ret);

/* Returns the kind of name. A plain one has NULL as its instance, a template the empty string. */
UnitNameFlags unit_name_to_instance(const char *n, char **ret);

char* unit_name_escape(const char *f);
int unit_name_unescape(const char *f, char **ret);
int unit_name_path_unescape(const char *f, char **ret);

/* Makes a valid name of what a user has typed, which may not be an absolute path. Returns > 0 if it differs.
 * The flags have to be 0. */
int unit_name_mangle_with_suffix(
                const char *name,
                const char *operation,
                unsigned flags,
                const char *suffix,
                char **ret);
