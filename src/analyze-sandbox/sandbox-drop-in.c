/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "alloc-util.h"
#include "dirent-util.h"
#include "fd-util.h"
#include "path-util.h"
#include "sandbox-drop-in.h"
#include "sort-util.h"
#include "string-util.h"
#include "strv.h"
#include "unit-name.h"

typedef struct DropIn {
        char *path;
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
        return strcmp(last_path_component(a->path), last_path_component(b->path)) ?: CMP(a->rank, b->rank);
}

static int scan(DropIns *found, const char *base, const char *name) {
        _cleanup_free_ char *path = strjoin(base, "/", name, ".d");
        if (!path)
                return -ENOMEM;

        _cleanup_closedir_ DIR *d = opendir(path);
        if (!d)
                return IN_SET(errno, ENOENT, ENOTDIR, EACCES, ENAMETOOLONG) ? 0 : -errno;

        FOREACH_DIRENT(de, d, return -errno) {
                if (!endswith(de->d_name, ".conf") || de->d_type == DT_DIR)
                        continue;

                if (!GREEDY_REALLOC(found->items, found->n + 1))
                        return -ENOMEM;

                found->items[found->n] = (DropIn) { .path = path_join(path, de->d_name), .rank = found->n };
                if (!found->items[found->n++].path)
                        return -ENOMEM;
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
                if (r >= 0)
                        r = unit_name_to_instance(name, &instance);
                if (r >= 0)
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
                if (n == 0 || !streq(last_path_component(paths[n - 1]), last_path_component(i->path)))
                        paths[n++] = TAKE_PTR(i->path);

        *ret = paths;
        return 0;
}
