/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "forward.h"

/* Surrogates and non-characters are not valid. */
bool unichar_is_valid(char32_t c) _const_;

/* Returns the string, or NULL. */
char* utf8_is_valid(const char *str) _pure_;

/* Returns the length of the first character, or -EINVAL. The length may be SIZE_MAX. */
int utf8_encoded_valid_unichar(const char *str, size_t length) _pure_;

/* Writes up to four bytes, and returns their number. */
size_t utf8_encode_unichar(char *out_utf8, char32_t g);
