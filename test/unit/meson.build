# SPDX-License-Identifier: LGPL-2.1-or-later

# One executable for each test-NAME.c
unit_tests = [
        'conf-parser',
        'extract-word',
        'files',
        'json',
        'names',
        'output',
        'parse',
        'path-util',
        'process-util',
        'ptyfwd',
        'sandbox-access',
        'sandbox-options',
        'sandbox-plan',
        'sandbox-tables',
        'sandbox-text',
        'sandbox-unit',
        'sandbox-verdict',
        'shim-arguments',
        'siphash24',
        'strings',
        'unit-name',
]

# The format strings in Check's own macros do not pass these.
check_args = cc.get_supported_arguments('-Wno-format-extra-args', '-Wno-format-signedness')

libsuite = static_library('suite', 'module.c', 'suite.c', c_args : check_args, dependencies : [check, analyze_sandbox_dep])

foreach name : unit_tests
        test(
                name,
                executable(
                        'test-' + name,
                        'test-@0@.c'.format(name),
                        c_args : check_args,
                        link_with : libsuite,
                        dependencies : [check, shim_dep],
                ),
                suite : 'unit',
                timeout : 300,
        )
endforeach
