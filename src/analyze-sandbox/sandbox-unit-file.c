/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "alloc-util.h"
#include "conf-parser.h"
#include "fd-util.h"
#include "fileio.h"
#include "log.h"
#include "sandbox-unit-file.h"
#include "string-util.h"
#include "strv.h"
#include "utf8.h"

#define CONTINUATION_EFFORT_MAX (200U * 1000U * 1000U) /* As for 2,000 parts of 100 bytes */
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* config_parse() decides what a file means, but it tells only where an assignment ends, and it reports the
 * lines that it skips in log messages that quote them raw. So it runs silenced, and a second stream follows
 * it to find where each assignment begins and what lay in between. */
typedef struct Reader {
        SandboxUnit *unit;
        const char *path;
        bool headerless;
        int log_level;

        FILE *follower;
        unsigned line;     /* The last one that the follower has read */
        bool mark_seen;
        bool refused;      /* We have logged an error of our own */
} Reader;

static int add_ignored(Reader *reader, unsigned number, const char *key, const char *value, const char *reason) {
        SandboxLine *l;
        int r;

        r = sandbox_unit_add_line(reader->unit, SANDBOX_FROM_FILE, reader->path, number, key, value, &l);
        if (r < 0)
                return r;

        l->ignored = strdup(reason);
        return l->ignored ? 0 : log_oom();
}

typedef struct LogicalLine {
        unsigned begin;
        char first;       /* That is not white space */
        bool invalid_utf8;
        long end;         /* Offset in the file */
} LogicalLine;

/* Returns 0 at the end of the file. */
static int follow_line(Reader *reader, LogicalLine *ret) {
        LogicalLine l = {};
        int r;

        for (bool continued = true; continued; ) {
                _cleanup_free_ char *buffer = NULL;

                r = read_line(reader->follower, LONG_LINE_MAX, &buffer);
                if (r < 0)
                        return r;
                if (r == 0)
                        break;

                reader->line++;

                char *p = buffer;
                if (strspn(skip_leading_chars(p, WHITESPACE), COMMENTS) > 0)
                        continue;

                if (!reader->mark_seen && startswith(p, BYTE_ORDER_MARK)) {
                        p += STRLEN(BYTE_ORDER_MARK);
                        reader->mark_seen = true;
                }

                size_t n = strlen(p), backslashes = 0;
                while (backslashes < n && p[n - 1 - backslashes] == '\\')
                        backslashes++;

                continued = backslashes % 2 == 1;
                p[n - continued] = '\0';

                p = strstrip(p);
                if (isempty(p)) {
                        continued = continued || l.begin == 0;
                        continue;
                }

                if (l.begin == 0) {
                        l.begin = reader->line;
                        l.first = p[0];
                }

                l.invalid_utf8 |= !utf8_is_valid(p);
        }

        l.end = ftell(reader->follower);
        *ret = l;
        return l.begin > 0;
}

/* Follows up to the assignment that ends on the given line, or up to an offset. */
static int follow_until(Reader *reader, unsigned end, long offset, LogicalLine *ret) {
        LogicalLine l = {};
        int r;

        for (;;) {
                r = follow_line(reader, &l);
                if (r < 0)
                        return r;

                /* config_parse() counts one more line if the file ends within a continuation. */
                bool reached = reader->line >= end || (reader->line + 1 == end && feof(reader->follower));
                if (r == 0 || reached || l.end >= offset)
                        break;

                if (l.first != '[' && !strchr(COMMENTS, l.first)) {
                        r = add_ignored(reader, l.begin, "", "", "It is not of the form KEY=VALUE.");
                        if (r < 0)
                                return r;
                }
        }

        *ret = l;
        return 0;
}

static int add_assignment(Reader *reader, unsigned end, const char *section, const char *key, const char *value) {
        LogicalLine l;
        int r;

        r = follow_until(reader, end, LONG_MAX, &l);
        if (r < 0)
                return r;

        if (!section && reader->headerless)
                section = "Service";

        const SandboxSetting *setting = sandbox_setting_find(key);
        const char *home = setting && setting->class == SANDBOX_UNIT ? "Unit" : "Service";

        if (startswith(key, "X-") || strchr(COMMENTS, key[0]) || (section && startswith(section, "X-")))
                return 0;

        if (!streq_ptr(section, home)) {
                if (STRPTR_IN_SET(section, "Unit", "Install") && (!setting || setting->class == SANDBOX_LIFECYCLE))
                        return 0;

                if (streq(home, "Unit"))
                        return add_ignored(reader, l.begin, key, value, "It is not in the [Unit] section.");

                return add_ignored(reader, l.begin, key, value, "It is not in the [Service] section.");
        }

        if (!sandbox_key_is_valid(key))
                return add_ignored(reader, l.begin, "", "", "It does not begin with the name of a setting.");

        return sandbox_unit_add_line(reader->unit, SANDBOX_FROM_FILE, reader->path, l.begin, key, value,
                                     /* ret= */ NULL);
}

static int parse_assignment(CONFIG_PARSER_ARGUMENTS) {
        Reader *reader = ASSERT_PTR(userdata);

        int silenced = log_set_max_level(reader->log_level);
        int r = add_assignment(reader, line, section, lvalue, rvalue);
        log_set_max_level(silenced);

        reader->refused = r < 0;
        return r;
}

static int lookup_any(
                const void *table,
                const char *section,
                const char *lvalue,
                ConfigParserCallback *ret_func,
                int *ret_ltype,
                void **ret_data,
                void *userdata) {

        *ret_func = parse_assignment;
        *ret_ltype = 0;
        *ret_data = NULL;
        return 1;
}

static int finish_file(Reader *reader, SandboxFileKind kind, int parse_error, long offset) {
        LogicalLine l = {};
        int r;

        if (parse_error == -ENOMEM)
                return log_oom();

        if (parse_error == -ENOBUFS) {
                r = follow_line(reader, &l);
                while (r > 0 && l.first == '[')
                        r = follow_line(reader, &l);

                return log_error_errno(parse_error, "%s:%u: Line too long, the limit is 1M.",
                                       SANDBOX_SAFE(reader->path), r > 0 ? l.begin : reader->line + 1);
        }

        r = follow_until(reader, UINT_MAX, parse_error < 0 ? offset : LONG_MAX, &l);
        if (r < 0 || parse_error >= 0)
                return r;

        const char *cause = l.invalid_utf8 ? "Not UTF-8 text" : "Invalid section header";
        unsigned number = l.begin ?: reader->line;

        if (kind != SANDBOX_FILE_DROP_IN)
                return log_error_errno(parse_error, "%s:%u: %s.", SANDBOX_SAFE(reader->path), number, cause);

        _cleanup_free_ char *reason = strjoin(cause, "; the rest of the file is ignored too.");
        if (!reason)
                return log_oom();

        return add_ignored(reader, number, "", "", reason);
}

static bool has_section_header(const char *text, size_t size) {
        bool line_start = true;

        for (size_t i = 0; i < size; i++) {
                if (line_start && text[i] == '[')
                        return true;

                line_start = strchr(NEWLINE, text[i]) ||
                        (line_start && strchr(WHITESPACE BYTE_ORDER_MARK, text[i]));
        }

        return false;
}

/* Refuses what would take long to parse: systemd's parser goes over a continued line anew for each part. */
static int check_effort(const char *path, const char *text, size_t size) {
        size_t start = 0, joined = 0, effort = 0;
        unsigned line = 0, first = 1;

        for (size_t i = 0; i < size; i++) {
                if (!IN_SET(text[i], '\n', '\r', '\0'))
                        continue;

                if (++line > SANDBOX_LINES_MAX)
                        return log_error_errno(SYNTHETIC_ERRNO(E2BIG), "%s:%u: The file has more than %u lines.",
                                               SANDBOX_SAFE(path), line, SANDBOX_LINES_MAX);

                while (IN_SET(text[start], ' ', '\t'))
                        start++;

                if (!IN_SET(text[start], '#', ';')) {
                        first = joined > 0 ? first : line;
                        joined = i > start && text[i - 1] == '\\' ? joined + i - start : 0;
                        effort += joined;
                }

                if (effort > CONTINUATION_EFFORT_MAX)
                        return log_error_errno(SYNTHETIC_ERRNO(ENOBUFS),
                                               "%s:%u: Line too long for the number of its continuations.",
                                               SANDBOX_SAFE(path), first);

                i += text[i] == '\r' && i + 1 < size && text[i + 1] == '\n';
                start = i + 1;
        }

        return 0;
}

int sandbox_unit_parse(SandboxUnit *u, const char *path, SandboxFileKind kind, char *text, size_t size) {
        _cleanup_fclose_ FILE *f = NULL, *follower = NULL;
        int r;

        assert(u);
        assert(path);

        r = check_effort(path, text, size);
        if (r < 0)
                return r;

        f = fmemopen(text, size, "r");
        follower = fmemopen(text, size, "r");
        if (!f || !follower)
                return log_oom();

        const char *file = sandbox_unit_add_file(u, path);
        if (!file)
                return log_oom();

        bool has_header = has_section_header(text, size);
        size_t first = u->n_lines;

        Reader reader = {
                .unit = u,
                .path = file,
                .headerless = kind == SANDBOX_FILE_GIVEN && !has_header,
                .follower = follower,
        };

        reader.log_level = log_set_max_level(LOG_CRIT);
        r = config_parse(u->id, path, f, /* sections= */ NULL, lookup_any, /* table= */ NULL,
                         CONFIG_PARSE_RELAXED, &reader, /* ret_stat= */ NULL);
        log_set_max_level(reader.log_level);
        if (reader.refused)
                return r;

        r = finish_file(&reader, kind, r, ftell(f));
        if (r < 0 || kind != SANDBOX_FILE_GIVEN || memmem(text, size, "[Service]", STRLEN("[Service]")))
                return r;

        /* Some other kind of file would otherwise give a shell with no sandbox at all. */
        for (size_t i = first; i < u->n_lines; i++)
                if (u->lines[i]->setting && !u->lines[i]->ignored)
                        return 0;

        return log_error_errno(SYNTHETIC_ERRNO(ENOEXEC),
                               "%s:1: Not a service: the file has no [Service] section.",
                               SANDBOX_SAFE(path));
}

int sandbox_unit_read(SandboxUnit *u, const char *path, SandboxFileKind kind) {
        _cleanup_free_ char *text = NULL;
        _cleanup_close_ int fd = -EBADF;
        size_t size = 0;

        /* Only a file that the user names may be a pipe to wait for. */
        fd = open(path, O_RDONLY|O_CLOEXEC|O_NOCTTY|(kind == SANDBOX_FILE_GIVEN ? 0 : O_NONBLOCK));
        if (fd < 0 && errno == ENOENT && kind == SANDBOX_FILE_DROP_IN)
                return 0;
        if (fd < 0)
                return log_error_errno(errno, "Failed to open %s: %m", SANDBOX_SAFE(path));

        for (;;) {
                size_t chunk = MAX(size, (size_t) 4096);

                if (size > SANDBOX_FILE_SIZE_MAX)
                        return log_error_errno(SYNTHETIC_ERRNO(EFBIG),
                                               "%s: File too large, the limit is 8M.", SANDBOX_SAFE(path));

                if (!GREEDY_REALLOC(text, size + chunk))
                        return log_oom();

                ssize_t n = read(fd, text + size, chunk);
                if (n < 0 && errno == EISDIR && kind == SANDBOX_FILE_DROP_IN)
                        return 0;
                if (n < 0)
                        return log_error_errno(errno, "Failed to read %s: %m", SANDBOX_SAFE(path));
                if (n == 0)
                        break;

                size += n;
        }

        return sandbox_unit_parse(u, path, kind, text, size);
}
