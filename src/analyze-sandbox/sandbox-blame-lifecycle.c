/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <sys/stat.h>
#include <unistd.h>

#include "alloc-util.h"
#include "exit-status.h"
#include "log.h"
#include "path-util.h"
#include "sandbox-blame.h"
#include "string-util.h"

static int blame_streams(SandboxManager *m, const SandboxService *s, SandboxFinding *f) {
        static const struct {
                const char *key;
                int status;
        } streams[] = {
                { "StandardInput",  EXIT_STDIN  },
                { "StandardOutput", EXIT_STDOUT },
                { "StandardError",  EXIT_STDERR },
        };
        int32_t last_status = 0;

        if (!s->from_files && !s->stale)
                (void) sandbox_manager_get_one(m, s->unit.id, SANDBOX_SERVICE_INTERFACE, "ExecMainStatus",
                                               &last_status);

        FOREACH_ELEMENT(stream, streams) {
                _cleanup_free_ char *value = NULL, *terminal = NULL, *directory = NULL;
                struct stat st;

                const SandboxLine *l = sandbox_unit_last(&s->unit, stream->key);
                if (!l)
                        continue;

                if (sandbox_unit_string(&s->unit, stream->key, &value) < 0 ||
                    sandbox_unit_string(&s->unit, "TTYPath", &terminal) < 0)
                        return -ENOMEM;

                const char *path = startswith(value, "file:") ?: startswith(value, "append:") ?:
                        startswith(value, "truncate:");

                /* The manager creates a file for output, but not its directory. LogsDirectory= may. */
                if (path && stream->status != EXIT_STDIN && path_extract_directory(path, &directory) >= 0 &&
                    sandbox_is_missing(directory) &&
                    (!sandbox_unit_last(&s->unit, "LogsDirectory") || last_status == stream->status))
                        sandbox_blame_missing(f, l, directory);
                else if (path && stream->status == EXIT_STDIN && sandbox_is_missing(path))
                        sandbox_blame_missing(f, l, path);
                else if (startswith(value, "tty") && terminal && sandbox_is_missing(terminal))
                        sandbox_blame_missing(f, sandbox_unit_last(&s->unit, "TTYPath"), terminal);
                else if ((path && stat(path, &st) >= 0 && S_ISDIR(st.st_mode)) ||
                         (!path && last_status == stream->status)) {
                        sandbox_finding_blame(f, l);
                        sandbox_finding_say(f, "%s=%s cannot be opened (%i/%s).", l->key, value, stream->status,
                                            exit_status_to_string(stream->status, EXIT_STATUS_SYSTEMD));
                } else if (last_status == stream->status &&
                           !(path && access(path, stream->status == EXIT_STDIN ? R_OK : W_OK) >= 0) &&
                           !(directory && access(directory, W_OK) >= 0)) {
                        sandbox_finding_blame(f, l);
                        sandbox_finding_say(f, "The service's last start could not open %s.", path);
                }
        }

        return 0;
}

static void blame_second_command(SandboxFinding *f) {
        const SandboxLine *type = sandbox_unit_last(f->unit, "Type"), *last = NULL;
        size_t n = 0;

        SANDBOX_FOREACH_LINE(l, f->unit, "ExecStart") {
                last = l;
                n++;
        }
        if (n < 2 || (type && streq(type->value, "oneshot")))
                return;

        sandbox_finding_say(f, "Only Type=oneshot allows more than one ExecStart=, and a drop-in adds to them.");

        SANDBOX_FOREACH_LINE(l, f->unit, "ExecStart")
                sandbox_finding_blame(f, l);

        sandbox_finding_fix(f, "ExecStart=");
        sandbox_finding_fix(f, "ExecStart=%s", last->written);
}

int sandbox_blame_lifecycle(SandboxManager *m, const SandboxService *s, SandboxFinding *f) {
        assert(s);
        assert(f);

        blame_second_command(f);

        if (blame_streams(m, s, f) < 0)
                return log_oom();

        int r = sandbox_finding_result(f);
        return r < 0 ? log_oom() : r;
}
