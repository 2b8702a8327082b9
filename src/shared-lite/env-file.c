/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "env-file.h"
#include "fileio.h"
#include "string-util.h"
#include "utf8.h"

#define BLANKS " \t"

/* Values are resolved in place: what is written never overtakes what has been read. */

static void read_quoted(char **in, char **out) {
        char quote = *(*in)++;

        while (**in) {
                char c = *(*in)++;

                if (c == quote)
                        return;

                if (c == '\\' && quote == '"') {
                        if (!**in)
                                return;

                        c = *(*in)++;
                        if (c == '\n')
                                continue;
                        if (!strchr("\"\\`$", c))
                                *(*out)++ = '\\';
                }

                *(*out)++ = c;
        }
}

/* Up to the end of the line. Quotes mean nothing here, and final blanks are dropped unless escaped. */
static void read_bare(char **in, char **out) {
        char *end = *out;

        while (**in && !strchr(NEWLINE, **in)) {
                char c = *(*in)++;
                bool escaped = c == '\\';

                if (escaped)
                        c = **in ? *(*in)++ : '\n';

                if (!strchr(NEWLINE, c))
                        *(*out)++ = c;
                if (escaped || !strchr(BLANKS, c))
                        end = *out;
        }

        *out = end;
}

static char* read_value(char **in) {
        char *value = *in, *out = value;

        for (;;) {
                *in += strspn(*in, BLANKS);
                if (!IN_SET(**in, '"', '\''))
                        break;

                read_quoted(in, &out);
        }

        read_bare(in, &out);

        if (**in)
                (*in)++;
        *out = '\0';
        return value;
}

int parse_env_file(FILE *f, const char *fname, const char *key, char **value) {
        _cleanup_free_ char *text = NULL;
        const char *found = NULL;
        int r;

        assert(!f);
        assert(key);
        assert(value);

        r = read_full_file(fname, &text, /* ret_size= */ NULL);
        if (r < 0)
                return r;

        for (char *p = text; *(p += strspn(p, WHITESPACE));) {
                char *name = p;

                p += 1 + strcspn(p + 1, strchr(COMMENTS, *p) ? NEWLINE : NEWLINE "=");
                if (*p != '=')
                        continue;

                *p++ = '\0';
                const char *assigned = read_value(&p);
                if (!utf8_is_valid(name) || !utf8_is_valid(assigned))
                        return -EINVAL;

                if (streq(strstrip(name), key))
                        found = assigned;
        }

        if (found && free_and_strdup(value, isempty(found) ? NULL : found) < 0)
                return -ENOMEM;

        return 0;
}
