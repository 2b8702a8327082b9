/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "forward.h"

#define SANDBOX_SAFE_MAX 1024U

/* Text from units, arguments, the journal or a traced process, with control characters and invalid UTF-8
 * written as \xNN, so that it stays text on a terminal and in JSON. */
char* sandbox_escape_unprintable(const char *text);
char* sandbox_format_printable(const char *format, va_list ap) _printf_(1, 0);

/* The same for use in a message, cut short if it is long. */
const char* sandbox_format_safe(char buffer[static SANDBOX_SAFE_MAX], const char *text);
#define SANDBOX_SAFE(text) sandbox_format_safe((char[SANDBOX_SAFE_MAX]) {}, (text))

bool sandbox_key_is_valid(const char *key);

/* How the manager takes a value apart before it expands specifiers. */
typedef enum SandboxSyntax {
        SANDBOX_SYNTAX_PLAIN,           /* It expands none */
        SANDBOX_SYNTAX_WHOLE,           /* Not at all */
        SANDBOX_SYNTAX_WORDS,           /* Quoted words; a backslash protects the next character */
        SANDBOX_SYNTAX_C_WORDS,         /* Quoted words with C escapes */
        SANDBOX_SYNTAX_FIELDS,          /* At colons, without quotes */
        SANDBOX_SYNTAX_TUPLES,          /* Words, and those at colons; unescaped once */
        SANDBOX_SYNTAX_NESTED,          /* Words, and those at colons; unescaped twice */
        SANDBOX_SYNTAX_CREDENTIAL_PATH, /* One field, and the rest whole */
        SANDBOX_SYNTAX_CREDENTIAL_DATA, /* One field, and the rest plain */
} SandboxSyntax;

bool sandbox_syntax_has_quotes(SandboxSyntax syntax) _const_;

/* Escapes text so that the manager reads it, outside of quotes, as part of one word with no specifier in
 * it. Returns -EILSEQ if the syntax cannot express it. */
int sandbox_escape_value(const char *text, SandboxSyntax syntax, char **ret);

/* The words as they follow the program in ExecStart=, each after a space. Dollar signs are doubled for a line
 * on which the manager expands variables. */
int sandbox_quote_arguments(char * const *words, bool expands_variables, char **ret);

/* A word of a command that we suggest, safe to paste into a shell. */
char* sandbox_quote_shell(const char *word);
