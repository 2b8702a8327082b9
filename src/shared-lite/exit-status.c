/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "exit-status.h"

const char* exit_status_to_string(int code, ExitStatusClass class) {
#define EXIT_STATUS_NAME(name, status) [(status) - EXIT_CHDIR] = #name,
        static const char* const names[] = { EXIT_STATUS_LIST(EXIT_STATUS_NAME) };

        assert(class == EXIT_STATUS_SYSTEMD);

        /* The only one that is not printed as it is called */
        if (code == EXIT_APPARMOR_PROFILE)
                return "APPARMOR";

        return code >= EXIT_CHDIR && code <= EXIT_EXCEPTION ? names[code - EXIT_CHDIR] : NULL;
}
