/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <stdio.h>

#include "alloc-util.h"
#include "errno-list.h"
#include "log.h"
#include "nulstr-util.h"
#include "parse-util.h"
#include "sandbox-filter.h"
#include "seccomp-util.h"
#include "string-util.h"

#if HAVE_SECCOMP

static bool name_covers(const char *name, const char *call) {
        if (name[0] != '@')
                return streq(name, call);

        const SyscallFilterSet *set = syscall_filter_set_find(name);
        if (!set)
                return false;

        NULSTR_FOREACH(member, set->value)
                if (name_covers(member, call))
                        return true;

        return false;
}

static char* library_call_name(uint32_t arch, int number) {
        return dlopen_libseccomp(LOG_DEBUG) >= 0 ? sym_seccomp_syscall_resolve_num_arch(arch, number) : NULL;
}

bool sandbox_arch_is_native(uint32_t arch) {
        return dlopen_libseccomp(LOG_DEBUG) < 0 || arch == sym_seccomp_arch_native();
}

#else

static bool name_covers(const char *name, const char *call) {
        return streq(name, call);
}

static char* library_call_name(uint32_t arch, int number) {
        return NULL;
}

bool sandbox_arch_is_native(uint32_t arch) {
        return true;
}

#endif

char* sandbox_call_name(uint32_t arch, int number) {
        char *name = library_call_name(arch, number);

        return name || asprintf(&name, "%i", number) >= 0 ? name : NULL;
}

/* Returns 0 for "kill". */
static int parse_action(const char *text) {
        unsigned number;

        return safe_atou(text, &number) >= 0 ? (int) number : MAX(errno_from_name(text), 0);
}

/* The action is -1 unless the word that covers the call has one, as in "chown:EPERM". */
static bool find_in_list(const char *list, const char *call, int *ret_action) {
        bool found = false;

        for (const char *p = list; *(p += strspn(p, WHITESPACE)); p += strcspn(p, WHITESPACE)) {
                char word[64];

                if (snprintf(word, sizeof(word), "%.*s", (int) strcspn(p, WHITESPACE), p) >= (int) sizeof(word))
                        continue;

                char *action = strchr(word, ':');
                if (action)
                        *action++ = '\0';

                if (name_covers(word, call)) {
                        *ret_action = action ? parse_action(action) : -1;
                        found = true;
                }
        }

        return found;
}

bool sandbox_calls_contain(const char *list, const char *call) {
        int action;

        return find_in_list(strempty(list), call, &action);
}

const SandboxLine* sandbox_filter_refuses(const SandboxUnit *u, const char *call, int *ret_error) {
        const SandboxLine *refusing = NULL;
        bool first = true;
        int action = -1;

        SANDBOX_FOREACH_LINE(l, u, "SystemCallFilter") {
                bool denies = l->value[0] == '~';

                /* The first line decides what happens to calls that no line names. */
                if (first && !denies && !name_covers("@default", call))
                        refusing = l;
                first = false;

                if (find_in_list(l->value + denies, call, &action))
                        refusing = denies ? l : NULL;
        }

        if (ret_error) {
                const SandboxLine *number = sandbox_unit_last(u, "SystemCallErrorNumber");

                *ret_error = action >= 0 ? action : number ? parse_action(number->value) : 0;
        }

        return refusing;
}
