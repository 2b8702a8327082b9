/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include <assert.h>

#include "macro.h"

_noreturn_ void log_assert_failed(const char *text, const char *file, int line, const char *function);

/* Unlike assert(), this is evaluated in every build. */
#define assert_se(condition) \
        ((condition) ? (void) 0 : log_assert_failed(#condition, __FILE__, __LINE__, __func__))

#define ASSERT_PTR_VIA(copy, p)         \
        ({                              \
                typeof(p) copy = (p);   \
                assert(copy);           \
                copy;                   \
        })
#define ASSERT_PTR(p) ASSERT_PTR_VIA(UNIQUE_NAME, p)
