/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "ansi-color.h"
#include "env-util.h"
#include "string-util.h"
#include "strv.h"
#include "terminal-util.h"

bool colors_enabled(void) {
        if (STRPTR_IN_SET(getenv("SYSTEMD_COLORS"), "16", "256", "24bit"))
                return true;

        int forced = getenv_bool("SYSTEMD_COLORS");
        return forced >= 0 ? forced : !getenv("NO_COLOR") && !terminal_is_dumb();
}

#define SGR(parameters) "\x1B[" parameters "m"

static const char* pick(const char *sequence, const char *with_16_colors) {
        if (!colors_enabled())
                return "";

        return with_16_colors && STRPTR_IN_SET(getenv("SYSTEMD_COLORS"), "16", "auto-16") ? with_16_colors : sequence;
}

const char* ansi_normal(void) {
        return pick(SGR("0"), /* with_16_colors= */ NULL);
}

const char* ansi_grey(void) {
        return pick(SGR("0;38:5:245"), SGR("0;90"));
}

const char* ansi_underline(void) {
        return pick(SGR("0;4"), /* with_16_colors= */ NULL);
}

const char* ansi_highlight(void) {
        return pick(SGR("0;1;39"), /* with_16_colors= */ NULL);
}

const char* ansi_highlight_red(void) {
        return pick(SGR("0;1;31"), /* with_16_colors= */ NULL);
}

const char* ansi_highlight_green(void) {
        return pick(SGR("0;1;32"), /* with_16_colors= */ NULL);
}

const char* ansi_highlight_yellow(void) {
        return pick(SGR("0;1;38:5:185"), SGR("0;1;33"));
}
