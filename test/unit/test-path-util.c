/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "path-util.h"
#include "string-util.h"
#include "strv.h"
#include "suite.h"

static const char* const simplified[][2] = {
        { "", "" }, { "./", "." }, { "//", "/" }, { "//a/./b//", "/a/b" }, { "./a/../b", "a/../b" },
        { "/../../a/..", "/a/.." }, { "../a", "../a" }, { "/.a/...", "/.a/..." },
};

TEST_EACH(simplify, simplified) {
        _cleanup_free_ char *path = strdup(simplified[_i][0]);

        ck_assert_str_eq(path_simplify(path), simplified[_i][1]);
}

TEST(simplify_keeps_the_meaning) {
        for (int i = 0; i < 2000; i++) {
                char path[12] = "x";

                random_string(path + 1, sizeof(path) - 1, "a./");

                _cleanup_free_ char *simple = path_simplify(strdup(path));
                ck_assert(path_equal(path, simple));
                ck_assert(path_is_normalized(simple) || strstr(simple, "/.."));
        }
}

TEST(compare) {
        ck_assert_str_eq(path_startswith("//a/./b//c/", "/a/b/"), "c/");
        ck_assert_str_eq(path_startswith("/a", "/a/"), "");
        ck_assert_ptr_null(path_startswith("/ab", "/a"));
        ck_assert_ptr_null(path_startswith("/a", "a"));
        ck_assert(!path_equal("/a/b", "/a") && !path_equal("/a", "/a/b") && !path_equal("/a", NULL));
}

TEST(normalized) {
        FOREACH_STRING(path, "/", "a", "/a/", "/a/...")
                ck_assert(path_is_normalized(path));
        FOREACH_STRING(path, "", ".", "//", "/a//b", "a/.", "a/../b")
                ck_assert(!path_is_normalized(path));
}

TEST(join) {
        _cleanup_free_ char *path = path_join(NULL, "a", "", "b/", "c", "/d");

        ck_assert_str_eq(path, "a/b/c/d");
}

static const struct {
        const char *path, *last;
        int directory_result;
        const char *directory;
} splits[] = {
        { "/a//b/c", "c",  0,              "/a/b" },
        { "/a/",     "a/", 0,              "/"    },
        { "./a/.",   ".",  -EDESTADDRREQ,  NULL   },
        { "a",       "a",  -EDESTADDRREQ,  NULL   },
        { "//",      "/",  -EADDRNOTAVAIL, NULL   },
        { "a/..",    "..", -EINVAL,        NULL   },
        { "",        "",   -EINVAL,        NULL   },
};

TEST_EACH(split, splits) {
        _cleanup_free_ char *directory = NULL;

        ck_assert_str_eq(last_path_component(splits[_i].path), splits[_i].last);
        ck_assert_int_eq(path_extract_directory(splits[_i].path, &directory), splits[_i].directory_result);
        ck_assert_pstr_eq(directory, splits[_i].directory);
}

TEST(find_executable) {
        _cleanup_free_ char *here = get_current_dir_name(), *search = strjoin("/nonexistent:", here);
        _cleanup_free_ char *found = NULL;

        write_file("tool", "");
        ck_assert_ok(setenv("PATH", search, /* overwrite= */ true));
        ck_assert_int_eq(find_executable("tool", &found), -ENOENT);
        ck_assert_int_eq(find_executable("./tool", &found), -EACCES);

        ck_assert_ok(chmod("tool", 0755));
        ck_assert_ok(find_executable("tool", &found));
        ck_assert_pstr_eq(path_startswith(found, here), "tool");

        ck_assert_ok(setenv("PATH", ".", /* overwrite= */ true));
        ck_assert_int_eq(find_executable("tool", &found), -ENOENT);
}
