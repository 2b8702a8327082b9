/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <stdio.h>

#include "string-util.h"
#include "user-util.h"

/* What utmp has room for */
#define USER_NAME_MAX 31U

bool valid_user_group_name(const char *u, unsigned flags) {
        assert(flags == 0);

        return !isempty(u) && (ascii_isalpha(u[0]) || u[0] == '_') && in_charset(u, ALPHANUMERICAL "_-") &&
               strlen(u) <= USER_NAME_MAX;
}

static char* format_id(uint32_t id) {
        char *text;

        return asprintf(&text, "%" PRIu32, id) < 0 ? NULL : text;
}

char* uid_to_name(uid_t uid) {
        if (uid == 0)
                return strdup("root");

        const struct passwd *entry = uid_is_valid(uid) ? getpwuid(uid) : NULL;
        return entry ? strdup(entry->pw_name) : format_id(uid);
}

char* gid_to_name(gid_t gid) {
        if (gid == 0)
                return strdup("root");

        const struct group *entry = uid_is_valid(gid) ? getgrgid(gid) : NULL;
        return entry ? strdup(entry->gr_name) : format_id(gid);
}
