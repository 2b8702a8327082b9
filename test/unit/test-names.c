/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <linux/capability.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "af-list.h"
#include "capability-list.h"
#include "errno-list.h"
#include "exit-status.h"
#include "log.h"
#include "nulstr-util.h"
#include "seccomp-util.h"
#include "signal-util.h"
#include "string-util.h"
#include "strv.h"
#include "suite.h"
#include "user-util.h"

TEST(errors) {
        ck_assert_int_eq(errno_from_name("eperm"), EPERM);
        ck_assert_int_eq(errno_from_name("EWOULDBLOCK"), EAGAIN);
        ck_assert_int_eq(errno_from_name("1"), -EINVAL);

        FOREACH_STRING(name, "EAGAIN", "EDEADLK", "EOPNOTSUPP")
                ck_assert_pstr_eq(errno_name_no_fallback(errno_from_name(name)), name);
}

TEST(address_families) {
        ck_assert_pstr_eq(af_to_name(AF_UNIX), "AF_UNIX");
        ck_assert_pstr_eq(af_to_name(AF_NETLINK), "AF_NETLINK");
        ck_assert(!af_to_name(AF_UNSPEC) && !af_to_name(-1) && !af_to_name(1000));
}

TEST(capabilities) {
        for (int i = 0; i <= CAP_LAST_CAP; i++)
                ck_assert_int_eq(capability_from_name(capability_to_name(i)), i);

        ck_assert_pstr_eq(capability_to_name(CAP_NET_ADMIN), "cap_net_admin");
        ck_assert_int_eq(capability_from_name("CAP_KILL"), CAP_KILL);
        ck_assert_int_eq(capability_from_name("62"), 62);
        ck_assert_int_eq(capability_from_name("63"), -EINVAL);
}

TEST(signals) {
        ck_assert_str_eq(signal_to_string(SIGSYS), "SYS");
        ck_assert_str_eq(signal_to_string(SIGRTMIN + 3), "RTMIN+3");
        ck_assert_str_eq(signal_to_string(-1), "-1");
}

TEST(exit_statuses) {
        ck_assert_pstr_eq(exit_status_to_string(200, EXIT_STATUS_SYSTEMD), "CHDIR");
        ck_assert_pstr_eq(exit_status_to_string(226, EXIT_STATUS_SYSTEMD), "NAMESPACE");
        ck_assert_pstr_eq(exit_status_to_string(231, EXIT_STATUS_SYSTEMD), "APPARMOR");
        ck_assert_pstr_eq(exit_status_to_string(243, EXIT_STATUS_SYSTEMD), "CREDENTIALS");

        FOREACH_ARRAY(status, ((int[]) { -1, 1, 223, 256 }), 4)
                ck_assert_ptr_null(exit_status_to_string(*status, EXIT_STATUS_SYSTEMD));
}

TEST(users) {
        _cleanup_free_ char *root = uid_to_name(0), *nameless = gid_to_name(UINT16_MAX);

        ck_assert_str_eq(root, "root");
        ck_assert_str_eq(nameless, "65535");

        FOREACH_STRING(name, "_a-1", "a234567890123456789012345678901")
                ck_assert(valid_user_group_name(name, /* flags= */ 0));
        FOREACH_STRING(name, "", "1a", "-a", "a.b", "a2345678901234567890123456789012")
                ck_assert(!valid_user_group_name(name, /* flags= */ 0));
}

TEST(system_calls) {
        ck_assert_ok(dlopen_libseccomp(LOG_ERR));

        uint32_t arch = sym_seccomp_arch_native();
        _cleanup_free_ char *name = sym_seccomp_syscall_resolve_num_arch(arch, SYS_openat);
        ck_assert_pstr_eq(name, "openat");
}

TEST(system_call_groups) {
        const SyscallFilterSet *set = syscall_filter_set_find("@privileged");
        int n_found = 0;

        ck_assert_ptr_null(syscall_filter_set_find("@unknown"));

        if (access("/usr/bin/systemd-analyze", X_OK) < 0) {
                ck_assert_ptr_null(set);
                return;
        }

        ck_assert_ptr_nonnull(set);
        ck_assert_ptr_nonnull(syscall_filter_set_find("@known"));

        NULSTR_FOREACH(member, set->value) {
                ck_assert_msg(in_charset(member, ALPHANUMERICAL "@_-"), "%s", member);
                n_found += STR_IN_SET(member, "@chown", "setuid", "read");
        }
        ck_assert_int_eq(n_found, 2);
}
