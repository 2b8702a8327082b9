# SPDX-License-Identifier: LGPL-2.1-or-later

xsltproc = find_program('xsltproc', required : get_option('man'))
if not xsltproc.found()
        subdir_done()
endif

# The system's XML catalog maps this name to a local file.
stylesheet = 'http://docbook.sourceforge.net/release/xsl/current/manpages/docbook.xsl'

if run_command(xsltproc, '--nonet', '--noout', stylesheet, check : false).returncode() != 0
        assert(not get_option('man').enabled(), 'The manual needs the DocBook stylesheets (docbook-xsl).')
        subdir_done()
endif

custom_target(
        'sandbox-shell.1',
        input : 'sandbox-shell.xml',
        output : 'sandbox-shell.1',
        command : [
                xsltproc, '--nonet', '--xinclude',
                '--stringparam', 'man.authors.section.enabled', '0',
                '--stringparam', 'man.copyright.section.enabled', '0',
                '--stringparam', 'man.output.quietly', '1',
                '--stringparam', 'man.th.extra1.suppress', '1',
                '--output', '@OUTPUT@', stylesheet, '@INPUT@',
        ],
        install : true,
        install_dir : get_option('mandir') / 'man1',
)
