/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "ansi-color.h"
#include "env-util.h"
#include "string-util.h"
#include "strv.h"
#include "terminal-util.h"

#define SGR(parameters) "\x1B[" parameters "m"

typedef enum ColorMode {
        COLOR_OFF,
        COLOR_16,
        COLOR_256,
        _COLOR_MODE_INVALID = -EINVAL,
} ColorMode;

static ColorMode find_color_mode(void) {
        const char *wanted = getenv("SYSTEMD_COLORS");

        int enabled = STRPTR_IN_SET(wanted, "16", "256", "24bit") ? true : getenv_bool("SYSTEMD_COLORS");
        if (enabled < 0)
                enabled = !getenv("NO_COLOR") && !terminal_is_dumb();
        if (!enabled)
                return COLOR_OFF;

        return STRPTR_IN_SET(wanted, "16", "auto-16") ? COLOR_16 : COLOR_256;
}

static ColorMode get_color_mode(void) {
        static ColorMode mode = _COLOR_MODE_INVALID;

        if (mode < 0)
                mode = find_color_mode();

        return mode;
}

bool colors_enabled(void) {
        return get_color_mode() != COLOR_OFF;
}

static const char* if_enabled(const char *sequence) {
        return colors_enabled() ? sequence : "";
}

/* The basic colour comes first, for the terminals that skip the other. */
#define WITH_FALLBACK(parameters, basic) \
        if_enabled(get_color_mode() == COLOR_16 ? SGR(basic) : SGR(basic) SGR(parameters))

const char* ansi_normal(void) {
        return if_enabled(SGR("0"));
}

const char* ansi_green(void) {
        return if_enabled(SGR("0;32"));
}

const char* ansi_grey(void) {
        return WITH_FALLBACK("0;38:5:245", "0;90");
}

const char* ansi_underline(void) {
        /* The kernel's console cannot underline. */
        return streq_ptr(getenv("TERM"), "linux") ? "" : if_enabled(SGR("0;4"));
}

const char* ansi_highlight(void) {
        return if_enabled(SGR("0;1;39"));
}

const char* ansi_highlight_red(void) {
        return if_enabled(SGR("0;1;31"));
}

const char* ansi_highlight_green(void) {
        return if_enabled(SGR("0;1;32"));
}

const char* ansi_highlight_blue(void) {
        return if_enabled(SGR("0;1;34"));
}

const char* ansi_highlight_yellow(void) {
        return WITH_FALLBACK("0;1;38:5:185", "0;1;33");
}
