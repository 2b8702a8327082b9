# SPDX-License-Identifier: LGPL-2.1-or-later

shared_lite_sources = files(
        'af-list.c',
        'alloc-util.c',
        'ansi-color.c',
        'bus-locator.c',
        'capability-list.c',
        'conf-parser.c',
        'dirent-util.c',
        'dlfcn-util.c',
        'env-file.c',
        'env-util.c',
        'errno-list.c',
        'exit-status.c',
        'extract-word.c',
        'fd-util.c',
        'fileio.c',
        'format-table.c',
        'fs-util.c',
        'io-util.c',
        'libmount-util.c',
        'locale-util.c',
        'log.c',
        'memstream-util.c',
        'pager.c',
        'parse-argument.c',
        'parse-util.c',
        'path-util.c',
        'pidref.c',
        'pretty-print.c',
        'process-util.c',
        'ptyfwd.c',
        'random-util.c',
        'rm-rf.c',
        'seccomp-util.c',
        'signal-util.c',
        'siphash24.c',
        'socket-util.c',
        'string-util.c',
        'strv.c',
        'terminal-util.c',
        'time-util.c',
        'unit-def.c',
        'unit-name.c',
        'user-util.c',
        'utf8.c',
)

foreach kind : ['af', 'capability', 'errno']
        shared_lite_sources += custom_target(
                kind + '-names',
                output : kind + '-names.inc',
                command : [find_program('generate-names.sh'), kind, cc.cmd_array()],
                capture : true,
        )
endforeach

shared_lite_includes = [include_directories('.')]

if libsystemd.version().version_compare('< 257')
        shared_lite_sources += files('json/sd-json.c')
        shared_lite_includes += include_directories('json')
endif

shared_lite_dependencies = [
        libsystemd,
        # systemd's own code says "sd-bus.h", without the directory.
        declare_dependency(
                compile_args : '-isystem' + libsystemd.get_variable(pkgconfig : 'includedir') / 'systemd',
        ),
        # These two are loaded on demand, to keep them out of every start.
        libmount.partial_dependency(compile_args : true, includes : true),
        libseccomp.partial_dependency(compile_args : true, includes : true),
        cc.find_library('dl', required : false),
]

shared_lite_dep = declare_dependency(
        link_with : static_library(
                'shared-lite',
                shared_lite_sources,
                include_directories : shared_lite_includes,
                dependencies : shared_lite_dependencies,
        ),
        include_directories : shared_lite_includes,
        dependencies : shared_lite_dependencies,
)
