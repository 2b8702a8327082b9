/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <unistd.h>

#include "ansi-color.h"
#include "fileio.h"
#include "format-table.h"
#include "locale-util.h"
#include "string-util.h"
#include "strv.h"
#include "terminal-util.h"

struct Table {
        size_t n_columns;
        char **cells; /* The headings are the first row */
        size_t n_cells;
};

static int add_cell(Table *t, const char *text) {
        if (!GREEDY_REALLOC(t->cells, t->n_cells + 1))
                return -ENOMEM;

        if (strdup_to(&t->cells[t->n_cells], strempty(text)) < 0)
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

static const char* next_character(const char *s) {
        do
                s++;
        while ((*s & 0xC0) == 0x80);

        return s;
}

static int count_characters(const char *s) {
        int n = 0;

        for (; *s; s = next_character(s))
                n++;

        return n;
}

/* Takes from the widest column until a row fits, or each has one character left. */
static void shrink_columns(int *widths, size_t n, int limit) {
        int total = (int) n - 1;

        FOREACH_ARRAY(w, widths, n)
                total += *w;

        for (; total > limit; total--) {
                int *widest = widths;

                FOREACH_ARRAY(w, widths, n)
                        if (*w > *widest)
                                widest = w;

                if (*widest <= 1)
                        return;

                (*widest)--;
        }
}

static void print_cell(const char *text, int width, bool pad) {
        int length = count_characters(text);

        if (length <= width) {
                printf("%s%*s", text, pad ? width - length : 0, "");
                return;
        }

        const char *ellipsis = is_locale_utf8() ? "\u2026" : width >= 3 ? "..." : ".", *end = text;

        for (int n = count_characters(ellipsis); n < width; n++)
                end = next_character(end);

        printf("%.*s%s", (int) (end - text), text, ellipsis);
}

int table_print_with_pager(
                Table *t,
                sd_json_format_flags_t json_format_flags,
                PagerFlags pager_flags,
                bool show_header) {

        int r;

        assert(t);
        assert(t->n_cells % t->n_columns == 0);
        assert(!sd_json_format_enabled(json_format_flags));
        assert(show_header);

        _cleanup_free_ int *widths = new0(int, t->n_columns);
        if (!widths)
                return log_oom();

        for (size_t i = 0; i < t->n_cells; i++)
                widths[i % t->n_columns] = MAX(widths[i % t->n_columns], count_characters(t->cells[i]));

        pager_open(pager_flags);

        /* A pager can scroll sideways, and a script needs whole values. */
        if (isatty_safe(STDOUT_FILENO))
                shrink_columns(widths, t->n_columns, (int) columns());

        for (size_t i = 0; i < t->n_cells; i++) {
                size_t column = i % t->n_columns;
                bool underlined = i < t->n_columns && !isempty(ansi_underline()),
                     last = column == t->n_columns - 1;

                if (underlined && column == 0)
                        fputs(ansi_underline(), stdout);

                print_cell(t->cells[i], widths[column], /* pad= */ underlined || !last);

                if (underlined && last)
                        fputs(ansi_normal(), stdout);

                putchar(last ? '\n' : ' ');
        }

        r = fflush_and_check(stdout);
        if (r < 0)
                return log_error_errno(r, "Failed to write the table: %m");

        return 0;
}
