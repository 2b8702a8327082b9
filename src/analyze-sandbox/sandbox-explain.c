/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <stdio.h>

#include "alloc-util.h"
#include "ansi-color.h"
#include "format-table.h"
#include "log.h"
#include "memstream-util.h"
#include "sandbox-explain.h"
#include "sandbox-report.h"
#include "string-util.h"
#include "strv.h"
#include "user-util.h"

static const char* const operation_table[] = {
        [SANDBOX_SEE]     = "see",
        [SANDBOX_READ]    = "read",
        [SANDBOX_WRITE]   = "write",
        [SANDBOX_EXECUTE] = "execute",
};

void sandbox_answer_done(SandboxAnswer *a) {
        assert(a);

        sd_json_variant_unref(a->json);
        free(a->text);
        strv_free(a->cells);
}

static void print_finding(FILE *out, const SandboxFinding *f, const char *fix_title) {
        STRV_FOREACH(line, f->evidence)
                fprintf(out, "      %s\n", *line);

        FOREACH_ARRAY(l, f->culprits, f->n_culprits)
                fprintf(out, "      %s%s%s\n", ansi_highlight(), SANDBOX_FORMAT_LINE(*l), ansi_normal());

        STRV_FOREACH(line, f->fix)
                fprintf(out, "      %*s %s\n", (int) strlen(fix_title), line == f->fix ? fix_title : "",
                        SANDBOX_SAFE(*line));

        if (f->advice)
                fprintf(out, "      %s\n", f->advice);
}

static int finding_to_json(const SandboxFinding *f, bool allowed, sd_json_variant **ret) {
        _cleanup_(sd_json_variant_unrefp) sd_json_variant *culprits = NULL;
        _cleanup_free_ char *fix = NULL;

        int r = sandbox_finding_to_json(f, &culprits, &fix);
        if (r < 0)
                return r;

        return sd_json_buildo(
                        ret,
                        SD_JSON_BUILD_PAIR_BOOLEAN("allowed", allowed),
                        SD_JSON_BUILD_PAIR_VARIANT("culprits", culprits),
                        SD_JSON_BUILD_PAIR_STRV("evidence", f->evidence),
                        SD_JSON_BUILD_PAIR_STRING("fix", fix),
                        SD_JSON_BUILD_PAIR_STRING("advice", f->advice));
}

/* Returns whether it is allowed. */
static int check_operation(
                const SandboxScene *s,
                const char *path,
                SandboxOperation operation,
                SandboxFinding *f) {

        int r;

        r = sandbox_blame_path(s, &s->view->privileges, path, operation, f);
        if (r == 0 && IN_SET(operation, SANDBOX_READ, SANDBOX_WRITE))
                r = sandbox_blame_device(s, path, operation, f);
        if (r != 0)
                return MIN(r, 0);

        /* What it sees may still not be what we see. */
        if (operation == SANDBOX_SEE) {
                r = sandbox_blame_replaced(s, path, f);
                if (r == 0)
                        r = sandbox_blame_unmapped(s, path, f);
        }

        if (r < 0)
                return r;

        return 1;
}

typedef struct Answers {
        sd_json_variant *json[ELEMENTSOF(operation_table)];
        SandboxFinding findings[ELEMENTSOF(operation_table)];
} Answers;

static void answers_done(Answers *a) {
        for (size_t i = 0; i < ELEMENTSOF(operation_table); i++) {
                sd_json_variant_unref(a->json[i]);
                sandbox_finding_done(a->findings + i);
        }
}

static int explain_path(const SandboxScene *s, const char *path, FILE *out, sd_json_variant **array) {
        _cleanup_free_ char *user = uid_to_name(s->view->privileges.uid),
                *shown = sandbox_escape_unprintable(path);
        _cleanup_(answers_done) Answers a = {};
        bool visible = false;
        int r;

        if (!user || !shown)
                return -ENOMEM;

        fprintf(out, "%s%s%s, for %s as user %s:\n", ansi_highlight(), shown, ansi_normal(), s->unit->id,
                SANDBOX_SAFE(user));

        for (SandboxOperation operation = 0; operation < ELEMENTSOF(operation_table); operation++) {
                SandboxFinding *f = a.findings + operation;
                bool repeated = false;

                f->unit = s->unit;

                int allowed = check_operation(s, path, operation, f);
                if (allowed < 0)
                        return allowed;

                if (operation == SANDBOX_SEE)
                        visible = allowed;

                /* Most files are not meant to be executed. */
                if (operation == SANDBOX_EXECUTE && f->n_culprits == 0)
                        f->advice = mfree(f->advice);

                r = finding_to_json(f, allowed, a.json + operation);
                if (r < 0)
                        return r;

                for (const SandboxFinding *earlier = a.findings; earlier < f; earlier++)
                        repeated = repeated || (f->evidence && strv_contains(earlier->evidence, f->evidence[0]) &&
                                                (operation != SANDBOX_WRITE || !f->fix));

                const char *remark = allowed && !visible ? ", as a new file" : "";

                fprintf(out, "  %-8s %s%s%s%s\n", operation_table[operation],
                        allowed ? ansi_highlight_green() : ansi_highlight_red(), yes_no(allowed), ansi_normal(),
                        repeated ? ", as above" : remark);

                if (!repeated)
                        print_finding(out, f, allowed ? "To see the host's:" : "To allow it:");
        }

        return sd_json_variant_append_arraybo(
                        array,
                        SD_JSON_BUILD_PAIR_STRING("path", shown),
                        SD_JSON_BUILD_PAIR_VARIANT("see", a.json[SANDBOX_SEE]),
                        SD_JSON_BUILD_PAIR_VARIANT("read", a.json[SANDBOX_READ]),
                        SD_JSON_BUILD_PAIR_VARIANT("write", a.json[SANDBOX_WRITE]),
                        SD_JSON_BUILD_PAIR_VARIANT("execute", a.json[SANDBOX_EXECUTE]));
}

int sandbox_explain_paths(const SandboxScene *s, char * const *paths, SandboxAnswer *a) {
        _cleanup_(sd_json_variant_unrefp) sd_json_variant *array = NULL;
        _cleanup_(memstream_done) MemStream m = {};
        int r;

        FILE *out = memstream_init(&m);
        if (!out)
                return log_oom();

        STRV_FOREACH(path, paths) {
                if (path != paths)
                        fputc('\n', out);

                r = explain_path(s, *path, out, &array);
                if (r < 0)
                        return log_error_errno(r, "Failed to examine %s: %m", SANDBOX_SAFE(*path));
        }

        r = memstream_finalize(&m, &a->text, /* ret_size= */ NULL);
        if (r >= 0)
                r = sd_json_buildo(&a->json, SD_JSON_BUILD_PAIR_STRING("unit", s->unit->id),
                                   SD_JSON_BUILD_PAIR_VARIANT("paths", array));
        if (r < 0)
                return log_error_errno(r, "Failed to build the answer: %m");

        return 0;
}

int sandbox_answer_print(const SandboxAnswer *a, const SandboxOptions *o) {
        if (sd_json_format_enabled(o->json_flags))
                return sandbox_print_json(a->json, o);

        if (!a->cells) {
                pager_open(o->pager_flags);
                fputs(a->text, stdout);
                return sandbox_flush_answer();
        }

        _cleanup_(table_unrefp) Table *table = table_new("path", "type", "difference", "setting", "line");
        if (!table)
                return log_oom();

        STRV_FOREACH(cell, a->cells) {
                int r = table_add_many(table, TABLE_STRING, *cell);
                if (r < 0)
                        return table_log_add_error(r);
        }

        return table_print_with_pager(table, SD_JSON_FORMAT_OFF, o->pager_flags, /* show_header= */ true);
}
