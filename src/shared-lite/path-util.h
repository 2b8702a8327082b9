/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "forward.h"

static inline bool path_is_absolute(const char *p) {
        return p && p[0] == '/';
}

bool dot_or_dot_dot(const char *path) _pure_;
bool hidden_or_backup_file(const char *filename) _pure_;

/* Not empty or too long, and without ".", ".." and doubled slashes */
bool path_is_normalized(const char *p) _pure_;

/* Parts that are NULL or empty are skipped. */
char* path_join_array(const char * const *parts, size_t n);
#define path_join(...) \
        path_join_array((const char*[]) { __VA_ARGS__ }, ELEMENTSOF(((const char*[]) { __VA_ARGS__ })))

/* These compare whole components, and look past "." and extra slashes. The first returns what is left. */
char* path_startswith(const char *path, const char *prefix) _pure_;
bool path_equal(const char *a, const char *b) _pure_;

/* Removes "." and extra slashes in place, and ".." right below the root. */
char* path_simplify(char *path);

int path_make_absolute_cwd(const char *p, char **ret);

/* -EADDRNOTAVAIL for "/" and ".", and -EDESTADDRREQ for a bare name. */
int path_extract_directory(const char *path, char **ret);

/* Includes final slashes. */
const char* last_path_component(const char *path);

/* Searches $PATH, unless the name has a slash. */
int find_executable(const char *name, char **ret_filename);
