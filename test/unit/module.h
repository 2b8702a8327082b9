/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "sandbox-unit.h"
#include "suite.h"

#define _cleanup_unit_ _cleanup_(sandbox_unit_done)

/* A system service on the newest manager, with no lines yet. */
SandboxUnit empty_unit(const char *name);

/* app.service, read from "app.service". Line 1 is [Service], so the text begins on line 2. */
SandboxUnit make_unit(const char *text);

/* 0 for NULL */
unsigned line_number(const SandboxLine *l);

/* Compares the strings, joined by "|". */
void assert_strv(char * const *l, const char *expected);

void assert_contains(const char *text, const char *part);
