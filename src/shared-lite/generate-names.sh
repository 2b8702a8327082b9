#!/bin/sh
# SPDX-License-Identifier: LGPL-2.1-or-later
#
# Lists the constants of a system header, for inclusion in a table.
# Usage: generate-names.sh af|capability|errno COMPILER...
set -eu

kind=$1
shift

macros=$("$@" -E -dM -D_GNU_SOURCE \
    -include errno.h -include sys/socket.h -include linux/capability.h - </dev/null)

printf '%s\n' "$macros" | LC_ALL=C sort | awk -v kind="$kind" '
    kind == "af" && $2 ~ /^AF_/ && $2 !~ /^AF_(UNSPEC|LOCAL|FILE|ROUTE|MAX)$/ { print "NAME(" $2 ")" }
    kind == "errno" && $2 ~ /^E[A-Z0-9]+$/ { print "NAME(" $2 ")" }
    kind == "capability" && $2 ~ /^CAP_[A-Z_]+$/ && $3 ~ /^[0-9]+$/ {
        print "NAME_WITH_LOWER_CASE(" $2 ", \"" tolower($2) "\")"
    }'
