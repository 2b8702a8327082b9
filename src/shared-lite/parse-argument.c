/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "log.h"
#include "parse-argument.h"
#include "string-util.h"

static const struct {
        const char *name;
        sd_json_format_flags_t flags;
} modes[] = {
        { "pretty", SD_JSON_FORMAT_PRETTY|SD_JSON_FORMAT_COLOR_AUTO },
        { "short",  SD_JSON_FORMAT_NEWLINE                          },
        { "off",    SD_JSON_FORMAT_OFF                              },
};

int parse_json_argument(const char *s, sd_json_format_flags_t *ret) {
        assert(s);
        assert(ret);

        FOREACH_ELEMENT(m, modes)
                if (streq(s, m->name)) {
                        *ret = m->flags;
                        return 1;
                }

        if (!streq(s, "help"))
                return log_error_errno(SYNTHETIC_ERRNO(EINVAL),
                                       "--json= takes pretty, short or off, not '%s'.", s);

        FOREACH_ELEMENT(m, modes)
                puts(m->name);

        return 0;
}
