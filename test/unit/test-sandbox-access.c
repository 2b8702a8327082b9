/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <sys/stat.h>
#include <unistd.h>

#include "fd-util.h"
#include "module.h"
#include "sandbox-access.h"
#include "stat-util.h"
#include "string-util.h"

static int make_root(void) {
        umask(0022);
        ck_assert_ok(chmod(".", 0755));
        ck_assert_ok(mkdir("d", 0755));
        ck_assert_ok(mkdir("d/e", 0755));
        write_file("d/file", "#! /bin/sh\r\n");
        ck_assert_ok(symlink("/d/e", "absolute"));
        ck_assert_ok(symlink("../../../..", "d/up"));
        ck_assert_ok(symlink("gone/a", "d/dangling"));
        ck_assert_ok(symlink("loop", "loop"));

        int fd = open(".", O_PATH|O_CLOEXEC);
        ck_assert_ok(fd);
        return fd;
}

static const struct {
        const char *path;
        SandboxOperation operation;
        int error;
        const char *at, *resolved;
} walks[] = {
        { "/",                  SANDBOX_SEE,          0,       "/",       "/"          },
        { "//d/./file",         SANDBOX_READ,         0,       "/d/file", "/d/file"    },
        { "/absolute/../file",  SANDBOX_SEE,          0,       "/d/file", "/d/file"    },
        { "/d/up/d",            SANDBOX_SEE,          0,       "/d",      "/d"         },
        { "/../proc",           SANDBOX_SEE,          ENOENT,  "/proc",   "/proc"      },
        { "/d/dangling/b",      SANDBOX_READ,         ENOENT,  "/d/gone", "/d/gone/a/b" },
        { "/absolute/new",      SANDBOX_WRITE,        0,       "/d/e",    "/d/e/new"   },
        { "/d/new/newer",       SANDBOX_WRITE,        ENOENT,  "/d/new",  "/d/new/newer" },
        { "/d/dangling",        SANDBOX_CHANGE_ENTRY, 0,       "/d",      "/d/dangling" },
        { "/d/file/a",          SANDBOX_SEE,          ENOTDIR, "/d/file", "/d/file/a"  },
        { "/loop",              SANDBOX_SEE,          ELOOP,   "/",       "/loop"      },
};

TEST_EACH(walk_stays_below_the_root, walks) {
        _cleanup_(sandbox_access_done) SandboxAccess a = {};
        _cleanup_close_ int root = make_root();

        ck_assert_ok(sandbox_access_check(&a, root, /* c= */ NULL, walks[_i].path, walks[_i].operation));
        ck_assert_int_eq(a.error, walks[_i].error);
        ck_assert_int_eq(a.obstacle, a.error == 0 ? SANDBOX_NO_OBSTACLE : a.error == ENOENT ? SANDBOX_MISSING : SANDBOX_BROKEN);
        ck_assert_str_eq(a.at, walks[_i].at);
        ck_assert_str_eq(a.resolved, walks[_i].resolved);
}

TEST(walk_agrees_with_the_kernel) {
        static const char* const names[] = { "/d", "/e", "/file", "/.", "/dangling", "/loop", "/link", "/new" };
        _cleanup_close_ int root = make_root();

        ck_assert_ok(symlink("e/../../d", "d/link"));

        for (unsigned round = 0; round < 3000; round++) {
                _cleanup_(sandbox_access_done) SandboxAccess a = {};
                _cleanup_free_ char *path = strdup("/d");
                struct stat st;

                for (unsigned n = random_below(4); n > 0; n--)
                        ck_assert(strextend(&path, names[random_below(ELEMENTSOF(names))]));

                int error = stat(path + 1, &st) < 0 ? errno : 0;

                ck_assert_ok(sandbox_access_check(&a, root, /* c= */ NULL, path, SANDBOX_SEE));
                ck_assert_msg(a.error == error && (error != 0 || stat_inode_same(&a.st, &st)), "%s", path);
        }
}

static const struct {
        const char *changed;
        mode_t mode;
        SandboxOperation operation;
        int refused;
} modes[] = {
        { "/d",      0666, SANDBOX_SEE,          X_OK },
        { "/d",      0555, SANDBOX_CHANGE_ENTRY, W_OK },
        { "/d/file", 0222, SANDBOX_READ,         R_OK },
        { "/d/file", 0444, SANDBOX_WRITE,        W_OK },
};

TEST_EACH(component_that_refuses, modes) {
        /* Without capabilities, the mode binds root too. */
        SandboxPrivileges c = { .uid = getuid(), .gid = getgid() };
        _cleanup_(sandbox_access_done) SandboxAccess a = {};
        _cleanup_close_ int root = make_root();

        ck_assert_ok(sandbox_access_check(&a, root, &c, "/d/file", modes[_i].operation));
        ck_assert_int_eq(a.obstacle, SANDBOX_NO_OBSTACLE);

        ck_assert_ok(chmod(modes[_i].changed + 1, modes[_i].mode));
        ck_assert_ok(sandbox_access_check(&a, root, &c, "/d/file", modes[_i].operation));
        ck_assert_ok(chmod("d", 0755));

        ck_assert_int_eq(a.obstacle, SANDBOX_NOT_PERMITTED);
        ck_assert_int_eq(a.mode, modes[_i].refused);
        ck_assert_str_eq(a.at, modes[_i].changed);
}

TEST(interpreter) {
        _cleanup_(sandbox_access_done) SandboxAccess a = {};
        _cleanup_free_ char *name = NULL;
        _cleanup_close_ int root = make_root();

        ck_assert_ok(sandbox_access_check(&a, root, /* c= */ NULL, "/d/file", SANDBOX_SEE));
        ck_assert_ok(sandbox_access_interpreter(&a, &name));
        ck_assert_str_eq(name, "/bin/sh\r");
}
