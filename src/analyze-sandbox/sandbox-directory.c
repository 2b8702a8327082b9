/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <sys/stat.h>

#include "alloc-util.h"
#include "exit-status.h"
#include "log.h"
#include "path-util.h"
#include "sandbox-directory.h"
#include "sort-util.h"
#include "stat-util.h"
#include "string-util.h"
#include "strv.h"
#include "uid-classification.h"
#include "user-util.h"

#define VERSION_WITH_ID_MAPPING 257U

const SandboxDirectoryType sandbox_directory_types[SANDBOX_N_DIRECTORY_TYPES] = {
        { "RuntimeDirectory", "RuntimeDirectoryMode", "RUNTIME_DIRECTORY", "%t", EXIT_RUNTIME_DIRECTORY },
        { "StateDirectory",   "StateDirectoryMode",   "STATE_DIRECTORY",   "%S", EXIT_STATE_DIRECTORY   },
        { "CacheDirectory",   "CacheDirectoryMode",   "CACHE_DIRECTORY",   "%C", EXIT_CACHE_DIRECTORY   },
        { "LogsDirectory",    "LogsDirectoryMode",    "LOGS_DIRECTORY",    "%L", EXIT_LOGS_DIRECTORY    },
};

bool sandbox_is_placeholder(const struct stat *st) {
        return st->st_mode == (S_IFDIR|SANDBOX_PLACEHOLDER_MODE) && st->st_uid == 0;
}

void sandbox_directories_done(SandboxDirectories *d) {
        assert(d);

        FOREACH_ARRAY(i, d->items, d->n) {
                free(i->path);
                free(i->private_path);
                free(i->link);
        }

        free(d->items);
        *d = (SandboxDirectories) {};
}

/* The IDs that the twin will get, looked up only once a directory exists. Invalid for a dynamic user that is
 * not allocated at present. */
typedef struct Owner {
        SandboxManager *manager;
        const SandboxService *service;
        const SandboxIdentity *identity;
        bool resolved;
        uid_t uid;
        gid_t gid;
} Owner;

static bool look_up_dynamic(Owner *o, const char *name, uint32_t *ret) {
        _cleanup_(sd_bus_message_unrefp) sd_bus_message *reply = NULL;

        return o->identity->dynamic &&
                sandbox_manager_call(o->manager, "LookupDynamicUserByName", /* error= */ NULL, &reply, "s",
                                     name) >= 0 &&
                sd_bus_message_read(reply, "u", ret) > 0;
}

static void resolve_owner(Owner *o) {
        const SandboxIdentity *i = o->identity;

        if (o->resolved)
                return;

        o->resolved = true;
        o->uid = i->user ? UID_INVALID : 0;
        o->gid = i->user ? GID_INVALID : 0;

        if (i->user && look_up_dynamic(o, i->user, &o->uid))
                o->gid = o->uid;
        else if (i->user)
                (void) sandbox_resolve_user(i->user, &o->uid, &o->gid);

        if (i->group && !(i->dynamic && streq_ptr(i->group, i->user)) &&
            sandbox_resolve_group(i->group, &o->gid) < 0 && !look_up_dynamic(o, i->group, &o->gid))
                o->gid = GID_INVALID;
}

static bool keeps_owner(Owner *o, const struct stat *st, bool is_private) {
        const SandboxService *s = o->service;

        if (o->manager->scope != RUNTIME_SCOPE_SYSTEM)
                return true;

        resolve_owner(o);

        if (st->st_uid == o->uid && st->st_gid == o->gid)
                return true;

        /* If it is nobody's though the service is someone else, the manager maps IDs there and changes none. */
        if (o->manager->version >= VERSION_WITH_ID_MAPPING && st->st_uid == UID_NOBODY && st->st_gid == GID_NOBODY)
                return o->uid != 0 && o->gid != 0 &&
                        (is_private || (uid_is_valid(s->uid) && s->uid != UID_NOBODY));

        /* A new dynamic user takes the ID that owns its directory, if that is free. A new dynamic group of
         * another name gets the ID that it had before. */
        bool same_group = uid_is_valid(o->gid) ? st->st_gid == o->gid :
                st->st_gid == st->st_uid ||
                (uid_is_dynamic(st->st_gid) && sandbox_identity_equal(o->identity, &s->identity));

        return o->identity->dynamic && !uid_is_valid(o->uid) && uid_is_dynamic(st->st_uid) && same_group &&
                sandbox_manager_call(o->manager, "LookupDynamicUserByUID", /* error= */ NULL,
                                     /* ret_reply= */ NULL,
                                     "u", st->st_uid) < 0;
}

static void look_at_directory(SandboxDirectory *d, Owner *owner) {
        struct stat st, private_st;

        bool public_exists = stat(d->path, &st) >= 0;

        d->is_private = stat(d->private_path, &private_st) >= 0 &&
                (!public_exists || stat_inode_same(&st, &private_st));
        if (d->is_private)
                st = private_st;
        else if (!public_exists)
                return;

        d->is_placeholder = sandbox_is_placeholder(&st);
        d->exists = S_ISDIR(st.st_mode) && !d->is_placeholder;
        d->is_owned = d->exists && keeps_owner(owner, &st, d->is_private);
        d->mode = st.st_mode & 07777;
}

/* The manager ignores other names. */
static bool name_is_valid(char *name) {
        return !isempty(name) && !path_is_absolute(name) && path_is_normalized(path_simplify(name)) &&
                !path_startswith(name, "private");
}

static int add_directory(
                SandboxDirectories *list,
                const SandboxDirectoryType *type,
                const char *base,
                const SandboxItem *item,
                Owner *owner) {

        char *name = item->fields[0], *link = item->fields[1];

        if (item->unresolved)
                return log_error_errno(SYNTHETIC_ERRNO(EOPNOTSUPP),
                                       "%s: Cannot expand a specifier here, and so cannot protect the directory.",
                                       SANDBOX_FORMAT_LINE(item->line));

        if (!name_is_valid(name) || (!isempty(link) && !name_is_valid(link)))
                return 0;

        if (!GREEDY_REALLOC(list->items, list->n + 1))
                return log_oom();

        SandboxDirectory *d = list->items + list->n++;
        *d = (SandboxDirectory) {
                .type = type,
                .line = item->line,
                .path = path_join(base, name),
                .private_path = path_join(base, "private", name),
                .read_only = link && streq_ptr(item->fields[2], "ro"),
        };
        if (!d->path || !d->private_path || strdup_to(&d->link, isempty(link) ? NULL : link) < 0)
                return log_oom();

        d->name = d->path + strlen(d->path) - strlen(name);
        look_at_directory(d, owner);
        return 0;
}

static int directory_compare(const SandboxDirectory *a, const SandboxDirectory *b) {
        const char *p = a->name, *q = b->name;

        while (*p && *p == *q)
                p++, q++;

        /* By component, so a slash sorts before any other character. */
        return CMP(*p == '/' ? 1 : (unsigned char) *p, *q == '/' ? 1 : (unsigned char) *q);
}

int sandbox_survey_directories(
                SandboxDirectories *d,
                SandboxManager *m,
                const SandboxService *s,
                const SandboxIdentity *identity) {

        Owner owner = { .manager = m, .service = s, .identity = identity };
        int r;

        assert(d);

        FOREACH_ELEMENT(type, sandbox_directory_types) {
                _cleanup_(sandbox_items_done) SandboxItems items = {};
                _cleanup_free_ char *base = NULL;
                size_t first = d->n;

                r = sandbox_unit_items(&s->unit, type->key, &items);
                if (r >= 0 && items.n > 0)
                        r = sandbox_specifiers_resolve(&s->unit.specifiers, type->base, &base);
                if (r < 0)
                        return log_error_errno(r, "Failed to find the directories of %s=: %m", type->key);

                FOREACH_ARRAY(i, items.items, items.n) {
                        r = add_directory(d, type, base, i, &owner);
                        if (r < 0)
                                return r;
                }

                /* The order shows in $RUNTIME_DIRECTORY and its like. */
                if (m->version >= SANDBOX_VERSION_SORTING_DIRECTORIES && d->n > first)
                        typesafe_qsort(d->items + first, d->n - first, directory_compare);
        }

        return 0;
}
