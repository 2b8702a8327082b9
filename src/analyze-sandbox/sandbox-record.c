/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <sys/file.h>
#include <sys/mount.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "alloc-util.h"
#include "bus-error.h"
#include "dirent-util.h"
#include "errno-util.h"
#include "fd-util.h"
#include "io-util.h"
#include "log.h"
#include "path-util.h"
#include "sandbox-claim.h"
#include "sandbox-delivery.h"
#include "sandbox-record.h"
#include "string-util.h"
#include "strv.h"

/* MOVE_MOUNT_F_EMPTY_PATH, which older C libraries lack. */
#define MOVE_FROM_DESCRIPTOR 4U

/* The directory of all records. Its lock orders the making and removing of records and claims. */
typedef struct Records {
        char *path;
        int fd;
} Records;

static void records_unlock(Records *records) {
        if (records->fd >= 0)
                (void) rmdir(records->path);

        records->fd = safe_close(records->fd);
        records->path = mfree(records->path);
}

static int records_lock(const SandboxManager *m, Records *records) {
        records->path = path_join(m->runtime_directory, SANDBOX_RECORDS);
        if (!records->path)
                return -ENOMEM;

        for (;;) {
                struct stat st;

                if (mkdir(records->path, 0700) < 0 && errno != EEXIST)
                        return -errno;

                _cleanup_close_ int fd = open(records->path, O_RDONLY|O_DIRECTORY|O_NOFOLLOW|O_CLOEXEC);
                if (fd < 0 && errno == ENOENT)
                        continue;
                if (fd < 0 || flock(fd, LOCK_EX) < 0 || fstat(fd, &st) < 0)
                        return -errno;

                /* Whoever held the lock may have been the last user, and removed the directory. */
                if (st.st_nlink > 0) {
                        records->fd = TAKE_FD(fd);
                        return 0;
                }
        }
}

static int end_twin(SandboxManager *m, const char *twin) {
        _cleanup_(sd_bus_error_free) sd_bus_error error = SD_BUS_ERROR_NULL;
        int r;

        /* Asking to stop a unit that is not loaded would load it, from the drop-in. */
        r = sandbox_manager_call(m, "GetUnit", &error, /* ret_reply= */ NULL, "s", twin);
        if (r >= 0)
                r = sandbox_manager_run_job(m, "StopUnit", twin, &error);
        if (r >= 0 || r == -ECANCELED)
                r = sandbox_manager_call(m, "ResetFailedUnit", &error, /* ret_reply= */ NULL, "s", twin);
        if (r < 0 && r != -ENOENT)
                return log_warning_errno(r, "Failed to stop %s, leaving it to the next run: %s", twin,
                                         bus_error_message(&error, r));

        return 0;
}

/* Never recursive: what is mounted here is the service's. */
static int remove_record(const Records *records, const char *twin) {
        _cleanup_free_ char *path = path_join(records->path, twin);
        _cleanup_closedir_ DIR *d = path ? opendir(path) : NULL;
        if (!d)
                return path ? -errno : -ENOMEM;

        FOREACH_DIRENT(de, d, break) {
                if (unlinkat(dirfd(d), de->d_name, 0) >= 0 || errno != EISDIR)
                        continue;

                _cleanup_free_ char *mount_point = path_join(path, de->d_name);
                if (mount_point)
                        (void) umount2(mount_point, MNT_DETACH|UMOUNT_NOFOLLOW);

                (void) unlinkat(dirfd(d), de->d_name, AT_REMOVEDIR);
        }

        return RET_NERRNO(rmdir(path));
}

static int remove_traces(SandboxManager *m, const char *twin) {
        _cleanup_(records_unlock) Records records = { .fd = -EBADF };
        int r;

        r = records_lock(m, &records);
        if (r < 0)
                return log_warning_errno(r, "Failed to clean up after %s, leaving it to the next run: %m",
                                         twin);

        sandbox_claims_release(m, records.fd, twin);
        return remove_record(&records, twin);
}

int sandbox_record_clean_up_abandoned(SandboxManager *m, const char *twin) {
        int r;

        /* Without its drop-in, a reload would strip a running twin of its settings. */
        r = end_twin(m, twin);
        if (r < 0)
                return r;

        sandbox_withdraw_drop_in(m, twin);

        /* The request to start it may have outlived the process that sent it. By now it cannot succeed. */
        r = end_twin(m, twin);
        if (r < 0)
                return r;

        return remove_traces(m, twin);
}

static int lock_record(const Records *records, const char *twin) {
        _cleanup_close_ int fd = openat(records->fd, twin, O_RDONLY|O_DIRECTORY|O_NOFOLLOW|O_CLOEXEC);

        return fd < 0 || flock(fd, LOCK_EX|LOCK_NB) < 0 ? -errno : TAKE_FD(fd);
}

/* Returns the locked directory of a record whose process is gone, or -ENOENT. */
static int find_abandoned(const Records *records, char ret_twin[static SANDBOX_TWIN_NAME_MAX]) {
        _cleanup_closedir_ DIR *d = opendir(records->path);
        if (!d)
                return -errno;

        FOREACH_DIRENT(de, d, return -errno) {
                if (!startswith(de->d_name, SANDBOX_TWIN_PREFIX) ||
                    strlen(de->d_name) != SANDBOX_TWIN_NAME_MAX - 1)
                        continue;

                int fd = lock_record(records, de->d_name);
                if (fd >= 0) {
                        memcpy(ret_twin, de->d_name, SANDBOX_TWIN_NAME_MAX);
                        return fd;
                }
        }

        return -ENOENT;
}

static int create_record(SandboxRecord *record) {
        /* A record that cannot be cleaned up stays, so do not go on finding it. */
        for (bool sweep = true;;) {
                _cleanup_(records_unlock) Records records = { .fd = -EBADF };
                char twin[SANDBOX_TWIN_NAME_MAX];

                int r = records_lock(record->manager, &records);
                if (r < 0)
                        return r;

                _cleanup_close_ int abandoned = sweep ? find_abandoned(&records, twin) : -ENOENT;
                if (abandoned < 0) {
                        if (mkdirat(records.fd, record->twin, 0700) < 0)
                                return -errno;

                        record->fd = lock_record(&records, record->twin);
                        return record->fd;
                }

                records_unlock(&records);
                sweep = sandbox_record_clean_up_abandoned(record->manager, twin) >= 0;
        }
}

int sandbox_record_open(SandboxRecord *record, SandboxManager *m, const char *twin) {
        int r;

        assert(record);
        assert(m);

        *record = (SandboxRecord) { .manager = m, .fd = -EBADF };
        memcpy(record->twin, twin, sizeof(record->twin));

        /* Before anything is written. */
        assert(isempty(m->watched_twin));
        memcpy(ASSERT_PTR(m->watched_twin), twin, SANDBOX_TWIN_NAME_MAX);

        r = create_record(record);
        if (r < 0)
                return log_error_errno(r, "Failed to create a directory in %s/" SANDBOX_RECORDS "/: %m",
                                       m->runtime_directory);

        return 0;
}

int sandbox_record_claim(SandboxRecord *record, const char *service, const SandboxClaim *claims, size_t n_claims) {
        _cleanup_(records_unlock) Records records = { .fd = -EBADF };
        int r;

        assert(record);

        if (n_claims == 0)
                return 0;

        r = records_lock(record->manager, &records);
        if (r < 0)
                return log_error_errno(r, "Failed to lock %s: %m", strna(records.path));

        return sandbox_claims_take(record->manager, records.fd, record->twin, service, claims, n_claims);
}

int sandbox_record_add_file(SandboxRecord *record, const char *name, const char *content) {
        assert(record);

        /* The directory keeps it private, and the service can read it if we mount it in. */
        _cleanup_close_ int fd = openat(record->fd, name, O_WRONLY|O_CREAT|O_EXCL|O_CLOEXEC, 0644);
        if (fd < 0 || fchmod(fd, 0644) < 0)
                return -errno;

        return loop_write(fd, content, strlen(content));
}

int sandbox_record_add_mount(SandboxRecord *record, const char *name, int mount_fd) {
        assert(record);

        if (mkdirat(record->fd, name, 0700) < 0)
                return -errno;

        return RET_NERRNO(syscall(__NR_move_mount, mount_fd, "", record->fd, name, MOVE_FROM_DESCRIPTOR));
}

void sandbox_record_close(SandboxRecord *record) {
        assert(record);

        if (!record->manager)
                return;

        if (record->twin_has_ended || end_twin(record->manager, record->twin) >= 0) {
                sandbox_withdraw_drop_in(record->manager, record->twin);
                (void) remove_traces(record->manager, record->twin);
        }

        record->manager->watched_twin[0] = '\0';

        safe_close(record->fd);
        *record = (SandboxRecord) {};
}
