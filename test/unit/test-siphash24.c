/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "siphash24.h"
#include "suite.h"

/* From the reference implementation: the key is the bytes 0 to 15, and each input the bytes below its
 * index. */
static const uint64_t vectors[] = {
        0x726fdb47dd0e0e31, 0x74f839c593dc67fd, 0x0d6c8009d9a94f5a, 0x85676696d7fb7e2d,
        0xcf2794e0277187b7, 0x18765564cd99a68d, 0xcbc9466e58fee3ce, 0xab0200f58b01d137,
        0x93f5f5799a932462, 0x9e0082df0ba9e4b0, 0x7a5dbbc594ddb9f3, 0xf4b32f46226bada7,
        0x751e8fbc860ee5fb, 0x14ea5627c0843d90, 0xf723ca908e7af2ee, 0xa129ca6149be45e5,
        0x3f2acc7f57c29bdb,
};

static uint64_t hash_counting_bytes(size_t n) {
        uint8_t bytes[64];

        for (size_t i = 0; i < sizeof(bytes); i++)
                bytes[i] = i;

        return siphash24(bytes, n, bytes);
}

TEST_EACH(reference_vector, vectors) {
        ck_assert_uint_eq(hash_counting_bytes(_i), vectors[_i]);
}

TEST(last_reference_vector) {
        ck_assert_uint_eq(hash_counting_bytes(63), 0x958a324ceb064572);
}
