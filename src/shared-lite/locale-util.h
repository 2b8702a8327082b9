/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "forward.h"

/* True unless the user has asked for another encoding. */
bool is_locale_utf8(void);
