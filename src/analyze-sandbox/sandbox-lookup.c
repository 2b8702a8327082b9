/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <stdlib.h>
#include <sys/stat.h>

#include "alloc-util.h"
#include "dirent-util.h"
#include "fd-util.h"
#include "fs-util.h"
#include "path-util.h"
#include "sandbox-lookup.h"
#include "sort-util.h"
#include "string-util.h"
#include "strv.h"
#include "unit-name.h"

typedef struct DropIn {
        char *path;
        const char *name;
        size_t rank; /* Of two files of one name, the lower rank applies */
} DropIn;

typedef struct DropIns {
        DropIn *items;
        size_t n;
} DropIns;

static void drop_ins_done(DropIns *d) {
        FOREACH_ARRAY(i, d->items, d->n)
                free(i->path);
        free(d->items);
}

static int drop_in_compare(const DropIn *a, const DropIn *b) {
        return strcmp(a->name, b->name) ?: CMP(a->rank, b->rank);
}

static int scan(DropIns *found, const char *base, const char *name) {
        _cleanup_free_ char *path = strjoin(base, "/", name, ".d");
        if (!path)
                return -ENOMEM;

        _cleanup_closedir_ DIR *d = opendir(path);
        if (!d)
                return IN_SET(errno, ENOENT, ENOTDIR, EACCES, ENAMETOOLONG) ? 0 : -errno;

        /* As the manager names it. */
        _cleanup_free_ char *real = realpath(path, /* resolved_path= */ NULL);
        if (!real)
                return -errno;

        FOREACH_DIRENT(de, d, return -errno) {
                if (!endswith(de->d_name, ".conf"))
                        continue;

                if (!GREEDY_REALLOC(found->items, found->n + 1))
                        return -ENOMEM;

                char *file = strjoin(real, "/", de->d_name);
                if (!file)
                        return -ENOMEM;

                found->items[found->n] = (DropIn) {
                        .path = file,
                        .name = file + strlen(real) + 1,
                        .rank = found->n,
                };
                found->n++;
        }

        return 0;
}

/* a-b@c.service also has the drop-ins of a-b@.service, a-.service, a-@c.service and a-@.service. */
static int scan_name(DropIns *found, const char *base, const char *name) {
        _cleanup_free_ char *template = NULL, *prefix = NULL, *instance = NULL, *shorter = NULL;
        int r;

        r = scan(found, base, name);
        if (r < 0)
                return r;

        if (unit_name_is_valid(name, UNIT_NAME_INSTANCE)) {
                r = unit_name_template(name, &template);
                if (r < 0)
                        return r;

                r = unit_name_to_instance(name, &instance);
                if (r < 0)
                        return r;

                r = scan_name(found, base, template);
                if (r < 0)
                        return r;
        }

        r = unit_name_to_prefix(name, &prefix);
        if (r < 0)
                return r;

        prefix[strlen(prefix) - 1] = '\0';

        char *dash = strrchr(prefix, '-');
        if (!dash || dash == prefix)
                return 0;

        dash[1] = '\0';

        shorter = strjoin(prefix, instance ? "@" : "", strempty(instance), ".service");
        if (!shorter)
                return -ENOMEM;

        return scan_name(found, base, shorter);
}

int sandbox_find_drop_ins(char * const *unit_path, char * const *names, char ***ret) {
        _cleanup_(drop_ins_done) DropIns found = {};
        size_t n = 0;
        int r;

        assert(ret);

        STRV_FOREACH(name, names)
                STRV_FOREACH(base, unit_path) {
                        r = scan_name(&found, *base, *name);
                        if (r < 0)
                                return r;
                }

        STRV_FOREACH(base, unit_path) {
                r = scan(&found, *base, "service");
                if (r < 0)
                        return r;
        }

        typesafe_qsort(found.items, found.n, drop_in_compare);

        char **paths = new0(char*, found.n + 1);
        if (!paths)
                return -ENOMEM;

        FOREACH_ARRAY(i, found.items, found.n)
                if (n == 0 || !streq(i[-1].name, i->name))
                        paths[n++] = TAKE_PTR(i->path);

        *ret = paths;
        return 0;
}

int sandbox_find_fragment(char * const *unit_path, const char *name, bool follow, char **ret) {
        assert(name);
        assert(ret);

        STRV_FOREACH(directory, unit_path) {
                struct stat st;

                _cleanup_free_ char *path = path_join(*directory, name);
                if (!path)
                        return -ENOMEM;

                if (fstatat(AT_FDCWD, path, &st, follow ? 0 : AT_SYMLINK_NOFOLLOW) < 0)
                        continue;
                if (!follow && !S_ISREG(st.st_mode))
                        break;

                *ret = TAKE_PTR(path);
                return 1;
        }

        *ret = NULL;
        return 0;
}

int sandbox_links_may_add_drop_ins(char * const *unit_path, const char *fragment) {
        int r;

        assert(fragment);

        STRV_FOREACH(directory, unit_path) {
                _cleanup_closedir_ DIR *d = opendir(*directory);
                if (!d && errno != ENOENT)
                        return -errno;
                if (!d)
                        continue;

                FOREACH_DIRENT_ALL(de, d, return -errno) {
                        _cleanup_free_ char *target = NULL;

                        if (de->d_type != DT_LNK)
                                continue;
                        if (endswith(de->d_name, "service.d"))
                                return true;
                        if (!endswith(de->d_name, ".service"))
                                continue;

                        /* Of a chain of aliases, the last one names the fragment. */
                        r = readlinkat_malloc(dirfd(d), de->d_name, &target);
                        if (r < 0)
                                return r;
                        if (streq(last_path_component(target), last_path_component(fragment)))
                                return true;
                }
        }

        return false;
}
