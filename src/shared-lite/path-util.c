/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "errno-util.h"
#include "path-util.h"
#include "string-util.h"
#include "strv.h"

#define DEFAULT_PATH "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

bool dot_or_dot_dot(const char *path) {
        return STRPTR_IN_SET(path, ".", "..");
}

bool hidden_or_backup_file(const char *filename) {
        return filename[0] == '.' || endswith(filename, "~") ||
               STR_IN_SET(filename, "aquota.group", "aquota.user", "lost+found") ||
               STRPTR_IN_SET(strrchr(filename, '.'),
                             ".bak", ".dpkg-backup", ".dpkg-bak", ".dpkg-dist", ".dpkg-new", ".dpkg-old",
                             ".dpkg-remove", ".dpkg-tmp", ".ignore", ".new", ".old", ".rpmnew", ".rpmorig",
                             ".rpmsave", ".swp", ".ucf-dist", ".ucf-new", ".ucf-old");
}

/* Moves to the start of a component, and returns its length, which is 0 at the end. */
static size_t find_component(const char **p) {
        for (;; (*p)++) {
                *p += strspn(*p, "/");

                size_t n = strcspn(*p, "/");
                if (n != 1 || **p != '.')
                        return n;
        }
}

static bool component_is_dot_dot(const char *p, size_t n) {
        return n == 2 && strneq(p, "..", 2);
}

static bool path_fits(const char *p) {
        if (isempty(p) || strlen(p) >= PATH_MAX)
                return false;

        for (size_t n; (n = find_component(&p)) > 0; p += n)
                if (n > NAME_MAX)
                        return false;

        return true;
}

bool path_is_normalized(const char *p) {
        if (!path_fits(p))
                return false;

        for (p += *p == '/'; *p; p += *p == '/') {
                size_t n = strcspn(p, "/");

                /* Empty, "." or ".." */
                if (n <= 2 && strspn(p, ".") == n)
                        return false;

                p += n;
        }

        return true;
}

char* path_join_array(const char * const *parts, size_t n) {
        _cleanup_free_ char *path = strdup("");

        if (!path)
                return NULL;

        FOREACH_ARRAY(part, parts, n) {
                if (isempty(*part))
                        continue;

                bool has_slash = isempty(path) || endswith(path, "/") || path_is_absolute(*part);
                if (!strextend(&path, has_slash ? "" : "/", *part))
                        return NULL;
        }

        return TAKE_PTR(path);
}

char* path_startswith(const char *path, const char *prefix) {
        assert(path);
        assert(prefix);

        if (path_is_absolute(path) != path_is_absolute(prefix))
                return NULL;

        for (;;) {
                size_t have = find_component(&path), want = find_component(&prefix);

                if (want == 0)
                        return (char*) path;
                if (have != want || !strneq(path, prefix, want))
                        return NULL;

                path += have;
                prefix += want;
        }
}

bool path_equal(const char *a, const char *b) {
        return a && b ? streq_ptr(path_startswith(a, b), "") : a == b;
}

char* path_simplify(char *path) {
        if (isempty(path))
                return path;

        char *start = path + path_is_absolute(path), *out = start;
        const char *in = path;

        for (size_t n; (n = find_component(&in)) > 0; in += n) {
                if (out == start && start > path && component_is_dot_dot(in, n))
                        continue;

                if (out > start)
                        *out++ = '/';
                out = (char*) memmove(out, in, n) + n;
        }

        if (out == path)
                *out++ = '.';
        *out = '\0';

        return path;
}

int path_make_absolute_cwd(const char *p, char **ret) {
        _cleanup_free_ char *cwd = NULL;

        assert(p);
        assert(ret);

        if (!path_is_absolute(p)) {
                cwd = get_current_dir_name();
                if (!cwd)
                        return errno_or_else(ENOENT);
        }

        char *path = path_join(cwd, p);
        if (!path)
                return -ENOMEM;

        *ret = path;
        return 0;
}

/* Returns the length of the name. */
static int find_filename(const char *path, const char **ret) {
        const char *last = NULL;
        size_t length = 0;

        if (!path_fits(path))
                return -EINVAL;

        for (size_t n; (n = find_component(&path)) > 0; path += n) {
                last = path;
                length = n;
        }

        if (!last)
                return -EADDRNOTAVAIL;
        if (component_is_dot_dot(last, length))
                return -EINVAL;

        *ret = last;
        return (int) length;
}

int path_extract_directory(const char *path, char **ret) {
        const char *name;

        assert(ret);

        int n = find_filename(path, &name);
        if (n < 0)
                return n;
        if (!path_is_absolute(path) && name == path_startswith(path, "."))
                return -EDESTADDRREQ;

        char *copy = strndup(path, name - path);
        if (!copy)
                return -ENOMEM;

        *ret = path_simplify(copy);
        return 0;
}

const char* last_path_component(const char *path) {
        if (isempty(path))
                return path;

        const char *last = path + strlen(path) - 1;

        for (const char *p = path; *p; p++)
                if (*p != '/' && (p == path || p[-1] == '/'))
                        last = p;

        return last;
}

static int check_executable(const char *path, char **ret) {
        struct stat st;
        int r;

        if (stat(path, &st) < 0)
                return -errno;
        if (!S_ISREG(st.st_mode))
                return S_ISDIR(st.st_mode) ? -EISDIR : -EBADFD;
        if (access(path, X_OK) < 0)
                return -errno;

        r = path_make_absolute_cwd(path, ret);
        if (r < 0)
                return r;

        path_simplify(*ret);
        return 0;
}

int find_executable(const char *name, char **ret_filename) {
        _cleanup_strv_free_ char **directories = NULL;
        int error = -ENOENT, r;

        assert(name);
        assert(ret_filename);

        if (strchr(name, '/'))
                return check_executable(name, ret_filename);

        directories = strv_split(getenv("PATH") ?: DEFAULT_PATH, ":");
        if (!directories)
                return -ENOMEM;

        STRV_FOREACH(d, directories) {
                if (!path_is_absolute(*d))
                        continue;

                _cleanup_free_ char *path = path_join(*d, name);
                if (!path)
                        return -ENOMEM;

                r = check_executable(path, ret_filename);
                if (r >= 0)
                        return 0;

                /* A directory that is closed to us says nothing about the program. */
                if (r != -EACCES)
                        error = r;
        }

        return error;
}
