/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "forward.h"

char* unit_dbus_path_from_name(const char *name);
