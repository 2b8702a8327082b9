/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "ansi-color.h"
#include "fileio.h"
#include "format-table.h"
#include "string-util.h"
#include "strv.h"

struct Table {
        size_t n_columns;
        char **cells; /* The headings are the first row */
        size_t n_cells;
};

static int add_cell(Table *t, const char *text) {
        if (!GREEDY_REALLOC(t->cells, t->n_cells + 1) || strdup_to(&t->cells[t->n_cells], strempty(text)) < 0)
                return -ENOMEM;

        t->n_cells++;
        return 0;
}

Table* table_new_from_strv(char * const *headings) {
        _cleanup_(table_unrefp) Table *t = new0(Table, 1);

        assert(!strv_isempty(headings));

        if (!t)
                return NULL;

        STRV_FOREACH(h, headings) {
                if (add_cell(t, *h) < 0)
                        return NULL;

                ascii_strupper(t->cells[t->n_columns++]);
        }

        return TAKE_PTR(t);
}

Table* table_unref(Table *t) {
        if (!t)
                return NULL;

        FOREACH_ARRAY(cell, t->cells, t->n_cells)
                free(*cell);
        free(t->cells);

        return mfree(t);
}

int table_add_cells(Table *t, ...) {
        va_list ap;
        int r = 0;

        assert(t);

        va_start(ap, t);
        while (r >= 0 && va_arg(ap, int) == TABLE_STRING)
                r = add_cell(t, va_arg(ap, const char*));
        va_end(ap);

        return r;
}

static int count_characters(const char *s) {
        int n = 0;

        for (; *s; s++)
                n += (*s & 0xC0) != 0x80;

        return n;
}

int table_print_with_pager(Table *t, sd_json_format_flags_t json_format_flags, PagerFlags pager_flags, bool show_header) {
        int r;

        assert(t);
        assert(t->n_cells % t->n_columns == 0);
        assert(!sd_json_format_enabled(json_format_flags));

        _cleanup_free_ int *widths = new0(int, t->n_columns);
        if (!widths)
                return log_oom();

        size_t first = show_header ? 0 : t->n_columns;

        for (size_t i = first; i < t->n_cells; i++)
                widths[i % t->n_columns] = MAX(widths[i % t->n_columns], count_characters(t->cells[i]));

        pager_open(pager_flags);

        for (size_t i = first; i < t->n_cells; i++) {
                size_t column = i % t->n_columns;
                bool heading = i < t->n_columns, last = column == t->n_columns - 1;

                printf("%s%s%*s%s%s",
                       heading ? ansi_underline() : "",
                       t->cells[i],
                       last ? 0 : widths[column] - count_characters(t->cells[i]) + 1, "",
                       heading ? ansi_normal() : "",
                       last ? "\n" : "");
        }

        r = fflush_and_check(stdout);
        if (r < 0)
                return log_error_errno(r, "Failed to write the table: %m");

        return 0;
}
