/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "forward.h"

typedef struct MemStream {
        FILE *f;
        char *buf;
        size_t sz;
} MemStream;

FILE* memstream_init(MemStream *m);
void memstream_done(MemStream *m);

/* ret_size has to be NULL. */
int memstream_finalize(MemStream *m, char **ret_buf, size_t *ret_size);
