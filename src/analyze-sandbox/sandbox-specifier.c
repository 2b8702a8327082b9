/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "sd-id128.h"

#include "alloc-util.h"
#include "fileio.h"
#include "format-util.h"
#include "memstream-util.h"
#include "path-util.h"
#include "sandbox-specifier.h"
#include "string-util.h"
#include "unit-name.h"
#include "user-util.h"

#define VERSION_WITH_FRAGMENT_SPECIFIERS 251U /* %d, %y and %Y */
#define VERSION_WITH_XDG_STATE_HOME 254U

static int take(char *s, char **ret) {
        if (!s)
                return -ENOMEM;

        *ret = s;
        return 1;
}

static int expand_fragment(const char *fragment, char specifier, char **ret) {
        _cleanup_free_ char *real = realpath(fragment, /* resolved_path= */ NULL);

        if (specifier == 'y')
                return take(strdup(real ?: fragment), ret);

        int r = path_extract_directory(real ?: fragment, ret);
        if (r < 0)
                return r;

        return 1;
}

/* Returns 0 for a specifier that is the manager's to expand or to reject. */
static int expand_name(const SandboxSpecifiers *s, char specifier, char **ret) {
        _cleanup_free_ char *prefix = NULL, *instance = NULL;
        int r;

        if (strchr("dyY", specifier) && s->version < VERSION_WITH_FRAGMENT_SPECIFIERS)
                return 0;

        r = unit_name_to_prefix(s->unit, &prefix);
        if (r < 0)
                return r;

        r = unit_name_to_instance(s->unit, &instance);
        if (r < 0)
                return r;

        const char *dash = strrchr(prefix, '-'), *last = dash ? dash + 1 : prefix;

        switch (specifier) {

        case 'n':
                return take(strdup(s->unit), ret);

        case 'N':
                return take(strndup(s->unit, strlen(s->unit) - STRLEN(".service")), ret);

        case 'p':
                return take(TAKE_PTR(prefix), ret);

        case 'i':
                return take(strdup(strempty(instance)), ret);

        case 'j':
                return take(strdup(last), ret);

        case 'P':
        case 'I':
        case 'J':
                if (specifier == 'I')
                        r = unit_name_unescape(strempty(instance), ret);
                else
                        r = unit_name_unescape(specifier == 'P' ? prefix : last, ret);
                if (r < 0)
                        return r;

                return 1;

        case 'f':
                r = unit_name_path_unescape(instance ?: prefix, ret);
                if (r < 0)
                        return r;

                return 1;

        case 'y':
        case 'Y':
                return s->fragment ? expand_fragment(s->fragment, specifier, ret) : 0;

        case 'd':
                /* Only the system manager can show the twin's credentials at the service's path. */
                return s->scope == RUNTIME_SCOPE_SYSTEM ? take(path_join("/run/credentials", s->unit), ret) : 0;

        default:
                return 0;
        }
}

/* What to write for a specifier, outside of quotes. */
static int pin_specifier(const SandboxSpecifiers *s, char specifier, SandboxSyntax syntax, char **ret) {
        _cleanup_free_ char *text = NULL;

        int r = expand_name(s, specifier, &text);
        if (r == -ENOMEM)
                return r;

        if (r > 0 && !isempty(text))
                return sandbox_escape_value(text, syntax, ret);

        /* A name that cannot be unescaped makes the manager reject the word, as %Z does, which does not exist.
         * Writing nothing for an empty one could turn the line into a reset; the twin's %i is empty too. */
        return asprintf(ret, "%%%c", r < 0 ? 'Z' : r > 0 ? 'i' : specifier) < 0 ? -ENOMEM : 0;
}

/* A line may repeat a specifier many times, and %y takes a path lookup. */
typedef struct Pinned {
        char *text[128];
} Pinned;

static void pinned_done(Pinned *pinned) {
        FOREACH_ELEMENT(text, pinned->text)
                *text = mfree(*text);
}

int sandbox_specifiers_pin(const SandboxSpecifiers *s, const char *value, SandboxSyntax syntax, char **ret) {
        _cleanup_(memstream_done) MemStream m = {};
        _cleanup_(pinned_done) Pinned pinned = {};
        SandboxSyntax after_colon = syntax;
        char quote = '\0';
        int r;

        assert(s);
        assert(value);
        assert(ret);

        if (syntax == SANDBOX_SYNTAX_PLAIN || !strchr(value, '%'))
                return take(strdup(value), ret);

        if (IN_SET(syntax, SANDBOX_SYNTAX_CREDENTIAL_PATH, SANDBOX_SYNTAX_CREDENTIAL_DATA)) {
                after_colon = syntax == SANDBOX_SYNTAX_CREDENTIAL_PATH ? SANDBOX_SYNTAX_WHOLE :
                        SANDBOX_SYNTAX_PLAIN;
                syntax = SANDBOX_SYNTAX_FIELDS;
        }

        FILE *f = memstream_init(&m);
        if (!f)
                return -ENOMEM;

        for (const char *p = value; *p; p++) {
                /* C escapes are resolved first, so they can make a specifier too. */
                const char *letter = *p == '%' ? p + 1 :
                        syntax == SANDBOX_SYNTAX_C_WORDS ? startswith(p, "\\x25") ?: startswith(p, "\\045") : NULL;

                if (syntax == SANDBOX_SYNTAX_PLAIN)
                        fputc(*p, f);

                else if (letter && (*letter == '%' || ascii_isalpha(*letter))) {
                        p = letter;

                        char **text = pinned.text + *letter;

                        r = *text ? 0 : pin_specifier(s, *letter, syntax, text);
                        if (r < 0)
                                return r;

                        if (quote && strpbrk(*text, "'\""))
                                fprintf(f, "%c%s%c", quote, *text, quote);
                        else
                                fputs(*text, f);

                        if (ftell(f) > (long) LONG_LINE_MAX)
                                return -E2BIG;

                } else if (*p == '\\' && p[1] && syntax != SANDBOX_SYNTAX_WHOLE) {
                        /* Where the backslash is gone before expansion, it does not protect a specifier. */
                        if (p[1] != '%' || syntax == SANDBOX_SYNTAX_C_WORDS) {
                                fputc(*p++, f);
                                fputc(*p, f);
                        }

                } else {
                        if (*p == ':' && syntax != after_colon) {
                                syntax = after_colon;
                                pinned_done(&pinned);
                        } else if (*p == quote)
                                quote = '\0';
                        else if (!quote && strchr("'\"", *p) && sandbox_syntax_has_quotes(syntax))
                                quote = *p;

                        fputc(*p, f);
                }
        }

        return memstream_finalize(&m, ret, /* ret_size= */ NULL);
}

static int user_directory(const char *variable, const char *below_home, const char *suffix, char **ret) {
        const char *value = getenv(variable);
        if (value && path_is_absolute(value))
                return take(path_join(value, suffix), ret);

        const struct passwd *pw = getpwuid(getuid());
        return pw && below_home ? take(path_join(pw->pw_dir, below_home, suffix), ret) : -EBADSLT;
}

static int expand_directory(const SandboxSpecifiers *s, char specifier, char **ret) {
        static const struct {
                char specifier;
                const char *system, *variable, *below_home, *suffix;
        } table[] = {
                { 't', "/run",       "XDG_RUNTIME_DIR", NULL,           NULL  },
                { 'S', "/var/lib",   "XDG_STATE_HOME",  ".local/state", NULL  },
                { 'L', "/var/log",   "XDG_STATE_HOME",  ".local/state", "log" },
                { 'C', "/var/cache", "XDG_CACHE_HOME",  ".cache",       NULL  },
                { 'E', "/etc",       "XDG_CONFIG_HOME", ".config",      NULL  },
                { 'D', "/usr/share", "XDG_DATA_HOME",   ".local/share", NULL  },
        };

        FOREACH_ELEMENT(i, table) {
                if (i->specifier != specifier)
                        continue;

                if (s->scope == RUNTIME_SCOPE_SYSTEM)
                        return take(strdup(i->system), ret);

                if (strchr("SL", specifier) && s->version < VERSION_WITH_XDG_STATE_HOME)
                        return user_directory("XDG_CONFIG_HOME", ".config", i->suffix, ret);

                return user_directory(i->variable, i->below_home, i->suffix, ret);
        }

        return -EBADSLT;
}

static int expand_other(const SandboxSpecifiers *s, char specifier, char **ret) {
        const struct passwd *pw;
        struct utsname u;
        sd_id128_t id;

        switch (specifier) {

        case '%':
                return take(strdup("%"), ret);

        case 'i':
                return take(strdup(""), ret);

        case 'T':
                return take(strdup("/tmp"), ret);

        case 'V':
                return take(strdup("/var/tmp"), ret);

        case 'u':
                return take(uid_to_name(getuid()), ret);

        case 'g':
                return take(gid_to_name(getgid()), ret);

        case 'U':
        case 'G':
                return asprintf(ret, UID_FMT, specifier == 'U' ? getuid() : getgid()) < 0 ? -ENOMEM : 1;

        case 'h':
        case 's':
                pw = getpwuid(getuid());
                return pw ? take(strdup(specifier == 'h' ? pw->pw_dir : pw->pw_shell), ret) : -EBADSLT;

        case 'H':
        case 'l':
        case 'v':
                assert_se(uname(&u) >= 0);
                if (specifier == 'v')
                        return take(strdup(u.release), ret);
                return take(strndup(u.nodename, strcspn(u.nodename, specifier == 'l' ? "." : "")), ret);

        case 'm':
        case 'b':
                if ((specifier == 'm' ? sd_id128_get_machine(&id) : sd_id128_get_boot(&id)) < 0)
                        return -EBADSLT;
                return take(strdup(sd_id128_to_string(id, (char[SD_ID128_STRING_MAX]) {})), ret);

        default:
                return expand_directory(s, specifier, ret);
        }
}

int sandbox_specifiers_resolve(const SandboxSpecifiers *s, const char *word, char **ret) {
        _cleanup_(memstream_done) MemStream m = {};
        int r;

        assert(s);
        assert(word);
        assert(ret);

        if (!strchr(word, '%'))
                return take(strdup(word), ret);

        FILE *f = memstream_init(&m);
        if (!f)
                return -ENOMEM;

        for (const char *p = word; *p; p++) {
                _cleanup_free_ char *text = NULL;

                if (*p != '%' || !(p[1] == '%' || ascii_isalpha(p[1]) || ascii_isdigit(p[1]))) {
                        fputc(*p, f);
                        continue;
                }

                r = expand_other(s, *++p, &text);
                if (r < 0)
                        return r;

                fputs(text, f);
        }

        return memstream_finalize(&m, ret, /* ret_size= */ NULL);
}
