/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <stdio.h>

#include "alloc-util.h"
#include "fileio.h"
#include "memstream-util.h"

FILE* memstream_init(MemStream *m) {
        assert(m);
        assert(!m->f);

        m->f = open_memstream(&m->buf, &m->sz);
        return m->f;
}

int memstream_finalize(MemStream *m, char **ret_buf, size_t *ret_size) {
        int r;

        assert(m);
        assert(m->f);
        assert(ret_buf);
        assert(!ret_size);

        r = fflush_and_check(m->f);
        if (r < 0)
                return r;

        /* Closing reallocates the buffer once more, and a failure of that shows only as NULL. */
        if (fclose(TAKE_PTR(m->f)) != 0 || !m->buf)
                return -ENOMEM;

        *ret_buf = TAKE_PTR(m->buf);
        return 0;
}

void memstream_done(MemStream *m) {
        assert(m);

        if (m->f)
                (void) fclose(TAKE_PTR(m->f));

        m->buf = mfree(m->buf);
}
