/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "libmount-util.h"
#include "log.h"

LIBMOUNT_FUNCTIONS(DLSYM_DEFINE)

static int dlopen_libmount(void) {
        static const DlSymbol symbols[] = { LIBMOUNT_FUNCTIONS(DLSYM_ENTRY) };
        static void *handle = NULL;

        return dlopen_symbols(&handle, "libmount.so.1", symbols, ELEMENTSOF(symbols), LOG_DEBUG);
}

void mnt_free_tablep(struct libmnt_table **table) {
        if (*table)
                sym_mnt_free_table(TAKE_PTR(*table));
}

void mnt_free_iterp(struct libmnt_iter **iter) {
        if (*iter)
                sym_mnt_free_iter(TAKE_PTR(*iter));
}

int libmount_parse_mountinfo(FILE *source, struct libmnt_table **ret_table, struct libmnt_iter **ret_iter) {
        int r;

        assert(source);
        assert(ret_table);
        assert(ret_iter);

        r = dlopen_libmount();
        if (r < 0)
                return r;

        _cleanup_(mnt_free_tablep) struct libmnt_table *table = sym_mnt_new_table();
        _cleanup_(mnt_free_iterp) struct libmnt_iter *iter = sym_mnt_new_iter(MNT_ITER_FORWARD);
        if (!table || !iter)
                return -ENOMEM;

        r = sym_mnt_table_parse_stream(table, source, "mountinfo");
        if (r < 0)
                return r;

        *ret_table = TAKE_PTR(table);
        *ret_iter = TAKE_PTR(iter);
        return 0;
}
