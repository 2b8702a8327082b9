/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* Stands in for the header that libsystemd has from version 257 on. It only builds and prints. */

#include <stdint.h>
#include <stdio.h>

typedef struct sd_json_variant sd_json_variant;

sd_json_variant* sd_json_variant_unref(sd_json_variant *v);

static inline void sd_json_variant_unrefp(sd_json_variant **v) {
        sd_json_variant_unref(*v);
}

/* Makes empty arrays only. */
int sd_json_variant_new_array(sd_json_variant **ret, sd_json_variant **array, size_t n);

enum {
        JSON_PAIR_END,
        JSON_PAIR_BOOLEAN,
        JSON_PAIR_STRING,
        JSON_PAIR_STRV,
        JSON_PAIR_UNSIGNED,
        JSON_PAIR_VARIANT,
};

/* The compound literals check the types, which the variable arguments cannot. A string or variant that is
 * NULL gives null, and a string that is not UTF-8 fails with -EUCLEAN. */
#define SD_JSON_BUILD_PAIR_BOOLEAN(name, b) JSON_PAIR_BOOLEAN, (const char*) { name }, !!(b)
#define SD_JSON_BUILD_PAIR_STRING(name, s) JSON_PAIR_STRING, (const char*) { name }, (const char*) { s }
#define SD_JSON_BUILD_PAIR_STRV(name, l) JSON_PAIR_STRV, (const char*) { name }, (char**) { l }
#define SD_JSON_BUILD_PAIR_UNSIGNED(name, u) JSON_PAIR_UNSIGNED, (const char*) { name }, (uint64_t) { u }
#define SD_JSON_BUILD_PAIR_VARIANT(name, v) \
        JSON_PAIR_VARIANT, (const char*) { name }, (sd_json_variant*) { v }

int json_build_object(sd_json_variant **ret, ...);
#define sd_json_buildo(ret, ...) json_build_object(ret, __VA_ARGS__, JSON_PAIR_END)

/* NULL counts as an empty array. The array may not be part of another value yet. */
int json_append_object(sd_json_variant **array, ...);
#define sd_json_variant_append_arraybo(array, ...) json_append_object(array, __VA_ARGS__, JSON_PAIR_END)

typedef enum sd_json_format_flags_t {
        SD_JSON_FORMAT_OFF        = 1 << 0,
        SD_JSON_FORMAT_NEWLINE    = 1 << 1,
        SD_JSON_FORMAT_PRETTY     = 1 << 2,
        SD_JSON_FORMAT_COLOR_AUTO = 1 << 5,
} sd_json_format_flags_t;

static inline int sd_json_format_enabled(sd_json_format_flags_t flags) {
        return !(flags & SD_JSON_FORMAT_OFF);
}

/* The prefix has to be NULL. */
int sd_json_variant_dump(sd_json_variant *v, sd_json_format_flags_t flags, FILE *f, const char *prefix);
