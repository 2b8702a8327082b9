/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include <stdio.h>
#include <string.h>

#include "ansi-color.h"
#include "fileio.h"
#include "forward.h"

/* These make a hyperlink where the terminal shows colours, and plain text elsewhere. */
int terminal_urlify_path(const char *path, const char *text, char **ret);
int terminal_urlify_man(const char *page, const char *section, char **ret);
