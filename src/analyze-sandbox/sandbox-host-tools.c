/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <elf.h>
#include <link.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

#include "alloc-util.h"
#include "fd-util.h"
#include "log.h"
#include "path-util.h"
#include "sandbox-host-tools.h"
#include "string-util.h"
#include "strv.h"

void sandbox_host_tools_done(SandboxHostTools *t) {
        assert(t);

        t->loader = mfree(t->loader);
        t->library_path = mfree(t->library_path);
        t->directories = strv_free(t->directories);
}

/* Symlinks are followed out here, as an absolute one would lead into the service's tree. */
static char* path_inside(const char *path) {
        _cleanup_free_ char *real = realpath(path, /* resolved_path= */ NULL);

        return real ? path_join(SANDBOX_HOST_TOOLS_ROOT, real) : NULL;
}

/* The host's programs use the loader and the C library that we use ourselves. */
static int note_shared_object(struct dl_phdr_info *info, size_t size, void *userdata) {
        SandboxHostTools *t = ASSERT_PTR(userdata);

        if (!t->loader && info->dlpi_addr == getauxval(AT_BASE))
                t->loader = path_inside(info->dlpi_name);

        if (!t->library_path && startswith(last_path_component(info->dlpi_name), "libc.")) {
                _cleanup_free_ char *path = path_inside(info->dlpi_name), *directory = NULL;

                if (path && path_extract_directory(path, &directory) >= 0)
                        t->library_path = strjoin(directory, ":", directory,
                                                  "/systemd:" SANDBOX_HOST_TOOLS_ROOT "/usr",
                                                  directory + STRLEN(SANDBOX_HOST_TOOLS_ROOT));
        }

        return 0;
}

int sandbox_survey_host_tools(SandboxHostTools *t, const SandboxUnit *u) {
        assert(t);

        if (u->specifiers.scope != RUNTIME_SCOPE_SYSTEM)
                return log_error_errno(SYNTHETIC_ERRNO(EOPNOTSUPP),
                                       "--host-tools needs root: it takes a mount point in /run/, which a user manager cannot make.");

        (void) dl_iterate_phdr(note_shared_object, t);
        if (!t->loader || !t->library_path)
                return log_error_errno(SYNTHETIC_ERRNO(ENOENT),
                                       "Failed to find the host's dynamic loader and C library.");

        FOREACH_STRING(path, "/usr", "/bin", "/sbin", "/lib", "/lib64") {
                struct stat st;

                if (lstat(path, &st) >= 0 && S_ISDIR(st.st_mode) && strv_extend(&t->directories, path) < 0)
                        return log_oom();
        }

        return 0;
}

int sandbox_host_tools_find(const char *name, char **ret) {
        /* Only bash can be taught to find the others. */
        if (STR_IN_SET(name, "sh", "/bin/sh") && sandbox_host_tools_find("bash", ret) > 0)
                return 1;

        FOREACH_STRING(directory, "/usr/local/bin", "/usr/bin", "/usr/sbin", "/bin", "/sbin") {
                char magic[SELFMAG];

                if (strchr(name, '/') && !path_startswith(name, directory))
                        continue;

                _cleanup_free_ char *path = path_join(directory, last_path_component(name));
                if (!path)
                        return -ENOMEM;

                _cleanup_close_ int fd = open(path, O_RDONLY|O_CLOEXEC|O_NONBLOCK|O_NOCTTY);
                if (fd < 0 || read(fd, magic, SELFMAG) != SELFMAG || memcmp(magic, ELFMAG, SELFMAG) != 0)
                        continue;

                *ret = path_inside(path);
                return *ret ? 1 : -ENOMEM;
        }

        return 0;
}

int sandbox_host_tools_command(const SandboxHostTools *t, const char *path, char ***ret) {
        *ret = strv_new(t->loader, t->loader, "--library-path", t->library_path, path);
        return *ret ? 0 : -ENOMEM;
}
