/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "libmount-util.h"
#include "log.h"

LIBMOUNT_FUNCTIONS(DLSYM_DEFINE)

int dlopen_libmount(int log_level) {
        static const DlSymbol symbols[] = { LIBMOUNT_FUNCTIONS(DLSYM_ENTRY) };
        static void *handle = NULL;

        return dlopen_symbols(&handle, "libmount.so.1", symbols, ELEMENTSOF(symbols), log_level);
}

void mnt_free_tablep(struct libmnt_table **table) {
        if (*table)
                sym_mnt_free_table(TAKE_PTR(*table));
}

void mnt_free_iterp(struct libmnt_iter **iter) {
        if (*iter)
                sym_mnt_free_iter(TAKE_PTR(*iter));
}

int libmount_parse_full(
                const char *path,
                FILE *source,
                int direction,
                struct libmnt_table **ret_table,
                struct libmnt_iter **ret_iter) {

        int r;

        assert(path);
        assert(ret_table);
        assert(ret_iter);

        r = dlopen_libmount(LOG_DEBUG);
        if (r < 0)
                return r;

        _cleanup_(mnt_free_tablep) struct libmnt_table *table = sym_mnt_new_table();
        _cleanup_(mnt_free_iterp) struct libmnt_iter *iter = sym_mnt_new_iter(direction);
        if (!table || !iter)
                return -ENOMEM;

        r = source ? sym_mnt_table_parse_stream(table, source, path) : sym_mnt_table_parse_file(table, path);
        if (r < 0)
                return r;

        *ret_table = TAKE_PTR(table);
        *ret_iter = TAKE_PTR(iter);
        return 0;
}
