/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include <signal.h>

#include "forward.h"

/* Without "SIG". Never NULL; for a signal without a name, the next call overwrites the result. */
const char* signal_to_string(int signo);
