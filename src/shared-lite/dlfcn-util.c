/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <dlfcn.h>

#include "dlfcn-util.h"
#include "log.h"

int dlopen_symbols(void **handle, const char *soname, const DlSymbol *symbols, size_t n, int log_level) {
        assert(handle);

        if (*handle)
                return 0;

        void *library = dlopen(soname, RTLD_NOW|RTLD_NODELETE);
        if (!library)
                return log_full_errno(log_level, SYNTHETIC_ERRNO(EOPNOTSUPP),
                                      "Failed to load %s: %s", soname, dlerror());

        FOREACH_ARRAY(s, symbols, n) {
                void *address = dlsym(library, s->name);
                if (!address) {
                        (void) dlclose(library);
                        return log_full_errno(log_level, SYNTHETIC_ERRNO(ELIBBAD),
                                              "%s lacks %s().", soname, s->name);
                }

                memcpy(s->pointer, &address, sizeof(address));
        }

        *handle = library;
        return 1;
}
