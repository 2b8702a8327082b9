/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "alloc-util.h"
#include "sandbox-finding.h"
#include "string-util.h"
#include "strv.h"

static int append_line(sd_json_variant **array, const SandboxLine *l) {
        _cleanup_free_ char *value = NULL, *file = NULL;

        value = sandbox_value_to_display(l->key, l->written);
        if (!value)
                return -ENOMEM;

        if (l->file) {
                file = sandbox_escape_unprintable(l->file);
                if (!file)
                        return -ENOMEM;
        }

        return sd_json_variant_append_arraybo(
                        array,
                        SD_JSON_BUILD_PAIR_STRING("key", l->key),
                        SD_JSON_BUILD_PAIR_STRING("value", value),
                        SD_JSON_BUILD_PAIR_STRING("file", file),
                        SD_JSON_BUILD_PAIR_UNSIGNED("line", l->number));
}

int sandbox_finding_to_json(const SandboxFinding *f, sd_json_variant **ret_culprits, char **ret_fix) {
        _cleanup_(sd_json_variant_unrefp) sd_json_variant *culprits = NULL;
        _cleanup_free_ char *fix = NULL;

        STRV_FOREACH(line, f->fix)
                if (!strextend(&fix, fix ? "" : "[Service]\n", *line, "\n"))
                        return -ENOMEM;

        int r = sd_json_variant_new_array(&culprits, /* array= */ NULL, 0);

        FOREACH_ARRAY(l, f->culprits, f->n_culprits)
                if (r >= 0)
                        r = append_line(&culprits, *l);
        if (r < 0)
                return r;

        *ret_culprits = TAKE_PTR(culprits);
        *ret_fix = TAKE_PTR(fix);
        return 0;
}
