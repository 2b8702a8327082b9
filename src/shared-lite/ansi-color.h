/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "forward.h"

/* Keeps its first answer. */
bool colors_enabled(void);

/* Each is the empty string when colours are off. */
const char* ansi_normal(void);
const char* ansi_green(void);
const char* ansi_grey(void);
const char* ansi_underline(void);
const char* ansi_highlight(void);
const char* ansi_highlight_red(void);
const char* ansi_highlight_green(void);
const char* ansi_highlight_blue(void);
const char* ansi_highlight_yellow(void);
