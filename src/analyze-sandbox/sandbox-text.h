/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "forward.h"

#define SANDBOX_SAFE_MAX 1024U

/* Text from units, arguments, the journal or a traced process, with control characters and invalid UTF-8
 * written as \xNN, so that it stays text on a terminal and in JSON. */
char* sandbox_escape_unprintable(const char *text);

/* The same for use in a message, cut short if it is long. */
const char* sandbox_format_safe(char buffer[static SANDBOX_SAFE_MAX], const char *text);
#define SANDBOX_SAFE(text) sandbox_format_safe((char[SANDBOX_SAFE_MAX]) {}, (text))

bool sandbox_key_is_valid(const char *key);

typedef enum SandboxSyntax {
        SANDBOX_SYNTAX_PLAIN,   /* Has no specifiers */
        SANDBOX_SYNTAX_WHOLE,   /* Specifiers are expanded first, and nothing is unquoted before that */
        SANDBOX_SYNTAX_WORDS,   /* Split into words first; a backslash protects the next character */
        SANDBOX_SYNTAX_C_WORDS, /* Split into words first, with C escapes */
        SANDBOX_SYNTAX_TUPLES,  /* As the previous, and each word is split at colons */
} SandboxSyntax;

/* Escapes text so that the manager reads it as part of one word in a setting of that syntax, with no
 * specifier expanded. Returns -EILSEQ if the syntax cannot express it. */
int sandbox_escape_value(const char *text, SandboxSyntax syntax, char **ret);

/* The words as they follow the program in ExecStart=, each after a space. Dollar signs are doubled for a line
 * on which the manager expands variables. */
int sandbox_quote_arguments(char * const *words, bool expands_variables, char **ret);

/* A word of a command that we suggest, safe to paste into a shell. */
char* sandbox_quote_shell(const char *word);
