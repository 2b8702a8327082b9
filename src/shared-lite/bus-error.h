/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "sd-bus.h"

#include "errno-util.h"
#include "forward.h"

/* The error's own text, or else that of the errno. A refusal is always put briefly. */
static inline const char* bus_error_message_or(const sd_bus_error *e, const char *fallback) {
        if (sd_bus_error_has_name(e, SD_BUS_ERROR_ACCESS_DENIED))
                return "Access denied";

        return e && e->message ? e->message : fallback;
}
#define bus_error_message(e, error) bus_error_message_or(e, STRERROR(error))
