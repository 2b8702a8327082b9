/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <stdlib.h>

#include "alloc-util.h"
#include "env-util.h"
#include "extract-word.h"
#include "log.h"
#include "path-util.h"
#include "sandbox-options.h"
#include "sandbox-text.h"
#include "string-util.h"
#include "strv.h"
#include "time-util.h"
#include "utf8.h"

#define BIT_OF(id) (UINT32_C(1) << SANDBOX_OPTION_##id)

#define INSPECTING (BIT_OF(EXPLAIN)|BIT_OF(MOUNTS))
#define DIAGNOSING (BIT_OF(WHY)|BIT_OF(BISECT))
#define DEBUGGING  (BIT_OF(STRACE)|BIT_OF(GDB))

/* No option on the left may be combined with one on the right. */
static const struct {
        uint32_t left, right;
} conflicts[] = {
        { BIT_OF(PTY),        BIT_OF(PIPE)                                                          },
        { BIT_OF(STRACE),     BIT_OF(GDB)                                                           },
        { BIT_OF(EXPLAIN),    BIT_OF(MOUNTS)                                                        },
        { BIT_OF(GDB),        BIT_OF(PTY)                                                           },
        { BIT_OF(EXEC_START), BIT_OF(EXEC_START_PRE)|BIT_OF(SHELL)                                  },
        { BIT_OF(PRINT),      INSPECTING|DIAGNOSING|DEBUGGING                                       },
        { DIAGNOSING,         INSPECTING|DEBUGGING|BIT_OF(PTY)|BIT_OF(SHELL)|BIT_OF(NO_PREFLIGHT)   },
        { INSPECTING,         DEBUGGING|BIT_OF(PTY)|BIT_OF(SHELL)|BIT_OF(SOCKETS)|
                              BIT_OF(EXEC_START)|BIT_OF(EXEC_START_PRE)                             },
};

void sandbox_options_done(SandboxOptions *o) {
        assert(o);

        o->files = strv_free(o->files);
        o->name = mfree(o->name);
        o->properties = strv_free(o->properties);
        o->drops = strv_free(o->drops);
        o->environment = strv_free(o->environment);
        o->shell = mfree(o->shell);
        o->strace_args = strv_free(o->strace_args);
        o->explain_paths = strv_free(o->explain_paths);
        o->unit = mfree(o->unit);
        o->command = strv_free(o->command);
}

const char* sandbox_option_to_string(SandboxOption option) {
#define SANDBOX_OPTION_NAME(id, short_code, long_code, argument, metavar, help) [SANDBOX_OPTION_##id] = (long_code),
        static const char* const names[_SANDBOX_OPTION_MAX] = { SANDBOX_OPTION_LIST(SANDBOX_OPTION_NAME) };

        return option >= 0 && option < _SANDBOX_OPTION_MAX ? names[option] : NULL;
}

static int add_path(char ***paths, const char *path) {
        _cleanup_free_ char *absolute = NULL;
        int r;

        r = path_make_absolute_cwd(path, &absolute);
        if (r < 0)
                return log_error_errno(r, "Failed to make '%s' absolute: %m", SANDBOX_SAFE(path));

        if (strv_extend(paths, path_simplify(absolute)) < 0)
                return log_oom();

        return 0;
}

static int add_property(SandboxOptions *o, const char *text) {
        _cleanup_free_ char *copy = NULL;

        copy = strdup(text);
        if (!copy)
                return log_oom();

        char *value = strchr(copy, '=');
        if (value)
                *value++ = '\0';

        /* The messages leave out the value, which may be a secret. */
        const char *key = strstrip(copy);
        size_t n = strspn(key, ALPHANUMERICAL "-_");
        if (!value || !sandbox_key_is_valid(key))
                return log_error_errno(SYNTHETIC_ERRNO(EINVAL),
                                       "--property= takes KEY=VALUE, not '%.*s%s'.", (int) n, key,
                                       key[n] ? "..." : "");
        if (strpbrk(value, NEWLINE))
                return log_error_errno(SYNTHETIC_ERRNO(EINVAL), "The value of -p %s= has a line break.", key);
        if (!utf8_is_valid(value))
                return log_error_errno(SYNTHETIC_ERRNO(EINVAL), "The value of -p %s= is not valid UTF-8.", key);

        if (strv_extendf(&o->properties, "%s=%s", key, strstrip(value)) < 0)
                return log_oom();

        return 0;
}

static int add_drop(SandboxOptions *o, const char *text) {
        _cleanup_free_ char *key = NULL;

        /* Settings are written as "User=" everywhere, so that is what people paste. */
        key = strndup(text, strlen(text) - !!endswith(text, "="));
        if (!key)
                return log_oom();

        if (!sandbox_key_is_valid(key))
                return log_error_errno(SYNTHETIC_ERRNO(EINVAL),
                                       "--drop= takes the name of a setting, not '%s'.", SANDBOX_SAFE(text));

        if (strv_extend(&o->drops, key) < 0)
                return log_oom();

        return 0;
}

static int add_variable(SandboxOptions *o, const char *text) {
        _cleanup_free_ char *name = NULL;

        name = strndup(text, strcspn(text, "="));
        if (!name)
                return log_oom();

        if (!env_name_is_valid(name))
                return log_error_errno(SYNTHETIC_ERRNO(EINVAL),
                                       "'%s' is not a valid name for an environment variable.",
                                       SANDBOX_SAFE(name));

        const char *value = strchr(text, '=') ? strchr(text, '=') + 1 : strempty(getenv(name));
        if (!utf8_is_valid(value))
                return log_error_errno(SYNTHETIC_ERRNO(EINVAL), "The value of $%s is not valid UTF-8.", name);

        if (strv_extendf(&o->environment, "%s=%s", name, value) < 0)
                return log_oom();

        return 0;
}

int sandbox_options_set(SandboxOptions *o, SandboxOption option, const char *argument) {
        int r;

        assert(o);
        assert(option >= 0 && option < _SANDBOX_OPTION_MAX);

        o->given |= UINT32_C(1) << option;

        if (!argument)
                return 0;

        if (isempty(argument) && option != SANDBOX_OPTION_STRACE)
                return log_error_errno(SYNTHETIC_ERRNO(EINVAL),
                                       "The argument of --%s= is empty.", sandbox_option_to_string(option));

        switch (option) {

        case SANDBOX_OPTION_FILE:
                return add_path(&o->files, argument);

        case SANDBOX_OPTION_EXPLAIN:
                return add_path(&o->explain_paths, argument);

        case SANDBOX_OPTION_NAME:
                return free_and_strdup_warn(&o->name, argument);

        case SANDBOX_OPTION_SHELL:
                return free_and_strdup_warn(&o->shell, argument);

        case SANDBOX_OPTION_PROPERTY:
                return add_property(o, argument);

        case SANDBOX_OPTION_DROP:
                return add_drop(o, argument);

        case SANDBOX_OPTION_SETENV:
                return add_variable(o, argument);

        case SANDBOX_OPTION_STRACE:
                o->strace_args = strv_free(o->strace_args);

                r = strv_split_full(&o->strace_args, argument, WHITESPACE, EXTRACT_UNQUOTE);
                if (r < 0)
                        return log_error_errno(r, "Failed to parse --strace=%s: %m", SANDBOX_SAFE(argument));
                return 0;

        case SANDBOX_OPTION_SETTLE:
                r = parse_sec(argument, &o->settle_usec);
                if (r < 0 || o->settle_usec == 0)
                        return log_error_errno(SYNTHETIC_ERRNO(EINVAL),
                                               "--settle= takes a time above zero, not '%s'.",
                                               SANDBOX_SAFE(argument));

                /* So that multiples of it fit in a timer. */
                o->settle_usec = MIN(o->settle_usec, USEC_PER_YEAR);
                return 0;

        default:
                return 0;
        }
}

int sandbox_options_set_unit(SandboxOptions *o, const char *word) {
        assert(o);
        assert(word);

        if (o->unit || o->files)
                return 0;

        o->unit = strdup(word);
        if (!o->unit)
                return log_oom();

        return 1;
}

static const char* first_option(uint32_t mask) {
        return sandbox_option_to_string(__builtin_ctz(mask));
}

static int check_combination(const SandboxOptions *o) {
        FOREACH_ELEMENT(c, conflicts)
                if ((o->given & c->left) && (o->given & c->right))
                        return log_error_errno(SYNTHETIC_ERRNO(EINVAL), "--%s cannot be combined with --%s.",
                                               first_option(o->given & c->left),
                                               first_option(o->given & c->right));

        if (isempty(o->unit) && !o->files)
                return log_error_errno(SYNTHETIC_ERRNO(EINVAL), "Name a service, or a file with --file=.");
        if (o->unit && o->files)
                return log_error_errno(SYNTHETIC_ERRNO(EINVAL), "Name either a service or --file=, not both.");
        if (o->name && o->unit && !strchr(o->unit, '/'))
                return log_error_errno(SYNTHETIC_ERRNO(EINVAL),
                                       "--name= only applies to a service read from files.");
        if (o->command && (o->given & (INSPECTING|BIT_OF(SHELL))))
                return log_error_errno(SYNTHETIC_ERRNO(EINVAL), "--%s takes no command.",
                                       first_option(o->given & (INSPECTING|BIT_OF(SHELL))));
        if (!o->command && (o->given & DIAGNOSING) && (o->given & BIT_OF(EXEC_START_PRE)))
                return log_error_errno(SYNTHETIC_ERRNO(EINVAL), "--%s with --exec-start-pre needs a command.",
                                       first_option(o->given & DIAGNOSING));
        if (!o->command && (o->given & BIT_OF(GDB)) && !(o->given & BIT_OF(EXEC_START)))
                return log_error_errno(SYNTHETIC_ERRNO(EINVAL), "--gdb needs a command or --exec-start.");
        if ((o->given & BIT_OF(SETTLE)) && !(o->given & DIAGNOSING))
                return log_error_errno(SYNTHETIC_ERRNO(EINVAL), "--settle= only applies to --why and --bisect.");
        if ((o->debugger || o->debugger_args) && !(o->given & BIT_OF(GDB)))
                return log_error_errno(SYNTHETIC_ERRNO(EINVAL),
                                       "--debugger= and --debugger-arguments= only apply to --gdb.");
        if (sd_json_format_enabled(o->json_flags) && !(o->given & (INSPECTING|DIAGNOSING|BIT_OF(PRINT))))
                return log_error_errno(SYNTHETIC_ERRNO(EINVAL),
                                       "--json= only applies to --print, --explain=, --mounts, --why and --bisect.");

        return 0;
}

int sandbox_options_finish(SandboxOptions *o, char * const *words) {
        int r;

        assert(o);

        if (!strv_isempty(words)) {
                r = sandbox_options_set_unit(o, words[0]);
                if (r < 0)
                        return r;

                words += r;
        }

        if (!strv_isempty(words)) {
                o->command = strv_copy(words);
                if (!o->command)
                        return log_oom();
        }

        return check_combination(o);
}
