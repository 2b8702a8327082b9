# SPDX-License-Identifier: LGPL-2.1-or-later

project(
        'sandbox-shell',
        'c',
        version : '0.1.0',
        license : 'LGPL-2.1-or-later',
        meson_version : '>= 0.56.0',
        default_options : [
                'c_std=gnu17',
                'warning_level=2',
                'buildtype=debugoptimized',
                'b_asneeded=true',
                'b_pie=true',
        ],
)

cc = meson.get_compiler('c')

add_project_arguments(
        '-D_GNU_SOURCE',
        '-DHAVE_LIBMOUNT=1',
        '-DHAVE_SECCOMP=1',
        cc.get_supported_arguments(
                '-Wdate-time',
                '-Wfloat-equal',
                '-Wformat=2',
                '-Wformat-signedness',
                '-Wimplicit-fallthrough=5',
                '-Winit-self',
                '-Wlogical-op',
                '-Wmissing-declarations',
                '-Wmissing-noreturn',
                '-Wmissing-prototypes',
                '-Wnested-externs',
                '-Wold-style-definition',
                '-Wpointer-arith',
                '-Wredundant-decls',
                '-Wshadow',
                '-Wstrict-aliasing=2',
                '-Wstrict-prototypes',
                '-Wundef',
                '-Wwrite-strings',
                '-Wno-missing-field-initializers',
                '-Wno-unused-parameter',
                '-Wno-unused-result',
                '-fdata-sections',
                '-ffunction-sections',
                '-fno-common',
                '-fno-strict-aliasing',
                '-fstack-clash-protection',
                '-fstack-protector-strong',
                '-fvisibility=hidden',
        ),
        language : 'c',
)

# Fortification needs the optimiser and hides calls from the sanitizers. A level that is set already stays.
if (get_option('optimization') not in ['0', 'plain'] and
    get_option('b_sanitize') == 'none' and
    cc.get_define('_FORTIFY_SOURCE', args : ['-O2'] + get_option('c_args')) == '')
        add_project_arguments('-D_FORTIFY_SOURCE=2', language : 'c')
endif

add_project_link_arguments(
        cc.get_supported_link_arguments('-Wl,--gc-sections', '-Wl,-z,noexecstack', '-Wl,-z,now', '-Wl,-z,relro'),
        language : 'c',
)

libsystemd = dependency('libsystemd', version : '>= 247')
libmount = dependency('mount')
libseccomp = dependency('libseccomp')

subdir('src/shared-lite')
subdir('src/analyze-sandbox')

analyze_sandbox_dep = declare_dependency(
        link_with : static_library(
                'analyze-sandbox',
                analyze_sandbox_sources,
                dependencies : shared_lite_dep,
        ),
        include_directories : analyze_sandbox_includes,
        dependencies : shared_lite_dep,
)

subdir('src/shim')

sandbox_shell = executable('sandbox-shell', shim_main, dependencies : shim_dep, install : true)

subdir('man')
subdir('shell-completion')
subdir('test')
