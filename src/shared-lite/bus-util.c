/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <sys/socket.h>
#include <unistd.h>

#include "sd-daemon.h"

#include "bus-util.h"
#include "runtime-scope.h"
#include "string-util.h"

static int set_address(sd_bus *bus, const char *runtime_dir) {
        _cleanup_free_ char *address = strdup("unix:path=");

        if (!address)
                return -ENOMEM;

        for (const char *p = runtime_dir; *p; p++)
                if ((strchr(ALPHANUMERICAL "/._-", *p) ? strextendf(&address, "%c", *p) :
                                                         strextendf(&address, "%%%02x", (unsigned) (uint8_t) *p)) < 0)
                        return -ENOMEM;

        if (!strextend(&address, "/systemd/private"))
                return -ENOMEM;

        return sd_bus_set_address(bus, address);
}

/* No bus daemon vouches for the other end, so it has to be root or ourselves. */
static int check_peer(sd_bus *bus) {
        struct ucred peer;
        socklen_t size = sizeof(peer);

        int fd = sd_bus_get_fd(bus);
        if (fd < 0)
                return fd;

        if (getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) < 0)
                return -errno;

        return peer.uid == 0 || peer.uid == geteuid() ? 0 : -EPERM;
}

static int connect_private(const char *runtime_dir, sd_bus **ret) {
        _cleanup_(sd_bus_close_unrefp) sd_bus *bus = NULL;
        int r;

        r = sd_bus_new(&bus);
        if (r < 0)
                return r;

        r = set_address(bus, runtime_dir);
        if (r < 0)
                return r;

        r = sd_bus_start(bus);
        if (r < 0)
                return r;

        r = check_peer(bus);
        if (r < 0)
                return r;

        *ret = TAKE_PTR(bus);
        return 0;
}

int bus_connect_transport_systemd(BusTransport transport, const char *host, RuntimeScope runtime_scope, sd_bus **ret) {
        assert(transport == BUS_TRANSPORT_LOCAL);
        assert(!host);
        assert(ret);

        if (runtime_scope == RUNTIME_SCOPE_USER) {
                const char *runtime_dir = secure_getenv("XDG_RUNTIME_DIR");
                if (runtime_dir)
                        return connect_private(runtime_dir, ret);

                return secure_getenv("DBUS_SESSION_BUS_ADDRESS") ? sd_bus_default_user(ret) : -ENOMEDIUM;
        }

        if (sd_booted() <= 0)
                return log_error_errno(SYNTHETIC_ERRNO(EHOSTDOWN), "systemd is not running as PID 1 on this system.");

        return geteuid() == 0 ? connect_private("/run", ret) : sd_bus_default_system(ret);
}
