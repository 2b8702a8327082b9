/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "sandbox-text.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* The data with a NUL after it. */
char* copy_input(const uint8_t *data, size_t size);

void assert_same(const char *actual, const char *expected);
void assert_printable(const char *text);

/* Takes a value apart as the manager does before it expands specifiers, into one flat list. Returns false if
 * the manager would stumble over it. */
bool split_as_manager(const char *value, SandboxSyntax syntax, char ***ret);
