/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <sys/utsname.h>

#include "env-util.h"
#include "path-util.h"
#include "pretty-print.h"
#include "string-util.h"

#define URL_MAX 2000U
#define LINK_START "\x1B]8;;"
#define LINK_END "\x1B\\"

static bool url_is_safe(const char *url) {
        for (const char *p = url; *p; p++)
                if ((uint8_t) *p < ' ' || (uint8_t) *p > '~')
                        return false;

        return strlen(url) <= URL_MAX;
}

static int make_link(const char *url, const char *text, char **ret) {
        int forced = getenv_bool("SYSTEMD_URLIFY");

        assert(ret);

        if (!(forced >= 0 ? forced : colors_enabled()) || !url_is_safe(url))
                return strdup_to(ret, text);

        char *link = strjoin(LINK_START, url, LINK_END, text, LINK_START LINK_END);
        if (!link)
                return -ENOMEM;

        *ret = link;
        return 0;
}

int terminal_urlify_path(const char *path, const char *text, char **ret) {
        _cleanup_free_ char *absolute = NULL, *url = NULL;
        struct utsname host;
        int r;

        if (isempty(path))
                return -EINVAL;

        if (uname(&host) < 0)
                return -errno;

        r = path_make_absolute_cwd(path, &absolute);
        if (r < 0)
                return r;

        url = strjoin("file://", host.nodename, absolute);
        return url ? make_link(url, text, ret) : -ENOMEM;
}

int terminal_urlify_man(const char *page, const char *section, char **ret) {
        _cleanup_free_ char *url = strjoin("man:", page, "(", section, ")"),
                            *text = strjoin(page, "(", section, ") man page");

        return url && text ? make_link(url, text, ret) : -ENOMEM;
}
