/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>
#include <uchar.h>

#include "assert-util.h"
#include "cleanup-util.h"
#include "macro.h"

typedef uint64_t usec_t;

struct stat;
typedef struct _IO_FILE FILE;

typedef struct sd_bus sd_bus;
typedef struct sd_bus_message sd_bus_message;
typedef struct sd_bus_slot sd_bus_slot;
typedef struct sd_event sd_event;
typedef struct sd_event_source sd_event_source;
typedef struct sd_journal sd_journal;
typedef struct sd_json_variant sd_json_variant;

typedef enum ExtractFlags ExtractFlags;
typedef enum RuntimeScope RuntimeScope;
typedef struct PidRef PidRef;
typedef struct PTYForward PTYForward;
typedef struct Table Table;

#define UID_INVALID ((uid_t) -1)
#define GID_INVALID ((gid_t) -1)
#define USEC_INFINITY ((usec_t) UINT64_MAX)
