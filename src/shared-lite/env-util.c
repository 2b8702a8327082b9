/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "env-util.h"
#include "parse-util.h"
#include "string-util.h"
#include "strv.h"

bool env_name_is_valid(const char *e) {
        return !isempty(e) && !ascii_isdigit(e[0]) && in_charset(e, ALPHANUMERICAL "_");
}

char* strv_env_get(char * const *x, const char *n) {
        char *value = NULL;

        if (isempty(n))
                return NULL;

        STRV_FOREACH(assignment, x) {
                char *rest = startswith(*assignment, n);

                if (rest && *rest == '=')
                        value = rest + 1;
        }

        return value;
}

int getenv_bool(const char *p) {
        const char *value = getenv(p);

        return value ? parse_boolean(value) : -ENXIO;
}
