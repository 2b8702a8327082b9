/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <sys/stat.h>
#include <unistd.h>

#include "dirent-util.h"
#include "env-file.h"
#include "fd-util.h"
#include "fileio.h"
#include "fs-util.h"
#include "libmount-util.h"
#include "rm-rf.h"
#include "socket-util.h"
#include "string-util.h"
#include "suite.h"

static const char* const environment_files[][2] = {
        { "A=1\nAB=2\n A = x  y \n",     "x  y"      },
        { "A=1\n#A=2\n;A=3\nA\n",        "1"         },
        { "A='a\n\\b' \"\\$\\c\" d'e'",  "a\n\\b$\\cd'e'" },
        { "A=a\\\nb\\ \r\n",             "ab "       },
        { "B='\nA=1\n'",                 NULL        },
        { "A=1\nA=",                     NULL        },
};

TEST_EACH(environment_file, environment_files) {
        _cleanup_free_ char *value = NULL;

        write_file("env", environment_files[_i][0]);
        ck_assert_ok(parse_env_file(/* f= */ NULL, "env", "A", &value));
        ck_assert_pstr_eq(value, environment_files[_i][1]);
}

TEST(read_full_file) {
        _cleanup_free_ char *text = NULL;
        size_t size;

        write_file("file", "a");
        ck_assert_ok(truncate("file", 100000));

        ck_assert_int_eq(read_full_file("file", &text, /* ret_size= */ NULL), -EBADMSG);
        ck_assert_int_eq(read_full_file(".", &text, &size), -EISDIR);
        ck_assert_ok(read_full_file("file", &text, &size));
        ck_assert_uint_eq(size, 100000);
        ck_assert_str_eq(text, "a");
}

TEST(read_link) {
        _cleanup_free_ char *target = NULL;

        ck_assert_ok(symlink("a/b", "link"));
        ck_assert_int_eq(readlinkat_malloc(AT_FDCWD, ".", &target), -EINVAL);
        ck_assert_ok(readlinkat_malloc(AT_FDCWD, "link", &target));
        ck_assert_str_eq(target, "a/b");
}

TEST(listing_skips_hidden_files) {
        _cleanup_free_ char *seen = NULL;

        write_file(".a", "");
        write_file("b~", "");
        write_file("c.dpkg-old", "");
        write_file("d.conf", "");

        _cleanup_closedir_ DIR *d = opendir(".");
        ck_assert_ptr_nonnull(d);

        FOREACH_DIRENT(entry, d, ck_abort())
                ck_assert_ptr_nonnull(strextend(&seen, entry->d_name));
        ck_assert_pstr_eq(seen, "d.conf");
}

TEST(removal_follows_no_link) {
        RemoveFlags flags = REMOVE_ROOT|REMOVE_PHYSICAL;

        ck_assert(mkdir("kept", 0700) >= 0 && mkdir("tree", 0700) >= 0 && mkdir("tree/sub", 0700) >= 0);
        ck_assert(symlink("../kept", "tree/link") >= 0 && symlink("kept", "link") >= 0);
        write_file("kept/file", "here");
        write_file("tree/sub/.file", "");

        ck_assert_int_eq(rm_rf("kept/..", flags), -EINVAL);
        ck_assert_int_lt(rm_rf("link/", flags), 0);
        ck_assert_ok(rm_rf("link", flags));
        ck_assert_ok(rm_rf("tree/", flags));
        ck_assert_int_eq(rm_rf("tree", flags), -ENOENT);
        assert_file_contains("kept/file", "here");
}

TEST(socket_address) {
        int header = offsetof(struct sockaddr_un, sun_path);
        char too_long[200] = "/";
        struct sockaddr_un address;

        ck_assert_int_eq(sockaddr_un_set_path(&address, "/ab"), header + 4);
        ck_assert_str_eq(address.sun_path, "/ab");
        ck_assert_int_eq(sockaddr_un_set_path(&address, "ab"), -EINVAL);

        memset(too_long + 1, 'a', sizeof(address.sun_path) - 1);
        ck_assert_int_eq(sockaddr_un_set_path(&address, too_long), -ENAMETOOLONG);
}

TEST(mount_table) {
        _cleanup_(mnt_free_tablep) struct libmnt_table *table = NULL;
        _cleanup_(mnt_free_iterp) struct libmnt_iter *iter = NULL;
        struct libmnt_fs *fs;

        write_file("mountinfo", "7 1 0:5 / /a\\040b ro,nosuid - tmpfs none rw\n");

        _cleanup_fclose_ FILE *f = fopen("mountinfo", "re");
        ck_assert_ptr_nonnull(f);
        ck_assert_ok(libmount_parse_mountinfo(f, &table, &iter));

        ck_assert_int_eq(sym_mnt_table_next_fs(table, iter, &fs), 0);
        ck_assert_int_eq(sym_mnt_fs_get_id(fs), 7);
        ck_assert_str_eq(sym_mnt_fs_get_target(fs), "/a b");
        ck_assert_str_eq(sym_mnt_fs_get_vfs_options(fs), "ro,nosuid");
        ck_assert_int_eq(sym_mnt_table_next_fs(table, iter, &fs), 1);
}
