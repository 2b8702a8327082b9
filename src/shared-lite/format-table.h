/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "sd-json.h"

#include "forward.h"
#include "log.h"
#include "pager.h"

typedef enum TableDataType {
        TABLE_STRING,
        _TABLE_DATA_TYPE_MAX,
} TableDataType;

/* Takes the headings of the columns. */
Table* table_new_from_strv(char * const *headings);
#define table_new(...) table_new_from_strv(STRV_MAKE(__VA_ARGS__))

Table* table_unref(Table *t);
DEFINE_TRIVIAL_CLEANUP_FUNC(Table*, table_unref);

/* Takes a type and a value for each cell, row by row. */
int table_add_cells(Table *t, ...);
#define table_add_many(t, ...) table_add_cells(t, __VA_ARGS__, _TABLE_DATA_TYPE_MAX)

/* The format has to be SD_JSON_FORMAT_OFF, and the header shown. Logs its failures. */
int table_print_with_pager(
                Table *t,
                sd_json_format_flags_t json_format_flags,
                PagerFlags pager_flags,
                bool show_header);

#define table_log_add_error(r) log_error_errno(r, "Failed to extend the table: %m")
