/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include <syslog.h>

#include "alloc-util.h"
#include "fd-util.h"
#include "log.h"

typedef enum ConfigParseFlags {
        CONFIG_PARSE_RELAXED = 1 << 0, /* Say nothing about unknown sections and keys */
} ConfigParseFlags;

#define CONFIG_PARSER_ARGUMENTS                                                                         \
        const char *unit, const char *filename, unsigned line, const char *section, unsigned section_line, \
        const char *lvalue, int ltype, const char *rvalue, void *data, void *userdata

typedef int (*ConfigParserCallback)(CONFIG_PARSER_ARGUMENTS);

/* Returns > 0 if the key is known. */
typedef int (*ConfigItemLookup)(
                const void *table,
                const char *section,
                const char *lvalue,
                ConfigParserCallback *ret_func,
                int *ret_ltype,
                void **ret_data,
                void *userdata);

/* Reads the syntax of systemd.syntax(7) from the stream, or from the file if that is NULL. The sections are
 * a nulstr, or NULL for any. A continued assignment has the number of its last line. Returns 0 if the file
 * is missing, and 1 if it was read to the end. */
int config_parse(
                const char *unit,
                const char *filename,
                FILE *f,
                const char *sections,
                ConfigItemLookup lookup,
                const void *table,
                ConfigParseFlags flags,
                void *userdata,
                struct stat *ret_stat);
