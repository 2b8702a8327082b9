/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <sys/auxv.h>
#include <sys/random.h>
#include <unistd.h>

#include "random-util.h"
#include "siphash24.h"
#include "time-util.h"

uint64_t random_u64(void) {
        static uint64_t counter = 0;
        uint64_t value;

        if (getrandom(&value, sizeof(value), GRND_NONBLOCK) == (ssize_t) sizeof(value))
                return value;

        /* Early in boot, make do with the 16 bytes that the kernel gives to every program. */
        uint64_t input[] = { counter++, now(CLOCK_REALTIME), getpid() };
        return siphash24(input, sizeof(input), (const uint8_t*) getauxval(AT_RANDOM));
}
