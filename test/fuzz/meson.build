# SPDX-License-Identifier: LGPL-2.1-or-later

foreach name : ['quote', 'specifier', 'unit']
        fuzzer = executable(
                'fuzz-' + name,
                'fuzz-@0@.c'.format(name),
                'fuzz.c',
                get_option('libfuzzer') ? [] : 'replay.c',
                link_args : get_option('libfuzzer') ? '-fsanitize=fuzzer' : [],
                dependencies : analyze_sandbox_dep,
        )

        if not get_option('libfuzzer')
                test('corpus-' + name, fuzzer, args : meson.current_source_dir() / 'corpus' / name, suite : 'fuzz')
        endif
endforeach
