/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <sys/stat.h>
#include <unistd.h>

#include "fileio.h"
#include "module.h"
#include "path-util.h"
#include "sandbox-identity.h"
#include "sandbox-lookup.h"
#include "sandbox-unit-file.h"
#include "strv.h"

#define BOM "\xef\xbb\xbf"

static int read_text(SandboxUnit *u, SandboxFileKind kind, const char *text) {
        write_file("f", text);
        redirect_to_file(STDERR_FILENO, "err");
        return sandbox_unit_read(u, "f", kind);
}

static void assert_logged(const char *part) {
        _cleanup_free_ char *text = NULL;

        ck_assert_ok(read_full_file("err", &text, /* ret_size= */ NULL));
        assert_contains(text, part);
}

/* Each line as "number Key=value", with "!" before one that is ignored. */
static const struct {
        SandboxFileKind kind;
        const char *text, *lines;
} files[] = {
        { SANDBOX_FILE_FRAGMENT, "[Service]\n\n# a\n User = a b \n",                  "4 User=a b"              },
        { SANDBOX_FILE_FRAGMENT, "[Service]\nUser=a\\\n# b\\\nc\nGroup=d",            "2 User=a c|5 Group=d"    },
        { SANDBOX_FILE_FRAGMENT, "[Service]\nUser=a\\\n\nGroup=d\\",                  "2 User=a|4 Group=d"      },
        { SANDBOX_FILE_FRAGMENT, "[Service]\nUser=a\\\\\nGroup=d",                    "2 User=a\\\\|3 Group=d"  },
        { SANDBOX_FILE_FRAGMENT, BOM "[Service]\r\nUser=a\\\r\nb\r\nGroup=c\r\n",     "2 User=a b|4 Group=c"    },
        { SANDBOX_FILE_FRAGMENT, "[Service]\rUser=a\rGroup=b",                        "2 User=a|3 Group=b"      },
        { SANDBOX_FILE_FRAGMENT, "[Service]\nUser=a # b\nNewKey=%p",                  "2 User=a # b|3 NewKey=app" },
        { SANDBOX_FILE_FRAGMENT, "[Service]\nUser\n=a\nA B=c\nUser=d\nlast",          "!2 =|!3 =|!4 =|5 User=d|!6 =" },
        { SANDBOX_FILE_FRAGMENT, "User=a\n[Unit]\nUser=b\n[service]\nUser=c",         "!1 User=a|!3 User=b|!5 User=c" },
        { SANDBOX_FILE_FRAGMENT, "[Unit]\nAfter=a\nDefaultDependencies=no\n[Install]\nAlias=b", "3 DefaultDependencies=no" },
        { SANDBOX_FILE_FRAGMENT, "[Service]\nX-Own=a\n[X-Own]\nUser=b",               ""                        },
        { SANDBOX_FILE_DROP_IN,  "[Service]\nUser=a\n[Broken\nUser=b",                "2 User=a|!3 ="           },
        { SANDBOX_FILE_DROP_IN,  "[Service]\nUser=a\n[Bro\"ken]\nUser=b\n",           "2 User=a|!3 ="           },
        { SANDBOX_FILE_DROP_IN,  "[Service]\nUser=a\nGroup=\xff\nUser=b",             "2 User=a|!3 ="           },
        { SANDBOX_FILE_DROP_IN,  "User=a",                                            "!1 User=a"               },
        { SANDBOX_FILE_DROP_IN,  "",                                                  ""                        },
        { SANDBOX_FILE_GIVEN,    "User=a",                                            "1 User=a"                },
        { SANDBOX_FILE_GIVEN,    "User=a\n[Service]\nGroup=b",                        "!1 User=a|3 Group=b"     },
};

TEST_EACH(lines, files) {
        _cleanup_unit_ SandboxUnit u = empty_unit("app.service");
        _cleanup_strv_free_ char **lines = NULL;

        ck_assert_ok(read_text(&u, files[_i].kind, files[_i].text));

        FOREACH_ARRAY(l, u.lines, u.n_lines)
                ck_assert_ok(strv_extendf(&lines, "%s%u %s=%s", (*l)->ignored ? "!" : "", (*l)->number, (*l)->key, (*l)->value));

        assert_strv(lines, files[_i].lines);
        assert_file_contains("err", "");
}

TEST(numbers_survive_any_layout) {
        for (unsigned round = 0; round < 300; round++) {
                _cleanup_free_ char *text = strdup("");
                const char *end = random_below(2) ? "\n" : "\r\n";
                unsigned expected[5], number = 2;

                FOREACH_ELEMENT(e, expected) {
                        for (; random_below(2); number++)
                                ck_assert(strextend(&text, random_below(2) ? " " : "; User=a\\", end));

                        *e = number++;
                        ck_assert(strextend(&text, "Environment="));

                        for (; random_below(2); number += 2)
                                ck_assert(strextend(&text, "A=b\\", end, "# c", end));

                        ck_assert(strextend(&text, "D=e", end));
                }

                _cleanup_unit_ SandboxUnit u = make_unit(text);
                ck_assert_uint_eq(u.n_lines, ELEMENTSOF(expected));
                for (size_t i = 0; i < ELEMENTSOF(expected); i++)
                        ck_assert_uint_eq(u.lines[i]->number, expected[i]);
        }
}

static const char* const rejected[][2] = {
        { "[Service]\n[Broken\nUser=a\n",     "f:2: Invalid section header" },
        { "[Service]\n[]\nUser=a\nUser=b\n",  "f:2: Invalid section header" },
        { "[Service]\nUser=\\\n\xff\n",       "f:2: Not UTF-8"              },
        { "",                                 "Not a service"               },
        { "NAME=Debian\n",                    "Not a service"               },
        { "[Socket]\nUser=a\n",               "Not a service"               },
};

TEST_EACH(rejected, rejected) {
        _cleanup_unit_ SandboxUnit u = empty_unit("app.service");

        ck_assert_int_lt(read_text(&u, SANDBOX_FILE_GIVEN, rejected[_i][0]), 0);
        assert_logged(rejected[_i][1]);
}

static const struct {
        const char *head, *repeated;
        size_t n;
        int error;
        const char *message;
} oversized[] = {
        { "[Service]\nUser=", "a",      LONG_LINE_MAX,         ENOBUFS, "f:2: Line too long" },
        { "[Service]\nUser=", "abcdefg\\\n", LONG_LINE_MAX / 8, ENOBUFS, "f:2: Line too long" },
        { "[Service]\nUser=", "%n",     LONG_LINE_MAX / 4,     E2BIG,   "specifiers"         },
        { "[Service]\n",      "A=\n",   100001,                E2BIG,   "100000 lines"       },
        { "[Service]\n",      "#\n",    SANDBOX_FILE_SIZE_MAX / 2, EFBIG, "too large"        },
};

TEST_EACH(limits, oversized) {
        _cleanup_free_ char *text = malloc(strlen(oversized[_i].head) + strlen(oversized[_i].repeated) * oversized[_i].n + 1);
        _cleanup_unit_ SandboxUnit u = empty_unit("app.service");

        char *end = stpcpy(ASSERT_PTR(text), oversized[_i].head);
        for (size_t i = 0; i < oversized[_i].n; i++)
                end = stpcpy(end, oversized[_i].repeated);

        ck_assert_int_eq(read_text(&u, SANDBOX_FILE_DROP_IN, text), -oversized[_i].error);
        assert_logged(oversized[_i].message);
}

TEST(special_files) {
        _cleanup_unit_ SandboxUnit u = empty_unit("app.service");

        redirect_to_file(STDERR_FILENO, "err");
        ck_assert_ok(mkfifo("fifo", 0600));

        ck_assert_int_eq(sandbox_unit_read(&u, "/dev/zero", SANDBOX_FILE_GIVEN), -EFBIG);
        ck_assert_int_eq(sandbox_unit_read(&u, ".", SANDBOX_FILE_GIVEN), -EISDIR);
        ck_assert_int_eq(sandbox_unit_read(&u, "missing", SANDBOX_FILE_FRAGMENT), -ENOENT);
        ck_assert_ok(sandbox_unit_read(&u, "missing", SANDBOX_FILE_DROP_IN));
        ck_assert_ok(sandbox_unit_read(&u, "fifo", SANDBOX_FILE_DROP_IN));
        ck_assert_uint_eq(u.n_lines, 0);
}

static const char* const lists[][3] = {
        { "ReadWritePaths=/a '/b c'\nReadWriteDirectories=%t/%p", "ReadWritePaths", "/a|/b c|/run/app" },
        { "ReadWritePaths=/a\nReadWritePaths=\nReadWritePaths=/b", "ReadWritePaths", "/b"              },
        { "ReadWritePaths=/a 'open",                    "ReadWritePaths", "/a"          },
        { "BindPaths=/a\nBindReadOnlyPaths=",           "BindPaths",      ""            },
        { "BindPaths=/a\\:b:/c:rbind /d",               "BindPaths",      "/a:b,/c,rbind|/d" },
        { "LoadCredential=id:/a:b",                     "LoadCredential", "id,/a:b"     },
        { "Environment=A=\\x41 \"B=c d\"",              "Environment",    "A=A|B=c d"   },
};

TEST_EACH(items, lists) {
        _cleanup_unit_ SandboxUnit u = make_unit(lists[_i][0]);
        _cleanup_(sandbox_items_done) SandboxItems items = {};
        _cleanup_strv_free_ char **joined = NULL;

        ck_assert_ok(sandbox_unit_items(&u, lists[_i][1], &items));
        FOREACH_ARRAY(i, items.items, items.n)
                ck_assert_ok(strv_consume(&joined, strv_join(i->fields, ",")));

        assert_strv(joined, lists[_i][2]);
}

TEST(line_in_effect) {
        _cleanup_unit_ SandboxUnit u = make_unit("User=a\nUser=b\nUser=\nPrivateTmp=no\nPrivateTmp=disconnected\nPrivateTmp=no # c\nPrivatePIDs=1");

        ck_assert_ptr_null(sandbox_unit_last(&u, "User"));
        u.lines[2]->dropped = true;
        ck_assert_uint_eq(line_number(sandbox_unit_last(&u, "User")), 3);

        ck_assert_uint_eq(line_number(sandbox_unit_switch(&u, "PrivateTmp")), 6);
        ck_assert_uint_eq(line_number(sandbox_unit_switch(&u, "PrivatePIDs")), 8);

        u.specifiers.version = 252;
        ck_assert_ptr_null(sandbox_unit_switch(&u, "PrivateTmp"));
        ck_assert_ptr_null(sandbox_unit_switch(&u, "PrivatePIDs"));
}

static const char* const displayed[][2] = {
        { "User=\033[2J",               "app.service:2  User=\\x1b[2J"               },
        { "SetCredential=id:secret",    "app.service:2  SetCredential=id:(hidden)"   },
        { "SetCredential=secret",       "app.service:2  SetCredential=(hidden)"      },
        { "setcredentail=id:secret",    "app.service:2  setcredentail=id:(hidden)"   },
        { "StandardInputText=a:secret", "app.service:2  StandardInputText=(hidden)"  },
        { "SetCredential id:secret",    "app.service:2"                              },
};

TEST_EACH(display, displayed) {
        _cleanup_unit_ SandboxUnit u = make_unit(displayed[_i][0]);

        ck_assert_str_eq(SANDBOX_FORMAT_LINE(u.lines[0]), displayed[_i][1]);
}

/* The files that exist below the unit path "etc", "usr", and those of them that apply to a-b@c.service. */
static const char* const drop_ins[][2] = {
        { "etc/a-b@c.service.d/2.conf|usr/a-b@.service.d/1.conf|usr/a-.service.d/3.conf|etc/service.d/0.conf",
          "etc/service.d/0.conf|usr/a-b@.service.d/1.conf|etc/a-b@c.service.d/2.conf|usr/a-.service.d/3.conf" },
        { "usr/a-b@c.service.d/1.conf|etc/a-b@c.service.d/1.conf",    "etc/a-b@c.service.d/1.conf" },
        { "usr/a-b@c.service.d/1.conf|etc/a-b@.service.d/1.conf",     "etc/a-b@.service.d/1.conf"  },
        { "etc/a-b@.service.d/1.conf|etc/a-b@c.service.d/1.conf",     "etc/a-b@c.service.d/1.conf" },
        { "etc/service.d/1.conf|usr/a-.service.d/1.conf",             "usr/a-.service.d/1.conf"    },
        { "etc/alias.service.d/1.conf",                               "etc/alias.service.d/1.conf" },
        { "etc/service.d/1.conf~|etc/service.d/.1.conf|etc/a.service.d/1.conf|etc/a-b@d.service.d/1.conf", "" },
};

TEST_EACH(drop_in_lookup, drop_ins) {
        _cleanup_strv_free_ char **paths = strv_split(drop_ins[_i][0], "|"), **found = NULL;

        ck_assert_ok(mkdir("etc", 0755));
        ck_assert_ok(mkdir("usr", 0755));

        STRV_FOREACH(path, paths) {
                _cleanup_free_ char *directory = strndup(*path, strrchr(*path, '/') - *path);

                ck_assert(mkdir(directory, 0755) >= 0 || errno == EEXIST);
                write_file(*path, "");
        }

        ck_assert_ok(sandbox_find_drop_ins(STRV_MAKE("etc", "missing", "usr"),
                                           STRV_MAKE("a-b@c.service", "alias.service"), &found));

        _cleanup_free_ char *here = realpath(".", /* resolved_path= */ NULL);

        STRV_FOREACH(path, found) {
                const char *relative = path_startswith(*path, here);

                ck_assert_ptr_nonnull(relative);
                memmove(*path, relative, strlen(relative) + 1);
        }

        assert_strv(found, drop_ins[_i][1]);
}

/* As a manager shows them in the User property. */
static const char* const dynamic_users[][2] = {
        { "demo-app.service",                          "demo-app" },
        { "web@site.service",                          "web"      },
        { "org.example.App.service",                   "_dua34b6d7b6efac406" },
        { "a-name-of-more-than-31-characters.service", "_du1d47ca2935666727" },
        { "7zip@a.service",                            "_du8ed913ec025086e6" },
};

TEST_EACH(dynamic_user_name, dynamic_users) {
        _cleanup_free_ char *name = NULL;

        ck_assert_ok(sandbox_dynamic_user_name(dynamic_users[_i][0], &name));
        ck_assert_str_eq(name, dynamic_users[_i][1]);
}

static const char* const identities[][3] = {
        { "",                              NULL,    NULL  },
        { "User=%p-1",                     "app-1", NULL  },
        { "DynamicUser=yes",               "app",   "app" },
        { "DynamicUser=yes\nUser=a",       "a",     "a"   },
        { "DynamicUser=yes\nGroup=g",      "app",   "g"   },
        { "DynamicUser=1\nDynamicUser=no", NULL,    NULL  },
};

TEST_EACH(identity, identities) {
        _cleanup_unit_ SandboxUnit u = make_unit(identities[_i][0]);
        _cleanup_(sandbox_identity_done) SandboxIdentity i = {};

        ck_assert_ok(sandbox_identity_from_unit(&u, &i));
        ck_assert_pstr_eq(i.user, identities[_i][1]);
        ck_assert_pstr_eq(i.group, identities[_i][2]);
}
