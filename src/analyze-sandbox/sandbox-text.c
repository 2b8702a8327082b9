/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <stdio.h>

#include "alloc-util.h"
#include "memstream-util.h"
#include "sandbox-text.h"
#include "string-util.h"
#include "strv.h"
#include "utf8.h"

#define HEX_ESCAPE_LEN STRLEN("\\xNN")

/* Returns the length of the character at p, or 0 if it must not reach a terminal. */
static size_t printable_length(const char *p) {
        const unsigned char *u = (const unsigned char*) p;

        if (u[0] < 0x80)
                return u[0] >= ' ' && u[0] != 0x7f;

        int n = utf8_encoded_valid_unichar(p, SIZE_MAX);
        if (n < 0)
                return 0;

        bool c1_control = u[0] == 0xc2 && u[1] < 0xa0;
        bool changes_direction = u[0] == 0xe2 && ((u[1] == 0x80 && u[2] >= 0xaa && u[2] <= 0xae) ||
                                                  (u[1] == 0x81 && u[2] >= 0xa6 && u[2] <= 0xa9));

        return c1_control || changes_direction ? 0 : (size_t) n;
}

static void escape_into(char *buffer, size_t size, const char *text) {
        const char *limit = buffer + size - HEX_ESCAPE_LEN - sizeof("...");

        while (*text && buffer < limit) {
                size_t n = printable_length(text);

                if (n > 0) {
                        buffer = mempcpy(buffer, text, n);
                        text += n;
                } else
                        buffer += snprintf(buffer, HEX_ESCAPE_LEN + 1, "\\x%02x", (unsigned char) *text++);
        }

        (void) stpncpy(buffer, *text ? "..." : "", sizeof("..."));
}

char* sandbox_escape_unprintable(const char *text) {
        assert(text);

        size_t size = (strlen(text) + 2) * HEX_ESCAPE_LEN + sizeof("...");

        char *buffer = new(char, size);
        if (buffer)
                escape_into(buffer, size, text);

        return buffer;
}

char* sandbox_format_printable(const char *format, va_list ap) {
        _cleanup_free_ char *raw = NULL;

        return vasprintf(&raw, format, ap) < 0 ? NULL : sandbox_escape_unprintable(raw);
}

const char* sandbox_format_safe(char buffer[static SANDBOX_SAFE_MAX], const char *text) {
        escape_into(buffer, SANDBOX_SAFE_MAX, strempty(text));
        return buffer;
}

bool sandbox_key_is_valid(const char *key) {
        return ascii_isalpha(key[0]) && in_charset(key, ALPHANUMERICAL "-_");
}

bool sandbox_syntax_has_quotes(SandboxSyntax syntax) {
        return IN_SET(syntax, SANDBOX_SYNTAX_WORDS, SANDBOX_SYNTAX_C_WORDS, SANDBOX_SYNTAX_TUPLES,
                      SANDBOX_SYNTAX_NESTED);
}

static void put_escaped(FILE *f, char c, SandboxSyntax syntax) {
        bool splits_at_colon = IN_SET(syntax, SANDBOX_SYNTAX_FIELDS, SANDBOX_SYNTAX_TUPLES, SANDBOX_SYNTAX_NESTED);

        if (c == '%')
                fputs("%%", f);
        else if (syntax == SANDBOX_SYNTAX_C_WORDS &&
                 ((unsigned char) c <= ' ' || (unsigned char) c >= 0x7f || strchr("\\\"';", c)))
                fprintf(f, "\\x%02x", (unsigned char) c);
        else if ((c == '\\' && syntax != SANDBOX_SYNTAX_WHOLE) || (c == ':' && splits_at_colon))
                fprintf(f, "%s%c", syntax == SANDBOX_SYNTAX_NESTED ? "\\\\\\" : "\\", c);
        else if (sandbox_syntax_has_quotes(syntax) && strchr(" \t'\"", c))
                /* Releases differ on what a backslash does to these, but agree on quotes. */
                fprintf(f, c == '"' ? "'%c'" : "\"%c\"", c);
        else
                fputc(c, f);
}

int sandbox_escape_value(const char *text, SandboxSyntax syntax, char **ret) {
        _cleanup_(memstream_done) MemStream m = {};

        assert(text);
        assert(ret);

        if (syntax != SANDBOX_SYNTAX_C_WORDS && (strpbrk(text, NEWLINE) || !utf8_is_valid(text)))
                return -EILSEQ;

        FILE *f = memstream_init(&m);
        if (!f)
                return -ENOMEM;

        for (const char *p = text; *p; p++)
                put_escaped(f, *p, syntax);

        return memstream_finalize(&m, ret, /* ret_size= */ NULL);
}

int sandbox_quote_arguments(char * const *words, bool expands_variables, char **ret) {
        _cleanup_(memstream_done) MemStream m = {};

        assert(ret);

        FILE *f = memstream_init(&m);
        if (!f)
                return -ENOMEM;

        STRV_FOREACH(word, words) {
                fputs(isempty(*word) ? " \"\"" : " ", f);

                for (const char *p = *word; *p; p++)
                        if (*p == '$' && expands_variables)
                                fputs("$$", f);
                        else
                                put_escaped(f, *p, SANDBOX_SYNTAX_C_WORDS);
        }

        return memstream_finalize(&m, ret, /* ret_size= */ NULL);
}

char* sandbox_quote_shell(const char *word) {
        _cleanup_(memstream_done) MemStream m = {};
        char *quoted;

        assert(word);

        if (!isempty(word) && in_charset(word, ALPHANUMERICAL "@%+=:,./_-"))
                return strdup(word);

        FILE *f = memstream_init(&m);
        if (!f)
                return NULL;

        fputc('\'', f);
        for (const char *p = word; *p;) {
                size_t n = printable_length(p);

                if (n == 0)
                        fprintf(f, "'$'\\x%02x''", (unsigned char) *p);
                else if (*p == '\'')
                        fputs("'\\''", f);
                else
                        fwrite(p, 1, n, f);

                p += n ?: 1;
        }
        fputc('\'', f);

        return memstream_finalize(&m, &quoted, /* ret_size= */ NULL) < 0 ? NULL : quoted;
}
