/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <signal.h>
#include <sys/socket.h>

#include "module.h"
#include "sandbox-blame.h"
#include "sandbox-verdict.h"
#include "strv.h"

#define _cleanup_finding_ _cleanup_(sandbox_finding_done)

static const struct {
        const char *text, *key;
        unsigned culprit;
        const char *fix;
} lifts[] = {
        { "ProtectHome=yes",                "ProtectHome",           2, "ProtectHome=no"          },
        { "CapabilityBoundingSet=",         "CapabilityBoundingSet", 2, "CapabilityBoundingSet=~" },
        { "RootDirectory=/a",               "RootDirectory",         2, ""                        },
        { "ProtectHome=no",                 "ProtectHome",           0, ""                        },

        /* It can only go if the user exists, and then the rest of what it implies stays. */
        { "DynamicUser=yes",                "PrivateTmp",            2, ""                        },
        { "DynamicUser=yes\nUser=root",     "PrivateTmp",            2,
          "DynamicUser=no|ProtectSystem=strict|ProtectHome=read-only|NoNewPrivileges=yes|RestrictSUIDSGID=yes" },
        { "DynamicUser=yes\nUser=root",     "NoNewPrivileges",       2,
          "DynamicUser=no|ProtectSystem=strict|ProtectHome=read-only|PrivateTmp=yes" },
};

TEST_EACH(lift, lifts) {
        _cleanup_unit_ SandboxUnit u = make_unit(lifts[_i].text);
        _cleanup_finding_ SandboxFinding f = { .unit = &u };

        ck_assert_int_eq(sandbox_finding_lift(&f, lifts[_i].key), lifts[_i].culprit > 0);
        ck_assert_uint_eq(f.n_culprits, lifts[_i].culprit > 0);
        ck_assert_uint_eq(f.culprits ? f.culprits[0]->number : 0, lifts[_i].culprit);
        assert_strv(f.fix, lifts[_i].fix);
}

static const char* const limits[][3] = {
        { "LimitNOFILE=16",      "LimitNOFILE", "LimitNOFILE=32"      },
        { "LimitNOFILE=16:1024", "LimitNOFILE", "LimitNOFILE=32:1024" },
        { "LimitNOFILE=16:20",   "LimitNOFILE", "LimitNOFILE=32"      },
        { "MemoryMax=8M",        "MemoryMax",   "MemoryMax=16M"       },
        { "MemoryMax=5%",        "MemoryMax",   "MemoryMax=infinity"  },
};

TEST_EACH(limit_is_raised, limits) {
        _cleanup_unit_ SandboxUnit u = make_unit(limits[_i][0]);
        _cleanup_finding_ SandboxFinding f = { .unit = &u };

        ck_assert(sandbox_blame_limit(limits[_i][1], &f));
        assert_strv(f.fix, limits[_i][2]);
}

static const char* const restated[][4] = {
        { "InaccessiblePaths=/a -/b '/c d'",           "InaccessiblePaths", NULL, "InaccessiblePaths=|InaccessiblePaths=-/b|InaccessiblePaths=\"/c d\"" },
        { "ReadWriteDirectories=/a /b",                "ReadWritePaths",    "-",  "ReadWritePaths=|ReadWritePaths=-/a|ReadWritePaths=/b" },
        { "BindPaths=/a:/x\nBindReadOnlyPaths=/b:/y",  "BindPaths",         "-",  "BindPaths=|BindPaths=-/a:/x|BindReadOnlyPaths=/b:/y" },
};

TEST_EACH(list_is_restated, restated) {
        _cleanup_unit_ SandboxUnit u = make_unit(restated[_i][0]);
        _cleanup_finding_ SandboxFinding f = { .unit = &u };

        sandbox_finding_fix_list(&f, restated[_i][1], STRV_MAKE("/a"), restated[_i][2]);
        assert_strv(f.fix, restated[_i][3]);
}

TEST(names_from_the_service_stay_text) {
        _cleanup_finding_ SandboxFinding f = {};

        sandbox_finding_fix_word(&f, "ReadWritePaths", /* prefix= */ NULL, "/a\nUser=root", /* suffix= */ NULL);
        sandbox_finding_fix_word(&f, "ReadWritePaths", /* prefix= */ NULL, "/a /%n", /* suffix= */ NULL);
        sandbox_finding_say(&f, "%s", "\033[2J");

        assert_strv(f.fix, "ReadWritePaths=\"/a /%%n\"");
        assert_strv(f.evidence, "\\x1b[2J");
}

TEST(merged_fix_has_no_pointless_line) {
        _cleanup_finding_ SandboxFinding f = {}, later = {};

        FOREACH_STRING(line, "LimitNOFILE=32", "ReadWritePaths=/a", "SystemCallFilter=chown", "CapabilityBoundingSet=CAP_CHOWN")
                sandbox_finding_fix(&f, "%s", line);
        FOREACH_STRING(line, "LimitNOFILE=256", "ReadWritePaths=/b", "SystemCallFilter=", "CapabilityBoundingSet=CAP_KILL")
                sandbox_finding_fix(&later, "%s", line);

        sandbox_finding_merge(&f, &later);
        sandbox_finding_merge(&f, &later);
        assert_strv(f.fix, "ReadWritePaths=/a|CapabilityBoundingSet=CAP_CHOWN|"
                           "LimitNOFILE=256|ReadWritePaths=/b|SystemCallFilter=|CapabilityBoundingSet=CAP_KILL");
}

/* One thing that a command does. Without a call or words, it gets on with its work for a while. */
typedef struct Step {
        const char *call;
        int error; /* 0 if the filter kills it */
        const char *words;
        unsigned progress;
        bool overcome;
} Step;

#define NETLINK   { .call = "socket", .error = EAFNOSUPPORT }
#define NO_FILES  { .call = "pipe2", .error = EMFILE }
#define SAYS(text) { .words = (text) }
#define WORKS(n)  { .progress = (n) }

static const struct {
        Step steps[4];
        SandboxVerdict verdict;
        unsigned culprit;
        size_t n_suspects;
} stories[] = {
        { { NETLINK },                                                  SANDBOX_VERDICT_SETTINGS,  2, 1 },
        { { NETLINK, WORKS(50), SAYS("address family not supported") }, SANDBOX_VERDICT_SETTINGS,  2, 1 },
        { { NETLINK, WORKS(50), SAYS("EAFNOSUPPORT") },                 SANDBOX_VERDICT_SETTINGS,  2, 1 },
        { { NETLINK, SAYS("EAFNOSUPPORT"), { .call = "chown" } },       SANDBOX_VERDICT_SETTINGS,  4, 2 },

        /* Of two refusals, the one that it complains of wins, and otherwise the later. */
        { { NETLINK, NO_FILES, SAYS("Address family not supported") },  SANDBOX_VERDICT_SETTINGS,  2, 2 },
        { { NO_FILES, NETLINK, SAYS("Too many open files") },           SANDBOX_VERDICT_SETTINGS,  3, 2 },
        { { NETLINK, NO_FILES },                                        SANDBOX_VERDICT_SETTINGS,  3, 2 },

        /* A refusal that it has shrugged off is only a suspect. */
        { { NETLINK, WORKS(50), SAYS("Bad configuration") },            SANDBOX_VERDICT_UNKNOWN,   0, 1 },
        { { NETLINK, SAYS("EAFNOSUPPORT"), WORKS(50) },                 SANDBOX_VERDICT_UNKNOWN,   0, 1 },
        { { SAYS("EAFNOSUPPORT"), NETLINK, WORKS(5) },                  SANDBOX_VERDICT_UNKNOWN,   0, 1 },
        { { NETLINK, SAYS("Traceback (most recent call last):") },      SANDBOX_VERDICT_UNKNOWN,   0, 1 },

        { { SAYS("Bad configuration") },                                SANDBOX_VERDICT_ELSEWHERE, 0, 0 },
        { { { .call = "socket", .error = EAFNOSUPPORT, .overcome = true } }, SANDBOX_VERDICT_ELSEWHERE, 0, 0 },
        { { { .call = "clone3", .error = ENOSYS } },                    SANDBOX_VERDICT_ELSEWHERE, 0, 0 },
        { { NETLINK, { .call = "fsync", .error = ENOSPC }, SAYS("No space left on device") }, SANDBOX_VERDICT_ELSEWHERE, 0, 1 },

        /* Nothing explains this one, which does not clear the unit. */
        { { { .call = "fsync", .error = EPERM } },                      SANDBOX_VERDICT_UNKNOWN,   0, 0 },
};

static void observe(SandboxObserver *o, const Step *step) {
        o->now.sequence++;
        o->now.progress += step->progress;

        if (step->call)
                o->refusals[o->n_refusals++] = (SandboxRefusal) {
                        .kind = step->error != 0 ? SANDBOX_CALL_FAILED : SANDBOX_CALL_KILLED,
                        .when = o->now,
                        .name = step->call,
                        .type = sandbox_call_type(step->call),
                        .call.args = { AF_NETLINK },
                        .error = step->error,
                        .overcome = step->overcome,
                        .status = -1,
                };

        if (step->words) {
                SandboxWords *w = o->words + o->n_words++;

                *w = (SandboxWords) { .when = o->now, .destination = SANDBOX_TO_ERROR };
                (void) snprintf(w->text, sizeof(w->text), "%s", step->words);
        }
}

TEST_EACH(ranking, stories) {
        _cleanup_unit_ SandboxUnit u = make_unit("RestrictAddressFamilies=AF_UNIX\nLimitNOFILE=16\nSystemCallFilter=~chown\nRestrictNamespaces=yes");
        _cleanup_(sandbox_diagnosis_done) SandboxDiagnosis d;
        _cleanup_free_ SandboxRefusal *refusals = new(SandboxRefusal, SANDBOX_REFUSALS_MAX);
        _cleanup_free_ SandboxWords *words = new(SandboxWords, SANDBOX_WORDS_MAX);
        SandboxObserver o = { .view.taken = true, .refusals = refusals, .words = words };

        sandbox_diagnosis_init(&d, &u);
        ck_assert(refusals && words);

        FOREACH_ELEMENT(step, stories[_i].steps)
                observe(&o, step);

        ck_assert_ok(sandbox_judge_refusals(&d, &o));
        ck_assert_ok(sandbox_judge_outcome(&d, &o, &(SandboxOutcome) { .end = SANDBOX_COMMAND_FAILED, .exit_status = 1 }));

        ck_assert_int_eq(d.verdict, stories[_i].verdict);
        ck_assert_uint_eq(d.finding.n_culprits, stories[_i].culprit > 0);
        ck_assert_uint_eq(d.finding.culprits ? d.finding.culprits[0]->number : 0, stories[_i].culprit);
        ck_assert_uint_eq(d.n_suspects, stories[_i].n_suspects);
}

static const struct {
        const char *text;
        int signal;
        SandboxVerdict verdict;
        size_t n_suspects;
} deaths[] = {
        { "LimitCPU=1",    SIGXCPU, SANDBOX_VERDICT_SETTINGS, 0 },
        { "LimitFSIZE=1K", SIGXFSZ, SANDBOX_VERDICT_SETTINGS, 0 },
        { "LimitSTACK=8K", SIGSEGV, SANDBOX_VERDICT_UNKNOWN,  1 },
        { "",              SIGSEGV, SANDBOX_VERDICT_UNKNOWN,  0 }, /* Unobserved, so the unit is not cleared */
};

TEST_EACH(death_by_signal, deaths) {
        _cleanup_unit_ SandboxUnit u = make_unit(deaths[_i].text);
        _cleanup_(sandbox_diagnosis_done) SandboxDiagnosis d;
        SandboxOutcome outcome = { .end = SANDBOX_COMMAND_FAILED, .signal = deaths[_i].signal, .exit_status = 128 + deaths[_i].signal };

        sandbox_diagnosis_init(&d, &u);
        ck_assert_ok(sandbox_judge_outcome(&d, /* o= */ NULL, &outcome));
        ck_assert_int_eq(d.verdict, deaths[_i].verdict);
        ck_assert_uint_eq(d.n_suspects, deaths[_i].n_suspects);
}
