/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Stands in for libFuzzer, so that any compiler can run a target on its corpus. */

#include <stdlib.h>

#include "alloc-util.h"
#include "dirent-util.h"
#include "fd-util.h"
#include "fileio.h"
#include "fuzz.h"
#include "path-util.h"

int main(int argc, char *argv[]) {
        unsigned n = 0;

        assert_se(argc == 2);

        _cleanup_closedir_ DIR *d = opendir(argv[1]);
        assert_se(d);

        FOREACH_DIRENT(de, d, return EXIT_FAILURE) {
                _cleanup_free_ char *path = path_join(argv[1], de->d_name), *data = NULL;
                size_t size;

                assert_se(path && read_full_file(path, &data, &size) >= 0);

                fprintf(stderr, "%s\n", path);
                LLVMFuzzerTestOneInput((const uint8_t*) data, size);
                n++;
        }

        return n > 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
