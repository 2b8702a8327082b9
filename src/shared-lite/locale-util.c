/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <langinfo.h>
#include <locale.h>

#include "env-util.h"
#include "locale-util.h"
#include "string-util.h"

bool is_locale_utf8(void) {
        int forced = getenv_bool("SYSTEMD_UTF8");
        if (forced >= 0)
                return forced;

        if (!getenv("LC_ALL") && !getenv("LC_CTYPE") && !getenv("LANG"))
                return true;

        locale_t locale = newlocale(LC_CTYPE_MASK, "", /* base= */ NULL);
        if (!locale)
                return true;

        bool utf8 = streq(nl_langinfo_l(CODESET, locale), "UTF-8");
        freelocale(locale);
        return utf8;
}
