/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "alloc-util.h"
#include "bus-error.h"
#include "errno-util.h"
#include "fd-util.h"
#include "fs-util.h"
#include "log.h"
#include "path-util.h"
#include "rm-rf.h"
#include "sandbox-claim.h"
#include "sandbox-text.h"
#include "siphash24.h"
#include "stdio-util.h"
#include "string-util.h"
#include "strv.h"

/* A claim is a symlink beside the records that reads "KIND SERVICE WHAT". Each twin that holds it has a hard
 * link to it in its record, so the link count tells who is last, however the others have ended. */

#define SHARED_NAME_MAX sizeof("claim-0123456789abcdef")
#define HELD_NAME_MAX (SANDBOX_TWIN_NAME_MAX + STRLEN("/claim-") + DECIMAL_STR_MAX(unsigned))

typedef struct Claimer {
        SandboxManager *manager;
        int records_fd;
        const char *twin, *service;
        unsigned n_held;
} Claimer;

static void shared_name(SandboxClaimKind kind, const char *what, char ret[static SHARED_NAME_MAX]) {
        const uint8_t key[16] = { kind };

        (void) snprintf(ret, SHARED_NAME_MAX, "claim-%016" PRIx64, siphash24(what, strlen(what), key));
}

/* Joins the claim if another twin holds it, or else makes it if we are to. Returns > 0 if another holds it. */
static int hold(Claimer *c, SandboxClaimKind kind, const char *what, bool make) {
        char shared[SHARED_NAME_MAX], held[HELD_NAME_MAX];
        _cleanup_free_ char *text = NULL;

        shared_name(kind, what, shared);
        xsprintf(held, "%s/claim-%u", c->twin, c->n_held);

        if (linkat(c->records_fd, shared, c->records_fd, held, /* flags= */ 0) >= 0) {
                c->n_held++;
                return 1;
        }
        if (errno != ENOENT || !make)
                return errno == ENOENT ? 0 : -errno;

        if (asprintf(&text, "%i %s %s", (int) kind, c->service, what) < 0)
                return -ENOMEM;

        /* Ours first, so that there is never a shared name that no record leads to. */
        if (symlinkat(text, c->records_fd, held) < 0)
                return -errno;

        c->n_held++;
        return RET_NERRNO(linkat(c->records_fd, held, c->records_fd, shared, /* flags= */ 0));
}

/* The manager would create these too, but never remove them. If we cannot, it reports why it cannot either. */
static int take_mount_point(Claimer *c, const SandboxClaim *claim) {
        _cleanup_strv_free_ char **components = strv_split(claim->what, "/");
        _cleanup_free_ char *path = strdup(claim->root);
        if (!components || !path)
                return -ENOMEM;

        _cleanup_close_ int fd = open(path, O_PATH|O_DIRECTORY|O_CLOEXEC);

        STRV_FOREACH(component, components) {
                struct stat st;

                if (fd < 0)
                        break;

                if (!strextend(&path, endswith(path, "/") ? "" : "/", *component))
                        return -ENOMEM;

                bool missing = fstatat(fd, *component, &st, AT_SYMLINK_NOFOLLOW) < 0;

                int r = hold(c, claim->kind, path, missing);
                if (r < 0)
                        return r;

                if (missing) {
                        mode_t saved = umask(0);
                        (void) mkdirat(fd, *component, SANDBOX_PLACEHOLDER_MODE);
                        umask(saved);
                }

                /* The service may own this tree, so do not follow it out of there. */
                int next = openat(fd, *component, O_PATH|O_DIRECTORY|O_NOFOLLOW|O_CLOEXEC);
                close_and_replace(fd, next);
        }

        return 0;
}

static int take_socket(Claimer *c, const char *unit) {
        _cleanup_(sd_bus_error_free) sd_bus_error error = SD_BUS_ERROR_NULL;
        int r;

        int listening = sandbox_manager_unit_is_busy(c->manager, unit);

        r = listening < 0 ? listening : hold(c, SANDBOX_CLAIM_SOCKET, unit, !listening);
        if (r >= 0 && !listening)
                r = sandbox_manager_run_job(c->manager, "StartUnit", unit, &error);
        if (r == -ECANCELED)
                return log_error_errno(r, "Failed to start %s. See systemctl status %s.", unit, unit);
        if (r < 0)
                return log_error_errno(r, "Failed to start %s: %s", unit, bus_error_message(&error, r));

        return 0;
}

static int take(Claimer *c, const SandboxClaim *claim) {
        int r;

        switch (claim->kind) {

        case SANDBOX_CLAIM_SOCKET:
                return take_socket(c, claim->what);

        case SANDBOX_CLAIM_MOUNT_POINT:
        case SANDBOX_CLAIM_SERVICE_PATH:
                r = take_mount_point(c, claim);
                break;

        case SANDBOX_CLAIM_STAND_IN:
                r = hold(c, claim->kind, claim->what, /* make= */ true);
                if (r > 0)
                        return log_error_errno(SYNTHETIC_ERRNO(EBUSY),
                                               "Another sandbox-shell stands in for %s already. End it first.",
                                               claim->what);
                break;

        default:
                r = hold(c, claim->kind, claim->what,
                         faccessat(AT_FDCWD, claim->what, F_OK, AT_SYMLINK_NOFOLLOW) < 0);
        }
        if (r < 0)
                return log_error_errno(r, "Failed to note down the use of %s: %m", SANDBOX_SAFE(claim->what));

        return 0;
}

int sandbox_claims_take(
                SandboxManager *m,
                int records_fd,
                const char *twin,
                const char *service,
                const SandboxClaim *claims,
                size_t n_claims) {

        Claimer c = { .manager = m, .records_fd = records_fd, .twin = twin, .service = service };

        FOREACH_ARRAY(claim, claims, n_claims) {
                int r = take(&c, claim);
                if (r < 0)
                        return r;
        }

        return 0;
}

static void remove_placeholder(const char *path, bool in_use) {
        struct stat st;

        _cleanup_close_ int fd = open(path, O_RDONLY|O_DIRECTORY|O_NOFOLLOW|O_CLOEXEC);
        if (fd < 0 || fstat(fd, &st) < 0 || !sandbox_is_placeholder(&st))
                return;

        if (in_use || rmdir(path) < 0)
                (void) fchmod(fd, 0755);
}

/* The service may own the tree, and have put a symlink in the way. */
static bool is_reached_directly(const char *path) {
        _cleanup_free_ char *parent = NULL, *real = NULL;

        if (path_extract_directory(path, &parent) < 0)
                return false;

        real = realpath(parent, /* resolved_path= */ NULL);
        return real && path_equal(real, parent);
}

static void remove_if_empty(const char *path) {
        struct stat st;

        if (!is_reached_directly(path) || lstat(path, &st) < 0)
                return;

        if (S_ISDIR(st.st_mode))
                (void) rmdir(path);
        else if (S_ISLNK(st.st_mode) ? access(path, F_OK) < 0 : S_ISREG(st.st_mode) && st.st_size == 0)
                (void) unlink(path);
}

static void undo(SandboxManager *m, SandboxClaimKind kind, const char *service, const char *what) {
        switch (kind) {

        case SANDBOX_CLAIM_MOUNT_POINT:
                remove_placeholder(what, /* in_use= */ false);
                break;

        case SANDBOX_CLAIM_SERVICE_PATH:
                /* A service that is starting may have found the directory, and not yet have adopted it. */
                remove_placeholder(what, sandbox_manager_unit_is_busy(m, service) != 0);
                break;

        case SANDBOX_CLAIM_NEW_TARGET:
        case SANDBOX_CLAIM_NEW_DIRECTORY:
                if (kind == SANDBOX_CLAIM_NEW_TARGET || sandbox_manager_unit_is_busy(m, service) == 0)
                        remove_if_empty(what);
                break;

        case SANDBOX_CLAIM_PID_FILE:
                if (sandbox_manager_unit_is_busy(m, service) == 0 && is_reached_directly(what))
                        (void) unlink(what);
                break;

        case SANDBOX_CLAIM_SCRATCH:
                (void) rm_rf(what, REMOVE_ROOT|REMOVE_PHYSICAL);
                break;

        case SANDBOX_CLAIM_DIRECTORY:
                if (sandbox_manager_unit_is_busy(m, service) == 0)
                        (void) rm_rf(what, REMOVE_ROOT|REMOVE_PHYSICAL);
                break;

        case SANDBOX_CLAIM_SOCKET:
                if (sandbox_manager_unit_is_busy(m, service) == 0)
                        (void) sandbox_manager_run_job(m, "StopUnit", what, /* error= */ NULL);
                break;

        default:
                break;
        }
}

static void release(SandboxManager *m, int records_fd, const char *held) {
        _cleanup_free_ char *text = NULL;
        char shared[SHARED_NAME_MAX];
        struct stat st;

        if (fstatat(records_fd, held, &st, AT_SYMLINK_NOFOLLOW) < 0 ||
            readlinkat_malloc(records_fd, held, &text) < 0)
                return;

        char *service = strchr(text, ' '), *what = service ? strchr(service + 1, ' ') : NULL;

        if (what && st.st_nlink <= 2) {
                SandboxClaimKind kind = text[0] - '0';

                *what++ = '\0';
                undo(m, kind, service + 1, what);

                shared_name(kind, what, shared);
                (void) unlinkat(records_fd, shared, 0);
        }

        (void) unlinkat(records_fd, held, 0);
}

void sandbox_claims_release(SandboxManager *m, int records_fd, const char *twin) {
        char held[HELD_NAME_MAX];
        unsigned n = 0;
        struct stat st;

        do
                xsprintf(held, "%s/claim-%u", twin, n++);
        while (fstatat(records_fd, held, &st, AT_SYMLINK_NOFOLLOW) >= 0);

        /* Last first, so that directories go before their parents. */
        for (n--; n > 0; n--) {
                xsprintf(held, "%s/claim-%u", twin, n - 1);
                release(m, records_fd, held);
        }
}
