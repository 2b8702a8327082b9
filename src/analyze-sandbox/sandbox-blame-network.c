/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <arpa/inet.h>
#include <endian.h>
#include <linux/capability.h>
#include <stdio.h>
#include <stdlib.h>

#include "alloc-util.h"
#include "fileio.h"
#include "parse-util.h"
#include "sandbox-blame.h"
#include "stdio-util.h"
#include "string-util.h"
#include "strv.h"

#define FIRST_UNPRIVILEGED_PORT 1024U

typedef struct Endpoint {
        int family;
        uint8_t address[16];
        unsigned port;
        char text[INET6_ADDRSTRLEN];
} Endpoint;

static bool read_endpoint(const union sockaddr_union *a, Endpoint *e) {
        *e = (Endpoint) { .family = a->sa.sa_family };

        if (e->family == AF_INET) {
                memcpy(e->address, &a->in.sin_addr, 4);
                e->port = be16toh(a->in.sin_port);
        } else if (e->family == AF_INET6) {
                bool mapped = memcmp(a->in6.sin6_addr.s6_addr,
                                     (const uint8_t[12]) { [10] = 0xff, [11] = 0xff }, 12) == 0;

                memcpy(e->address, a->in6.sin6_addr.s6_addr + (mapped ? 12 : 0), mapped ? 4 : 16);
                e->family = mapped ? AF_INET : AF_INET6;
                e->port = be16toh(a->in6.sin6_port);
        } else
                return false;

        return inet_ntop(e->family, e->address, e->text, sizeof(e->text));
}

static bool prefix_covers(const char *prefix, const Endpoint *e) {
        static const char* const names[][3] = {
                { "any",        "0.0.0.0/0",      "::/0"      },
                { "localhost",  "127.0.0.0/8",    "::1"       },
                { "link-local", "169.254.0.0/16", "fe80::/64" },
                { "multicast",  "224.0.0.0/4",    "ff00::/8"  },
        };
        unsigned bits = e->family == AF_INET ? 32 : 128;
        char text[INET6_ADDRSTRLEN];
        uint8_t address[16];

        FOREACH_ELEMENT(name, names)
                if (streq(prefix, (*name)[0]))
                        prefix = (*name)[e->family == AF_INET ? 1 : 2];

        size_t n = strcspn(prefix, "/");
        if (snprintf(text, sizeof(text), "%.*s", (int) n, prefix) >= (int) sizeof(text) ||
            inet_pton(e->family, text, address) <= 0 ||
            (prefix[n] == '/' && safe_atou(prefix + n + 1, &bits) < 0) || bits > 128)
                return false;

        for (unsigned i = 0; i < bits; i++)
                if ((address[i / 8] ^ e->address[i / 8]) & (0x80 >> (i % 8)))
                        return false;

        return true;
}

static const SandboxLine* line_covering(const SandboxUnit *u, const char *key, const Endpoint *e) {
        _cleanup_(sandbox_items_done) SandboxItems items = {};

        (void) sandbox_unit_items(u, key, &items);

        FOREACH_ARRAY(i, items.items, items.n)
                if (prefix_covers(i->fields[0], e))
                        return i->line;

        return NULL;
}

/* From the kernel's tables. We connect to nothing. */
static bool host_listens(unsigned port) {
        char listening[sizeof(":FFFF 00000000")];

        xsprintf(listening, ":%04X 00000000", port & 0xffff);

        FOREACH_STRING(path, "/proc/net/tcp", "/proc/net/tcp6", "/proc/net/udp", "/proc/net/udp6") {
                _cleanup_free_ char *table = NULL;

                if (read_full_file(path, &table, /* ret_size= */ NULL) >= 0 && strstr(table, listening))
                        return true;
        }

        return false;
}

static bool host_has_abstract(const SandboxRefusal *refusal) {
        _cleanup_free_ char *table = NULL, *wanted = NULL;
        int length = (int) refusal->address_size - (int) offsetof(struct sockaddr_un, sun_path) - 1;

        return length > 0 && asprintf(&wanted, " @%.*s", length, refusal->address.un.sun_path + 1) >= 0 &&
                read_full_file("/proc/net/unix", &table, /* ret_size= */ NULL) >= 0 && strstr(table, wanted);
}

static void blame_own_network(SandboxFinding *f) {
        if (!sandbox_finding_lift(f, "NetworkNamespacePath"))
                sandbox_finding_lift(f, "PrivateNetwork");
}

static void blame_bind(
                const SandboxScene *s,
                const SandboxRefusal *refusal,
                const Endpoint *e,
                SandboxFinding *f) {

        const SandboxLine *deny = sandbox_restricted_by(s->unit, "SocketBindDeny");

        if (refusal->error == EPERM && deny) {
                sandbox_finding_blame(f, deny);
                sandbox_finding_say(f, "It may not bind to port %u.", e->port);
                sandbox_finding_fix(f, "SocketBindAllow=%u", e->port);
        } else if (refusal->error == EACCES && e->port < FIRST_UNPRIVILEGED_PORT)
                sandbox_blame_capability(sandbox_refusal_privileges(s, refusal), CAP_NET_BIND_SERVICE, f);
        else if (refusal->error == EADDRNOTAVAIL && s->view->own_network) {
                sandbox_finding_say(f, "It has a network of its own, without the address %s.", e->text);
                blame_own_network(f);
        } else if (refusal->error == EADDRINUSE)
                sandbox_finding_say(f, "Something else uses port %u.", e->port);
}

int sandbox_blame_network(const SandboxScene *s, const SandboxRefusal *refusal, SandboxFinding *f) {
        const SandboxLine *deny;
        Endpoint e;

        if (refusal->address.sa.sa_family == AF_UNIX && !refusal->path && s->view->own_network &&
            host_has_abstract(refusal)) {
                sandbox_finding_say(f, "That abstract socket is in the host's network, and the service has one of its own.");
                blame_own_network(f);
        }

        if (!read_endpoint(&refusal->address, &e))
                return sandbox_finding_result(f);

        if (streq(refusal->name, "bind"))
                blame_bind(s, refusal, &e, f);
        else if (s->view->own_network && (refusal->error == ENETUNREACH || host_listens(e.port))) {
                sandbox_finding_say(f, "It has a network of its own, from which it cannot reach the host's %s, port %u.",
                                    e.text, e.port);
                blame_own_network(f);
        } else if (IN_SET(refusal->error, EPERM, EINPROGRESS, ETIMEDOUT, EHOSTUNREACH) &&
                   (deny = line_covering(s->unit, "IPAddressDeny", &e)) &&
                   !line_covering(s->unit, "IPAddressAllow", &e)) {
                sandbox_finding_blame(f, deny);
                sandbox_finding_say(f, "Packets to %s are dropped.", e.text);
                sandbox_finding_fix(f, "IPAddressAllow=%s", e.text);
        } else if (refusal->error == EPERM && sandbox_finding_lift(f, "RestrictNetworkInterfaces"))
                sandbox_finding_say(f, "It may not use the interface that leads to %s.", e.text);
        else if (refusal->error == ECONNREFUSED)
                sandbox_finding_say(f, "Nothing listens at %s, port %u.", e.text, e.port);

        return sandbox_finding_result(f);
}

char* sandbox_address_to_string(const SandboxRefusal *refusal) {
        char *text;
        Endpoint e;

        if (read_endpoint(&refusal->address, &e))
                return asprintf(&text, e.family == AF_INET ? "%s:%u" : "[%s]:%u", e.text, e.port) < 0 ?
                        NULL : text;

        if (refusal->address.sa.sa_family != AF_UNIX)
                return NULL;

        return asprintf(&text, "@%.*s", (int) sizeof(refusal->address.un.sun_path) - 1,
                        refusal->address.un.sun_path + 1) < 0 ? NULL : text;
}
