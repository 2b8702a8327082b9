/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "siphash24.h"

/* SipHash-2-4, after Aumasson and Bernstein, "SipHash: a fast short-input PRF". */

static uint64_t load_little_endian(const uint8_t *bytes, size_t n) {
        uint64_t word = 0;

        while (n > 0)
                word = word << 8 | bytes[--n];

        return word;
}

static uint64_t rotate(uint64_t x, unsigned bits) {
        return x << bits | x >> (64 - bits);
}

static void add_rotate_xor(uint64_t *a, uint64_t *b, unsigned bits) {
        *a += *b;
        *b = rotate(*b, bits) ^ *a;
}

static void mix(uint64_t v[static 4], unsigned rounds) {
        for (; rounds > 0; rounds--) {
                add_rotate_xor(&v[0], &v[1], 13);
                add_rotate_xor(&v[2], &v[3], 16);
                v[0] = rotate(v[0], 32);
                add_rotate_xor(&v[2], &v[1], 17);
                add_rotate_xor(&v[0], &v[3], 21);
                v[2] = rotate(v[2], 32);
        }
}

static void absorb(uint64_t v[static 4], uint64_t word) {
        v[3] ^= word;
        mix(v, 2);
        v[0] ^= word;
}

uint64_t siphash24(const void *in, size_t inlen, const uint8_t k[static 16]) {
        uint64_t k0 = load_little_endian(k, 8), k1 = load_little_endian(k + 8, 8);
        uint64_t v[4] = {
                k0 ^ UINT64_C(0x736f6d6570736575),
                k1 ^ UINT64_C(0x646f72616e646f6d),
                k0 ^ UINT64_C(0x6c7967656e657261),
                k1 ^ UINT64_C(0x7465646279746573),
        };
        const uint8_t *bytes = in;
        size_t left = inlen;

        for (; left >= 8; left -= 8, bytes += 8)
                absorb(v, load_little_endian(bytes, 8));
        absorb(v, load_little_endian(bytes, left) | (uint64_t) inlen << 56);

        v[2] ^= 0xff;
        mix(v, 4);

        return v[0] ^ v[1] ^ v[2] ^ v[3];
}
