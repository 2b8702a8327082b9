# SPDX-License-Identifier: LGPL-2.1-or-later

# Apart from main(), so that tests can link it.
libshim = static_library(
        'shim',
        'shim-arguments.c',
        c_args : '-DPROJECT_VERSION="@0@"'.format(meson.project_version()),
        dependencies : analyze_sandbox_dep,
)

shim_dep = declare_dependency(
        link_with : libshim,
        include_directories : include_directories('.'),
        dependencies : analyze_sandbox_dep,
)

shim_main = files('main.c')
