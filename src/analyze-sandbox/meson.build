# SPDX-License-Identifier: LGPL-2.1-or-later

# systemd's build reads this file too, so it only sets variables.

analyze_sandbox_includes = include_directories('.')

analyze_sandbox_sources = files(
        'sandbox-drop-in.c',
        'sandbox-identity.c',
        'sandbox-manager.c',
        'sandbox-options.c',
        'sandbox-service.c',
        'sandbox-setting.c',
        'sandbox-specifier.c',
        'sandbox-text.c',
        'sandbox-unit-file.c',
        'sandbox-unit.c',
)
