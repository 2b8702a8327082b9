/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <sys/stat.h>

#include "conf-parser.h"
#include "fileio.h"
#include "nulstr-util.h"
#include "string-util.h"
#include "utf8.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

typedef struct Parser {
        const char *unit;
        const char *filename;
        const char *sections;
        ConfigItemLookup lookup;
        const void *table;
        ConfigParseFlags flags;
        void *userdata;

        unsigned line;
        bool seen_byte_order_mark;
        bool seen_section;
        char *section; /* NULL also inside an unwanted one */
        unsigned section_line;

        /* The statement so far, which may span lines */
        char *text;
        size_t length;
} Parser;

#define complain(p, error, ...) \
        log_syntax((p)->unit, (error) != 0 ? LOG_ERR : LOG_WARNING, (p)->filename, (p)->line, \
                   error, __VA_ARGS__)

static void parser_done(Parser *p) {
        free(p->section);
        free(p->text);
}

static bool section_name_is_valid(const char *name) {
        for (const char *c = name; *c; c++)
                if ((uint8_t) *c < ' ' || strchr("\x7f\\\"'*?[", *c))
                        return false;

        return !isempty(name);
}

static int parse_header(Parser *p, char *text) {
        char *name = text + 1, *bracket = endswith(name, "]");

        if (bracket)
                *bracket = '\0';
        if (!bracket || !section_name_is_valid(name))
                return complain(p, EBADMSG, "This is not a valid section header.");

        bool wanted = !p->sections, silent = (p->flags & CONFIG_PARSE_RELAXED) || startswith(name, "X-");

        NULSTR_FOREACH(s, p->sections) {
                wanted = wanted || streq(s, name);
                silent = silent || streq_ptr(startswith(s, "-"), name);
        }

        if (!wanted && !silent)
                complain(p, 0, "Section [%s] is unknown, ignoring.", name);

        p->seen_section = true;
        p->section_line = p->line;
        return free_and_strdup(&p->section, wanted ? name : NULL);
}

static int parse_assignment(Parser *p, char *text) {
        ConfigParserCallback callback = NULL;
        void *data = NULL;
        int ltype = 0, r;

        if (p->sections && !p->section) {
                if (!p->seen_section && !(p->flags & CONFIG_PARSE_RELAXED))
                        complain(p, 0, "The line belongs to no section, ignoring.");
                return 0;
        }

        char *equals = strchr(text, '=');
        if (!equals || equals == text)
                return complain(p, 0, "The line is not of the form KEY=VALUE, ignoring.");

        *equals = '\0';
        const char *key = strstrip(text), *value = strstrip(equals + 1);

        r = p->lookup(p->table, p->section, key, &callback, &ltype, &data, p->userdata);
        if (r == 0 && !(p->flags & CONFIG_PARSE_RELAXED) && !startswith(key, "X-"))
                complain(p, 0, "%s= is unknown, ignoring.", key);
        if (r <= 0 || !callback)
                return r;

        return callback(p->unit, p->filename, p->line, p->section, p->section_line, key, ltype, value, data,
                        p->userdata);
}

static int parse_statement(Parser *p) {
        char *text = strstrip(p->text);

        p->length = 0;

        if (isempty(text))
                return 0;
        if (!utf8_is_valid(text))
                return complain(p, EINVAL, "The line is not valid UTF-8.");

        return text[0] == '[' ? parse_header(p, text) : parse_assignment(p, text);
}

static int add_line(Parser *p, const char *line) {
        char first = line[strspn(line, WHITESPACE)];

        /* Before the byte order mark is removed, so what follows that is never a comment. */
        if (first != '\0' && strchr(COMMENTS, first))
                return 0;

        if (!p->seen_byte_order_mark && startswith(line, BYTE_ORDER_MARK)) {
                p->seen_byte_order_mark = true;
                line += STRLEN(BYTE_ORDER_MARK);
        }

        size_t n = strlen(line), n_backslashes = 0;

        if (p->length + n > LONG_LINE_MAX)
                return -ENOBUFS;
        if (!GREEDY_REALLOC(p->text, p->length + n + 1))
                return -ENOMEM;

        memcpy(p->text + p->length, line, n + 1);
        p->length += n;

        while (n_backslashes < n && line[n - 1 - n_backslashes] == '\\')
                n_backslashes++;
        if (n_backslashes % 2 == 0)
                return parse_statement(p);

        p->text[p->length - 1] = ' ';
        return 0;
}

static int parse_stream(Parser *p, FILE *f) {
        for (;;) {
                _cleanup_free_ char *line = NULL;
                int r;

                p->line++;

                r = read_line(f, LONG_LINE_MAX, &line);
                if (r == 0)
                        return p->length > 0 ? parse_statement(p) : 0;
                if (r > 0)
                        r = add_line(p, line);
                if (r < 0)
                        return r;
        }
}

int config_parse(
                const char *unit,
                const char *filename,
                FILE *f,
                const char *sections,
                ConfigItemLookup lookup,
                const void *table,
                ConfigParseFlags flags,
                void *userdata,
                struct stat *ret_stat) {

        _cleanup_(parser_done) Parser p = {
                .unit = unit,
                .filename = ASSERT_PTR(filename),
                .sections = sections,
                .lookup = ASSERT_PTR(lookup),
                .table = table,
                .flags = flags,
                .userdata = userdata,
        };
        int r;

        assert(f);
        assert(!ret_stat);

        r = parse_stream(&p, f);
        if (r < 0)
                return log_syntax(unit, LOG_DEBUG, filename, p.line, r, "Cannot read on from here: %m");

        return 1;
}
