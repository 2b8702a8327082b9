/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "sandbox-finding.h"
#include "sandbox-observer.h"

/* Programs shrug off most refusals. We take one for the cause if the program complains of it and gives up
 * soon after, or if it gives up on the spot. The distances count successful calls on files, sockets and
 * processes. */
#define SANDBOX_COMPLAINT_DISTANCE 300U /* An interpreter may load much to print a backtrace */
#define SANDBOX_GIVING_UP_DISTANCE 12U
#define SANDBOX_ON_THE_SPOT_DISTANCE 1U

/* What ties a refusal to the failure, from the weakest to the strongest. */
typedef enum SandboxLink {
        SANDBOX_LINK_NONE,
        SANDBOX_LINK_LAST_ACT,
        SANDBOX_LINK_ERROR_QUOTED,
        SANDBOX_LINK_OBJECT_NAMED,
        SANDBOX_LINK_BOTH,
        SANDBOX_LINK_KILLED,
} SandboxLink;

typedef struct SandboxCandidate {
        const SandboxRefusal *refusal;
        SandboxLink link;
        uint64_t complaint; /* When it complained */
        bool is_distant;    /* That was long before the end */
        SandboxFinding finding;
} SandboxCandidate;

/* Takes a candidate with its refusal and finding, and fills in the rest. */
void sandbox_find_link(const SandboxObserver *o, SandboxCandidate *c);

/* Whether the program has quoted the error soon after, whatever it did then. */
bool sandbox_has_complained(const SandboxObserver *o, const SandboxCandidate *c);

/* What the C library and common runtimes try in every process. */
bool sandbox_refusal_is_routine(const SandboxRefusal *refusal);

bool sandbox_mentions_any(const char *text, char * const *words);
bool sandbox_is_error_message(const char *text);
