/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include <libmount.h>

#include "dlfcn-util.h"
#include "forward.h"

#define LIBMOUNT_FUNCTIONS(X)           \
        X(mnt_free_iter)                \
        X(mnt_free_table)               \
        X(mnt_fs_get_fstype)            \
        X(mnt_fs_get_id)                \
        X(mnt_fs_get_source)            \
        X(mnt_fs_get_target)            \
        X(mnt_fs_get_vfs_options)       \
        X(mnt_new_iter)                 \
        X(mnt_new_table)                \
        X(mnt_table_next_fs)            \
        X(mnt_table_parse_stream)

LIBMOUNT_FUNCTIONS(DLSYM_DECLARE)

void mnt_free_tablep(struct libmnt_table **table);
void mnt_free_iterp(struct libmnt_iter **iter);

/* Loads the library if need be. The stream is required. */
int libmount_parse_mountinfo(FILE *source, struct libmnt_table **ret_table, struct libmnt_iter **ret_iter);
