# SPDX-License-Identifier: LGPL-2.1-or-later

check = dependency('check', version : '>= 0.15', required : get_option('tests'))
if check.found()
        subdir('unit')
endif

if check.found() or get_option('libfuzzer')
        subdir('fuzz')
endif
