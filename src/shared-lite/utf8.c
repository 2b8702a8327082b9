/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "utf8.h"

bool unichar_is_valid(char32_t c) {
        return c <= 0x10FFFF && !(c >= 0xD800 && c <= 0xDFFF) && !(c >= 0xFDD0 && c <= 0xFDEF) &&
               (c & 0xFFFF) < 0xFFFE;
}

static size_t encoded_length(char32_t c) {
        return c < 0x80 ? 1 : c < 0x800 ? 2 : c < 0x10000 ? 3 : 4;
}

int utf8_encoded_valid_unichar(const char *str, size_t length) {
        const uint8_t *bytes = (const uint8_t*) ASSERT_PTR(str);

        assert(length > 0);

        if (bytes[0] < 0x80)
                return 1;

        size_t n = bytes[0] >= 0xF0 ? 4 : bytes[0] >= 0xE0 ? 3 : 2;
        if (bytes[0] < 0xC0 || bytes[0] >= 0xF8 || n > length)
                return -EINVAL;

        char32_t c = bytes[0] & (0x7FU >> n);
        for (size_t i = 1; i < n; i++) {
                if ((bytes[i] & 0xC0) != 0x80)
                        return -EINVAL;

                c = c << 6 | (bytes[i] & 0x3F);
        }

        return encoded_length(c) == n && unichar_is_valid(c) ? (int) n : -EINVAL;
}

char* utf8_is_valid(const char *str) {
        for (const char *p = ASSERT_PTR(str); *p;) {
                int n = utf8_encoded_valid_unichar(p, SIZE_MAX);
                if (n < 0)
                        return NULL;

                p += n;
        }

        return (char*) str;
}

size_t utf8_encode_unichar(char *out_utf8, char32_t g) {
        static const uint8_t lead[] = { [2] = 0xC0, [3] = 0xE0, [4] = 0xF0 };
        size_t n = encoded_length(g);

        assert(out_utf8);

        for (size_t i = n - 1; i > 0; i--, g >>= 6)
                out_utf8[i] = (char) (0x80 | (g & 0x3F));
        out_utf8[0] = (char) (lead[n] | g);

        return n;
}
