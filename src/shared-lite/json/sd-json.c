/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "sd-json.h"

#include "ansi-color.h"
#include "string-util.h"
#include "strv.h"
#include "utf8.h"

typedef enum Kind {
        KIND_LITERAL, /* true, false or null */
        KIND_NUMBER,
        KIND_STRING,
        KIND_ARRAY,
        KIND_OBJECT,  /* Names and values take turns as its items */
} Kind;

struct sd_json_variant {
        unsigned n_ref;
        Kind kind;
        sd_json_variant **items;
        size_t n_items;
        char text[];
};

static sd_json_variant* variant_new(Kind kind, const char *text) {
        size_t size = strlen(text) + 1;

        sd_json_variant *v = calloc(1, sizeof(sd_json_variant) + size);
        if (!v)
                return NULL;

        v->n_ref = 1;
        v->kind = kind;
        memcpy(v->text, text, size);
        return v;
}

sd_json_variant* sd_json_variant_unref(sd_json_variant *v) {
        if (!v || --v->n_ref > 0)
                return NULL;

        FOREACH_ARRAY(item, v->items, v->n_items)
                sd_json_variant_unref(*item);
        free(v->items);

        return mfree(v);
}

/* Takes over a reference. NULL is an item that could not be allocated. */
static int consume(sd_json_variant *parent, sd_json_variant *item) {
        if (!item || !GREEDY_REALLOC(parent->items, parent->n_items + 1)) {
                sd_json_variant_unref(item);
                return -ENOMEM;
        }

        parent->items[parent->n_items++] = item;
        return 0;
}

static int add_variant(sd_json_variant *parent, sd_json_variant *item) {
        if (!item)
                return consume(parent, variant_new(KIND_LITERAL, "null"));

        item->n_ref++;
        return consume(parent, item);
}

static int add_string(sd_json_variant *parent, const char *s) {
        if (!s)
                return add_variant(parent, /* item= */ NULL);

        return utf8_is_valid(s) ? consume(parent, variant_new(KIND_STRING, s)) : -EUCLEAN;
}

static int add_strv(sd_json_variant *parent, char **l) {
        int r;

        r = consume(parent, variant_new(KIND_ARRAY, ""));
        if (r < 0)
                return r;

        STRV_FOREACH(s, l) {
                r = add_string(parent->items[parent->n_items - 1], *s);
                if (r < 0)
                        return r;
        }

        return 0;
}

static int add_unsigned(sd_json_variant *parent, uint64_t u) {
        char digits[DECIMAL_STR_MAX(uint64_t)];

        (void) snprintf(digits, sizeof(digits), "%" PRIu64, u);
        return consume(parent, variant_new(KIND_NUMBER, digits));
}

int sd_json_variant_new_array(sd_json_variant **ret, sd_json_variant **array, size_t n) {
        assert(ret);
        assert(n == 0);

        sd_json_variant *v = variant_new(KIND_ARRAY, "");
        if (!v)
                return -ENOMEM;

        *ret = v;
        return 0;
}

static int build_object(sd_json_variant **ret, va_list ap) {
        _cleanup_(sd_json_variant_unrefp) sd_json_variant *v = variant_new(KIND_OBJECT, "");
        int r;

        if (!v)
                return -ENOMEM;

        for (int type; (type = va_arg(ap, int)) != JSON_PAIR_END;) {
                r = add_string(v, va_arg(ap, const char*));
                if (r < 0)
                        return r;

                if (type == JSON_PAIR_BOOLEAN)
                        r = consume(v, variant_new(KIND_LITERAL, va_arg(ap, int) ? "true" : "false"));
                else if (type == JSON_PAIR_STRING)
                        r = add_string(v, va_arg(ap, const char*));
                else if (type == JSON_PAIR_STRV)
                        r = add_strv(v, va_arg(ap, char**));
                else if (type == JSON_PAIR_UNSIGNED)
                        r = add_unsigned(v, va_arg(ap, uint64_t));
                else
                        r = add_variant(v, va_arg(ap, sd_json_variant*));
                if (r < 0)
                        return r;
        }

        *ret = TAKE_PTR(v);
        return 0;
}

int json_build_object(sd_json_variant **ret, ...) {
        va_list ap;
        int r;

        assert(ret);

        va_start(ap, ret);
        r = build_object(ret, ap);
        va_end(ap);

        return r;
}

int json_append_object(sd_json_variant **array, ...) {
        _cleanup_(sd_json_variant_unrefp) sd_json_variant *object = NULL;
        va_list ap;
        int r;

        assert(array);
        assert(!*array || ((*array)->kind == KIND_ARRAY && (*array)->n_ref == 1));

        va_start(ap, array);
        r = build_object(&object, ap);
        va_end(ap);
        if (r < 0)
                return r;

        if (!*array) {
                r = sd_json_variant_new_array(array, /* array= */ NULL, /* n= */ 0);
                if (r < 0)
                        return r;
        }

        return consume(*array, TAKE_PTR(object));
}

static void print_escaped(FILE *f, const char *s) {
        static const char special[] = "\"\\\b\f\n\r\t", letters[] = "\"\\bfnrt";

        for (; *s; s++) {
                const char *found = strchr(special, *s);

                if (found)
                        fprintf(f, "\\%c", letters[found - special]);
                else if ((uint8_t) *s < ' ')
                        fprintf(f, "\\u%04x", (unsigned) *s);
                else
                        fputc(*s, f);
        }
}

static void start_line(FILE *f, unsigned depth) {
        fputc('\n', f);

        for (; depth > 0; depth--)
                fputc('\t', f);
}

static void print_scalar(FILE *f, const sd_json_variant *v, bool color) {
        if (color)
                fputs(v->kind == KIND_STRING ? ansi_green() :
                      v->kind == KIND_NUMBER ? ansi_highlight_blue() : ansi_highlight(), f);

        if (v->kind == KIND_STRING)
                print_escaped(f, v->text);
        else
                fputs(v->text, f);

        if (color)
                fputs(ansi_normal(), f);
}

static void print_variant(FILE *f, const sd_json_variant *v, sd_json_format_flags_t flags, unsigned depth) {
        bool pretty = flags & SD_JSON_FORMAT_PRETTY;

        if (!IN_SET(v->kind, KIND_ARRAY, KIND_OBJECT)) {
                const char *quote = v->kind == KIND_STRING ? "\"" : "";

                fputs(quote, f);
                print_scalar(f, v, flags & SD_JSON_FORMAT_COLOR_AUTO);
                fputs(quote, f);
                return;
        }

        fputc(v->kind == KIND_OBJECT ? '{' : '[', f);

        for (size_t i = 0; i < v->n_items; i++) {
                if (v->kind == KIND_OBJECT && i % 2 == 1)
                        fputs(pretty ? " : " : ":", f);
                else {
                        if (i > 0)
                                fputc(',', f);
                        if (pretty)
                                start_line(f, depth + 1);
                }

                print_variant(f, v->items[i], flags, depth + 1);
        }

        if (pretty && v->n_items > 0)
                start_line(f, depth);

        fputc(v->kind == KIND_OBJECT ? '}' : ']', f);
}

int sd_json_variant_dump(sd_json_variant *v, sd_json_format_flags_t flags, FILE *f, const char *prefix) {
        assert(v);
        assert(flags & (SD_JSON_FORMAT_NEWLINE|SD_JSON_FORMAT_PRETTY));
        assert(f);
        assert(!prefix);

        print_variant(f, v, flags, /* depth= */ 0);
        fputc('\n', f);
        return 0;
}
