# SPDX-License-Identifier: LGPL-2.1-or-later

datadir = get_option('datadir')

install_data('bash/sandbox-shell', install_dir : datadir / 'bash-completion/completions')
install_data('fish/sandbox-shell.fish', install_dir : datadir / 'fish/vendor_completions.d')
install_data('zsh/_sandbox-shell', install_dir : get_option('zshcompletiondir') == '' ?
                                                 datadir / 'zsh/site-functions' : get_option('zshcompletiondir'))
