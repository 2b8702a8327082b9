# SPDX-License-Identifier: LGPL-2.1-or-later

# Prints what the cursor is at (value, unit or command), the scope, and the words of the command so far.
function __sandbox_shell_parse
    set -l words (commandline -opc)
    set -l state unit
    set -l scope --system
    set -l options_ended
    set -e words[1]

    while set -q words[1]
        if set -q options_ended[1]; or not string match -q -- '-*' $words[1]
            test $state = command; and break
            set state command
        else
            switch $words[1]
                case --
                    set options_ended 1
                case --system --user
                    set scope $words[1]
                case --file '--file=*'
                    set state command
            end

            if contains -- $words[1] --file --name -p --property --drop -E --setenv --shell --explain --settle \
                    --json --debugger -A --debugger-arguments
                set -e words[1]
                set -q words[1]; or set state value
            end
        end
        set -e words[1]
    end

    printf '%s\n' $state $scope $words
end

function __sandbox_shell_at
    test (__sandbox_shell_parse)[1] = $argv[1]
end

function __sandbox_shell_takes_options
    test (count (__sandbox_shell_parse)) -eq 2; and not contains -- -- (commandline -opc)
end

function __sandbox_shell_services
    set -l scope (__sandbox_shell_parse)[2]

    if string match -q -- '*/*' (commandline -ct)
        __fish_complete_path (commandline -ct)
        return
    end

    begin
        systemctl $scope list-unit-files --type=service --no-legend --plain --full
        systemctl $scope list-units --all --type=service --no-legend --plain --full
    end 2>/dev/null | awk '$2 != "not-found" { sub(/@\.service$/, "@", $1); print $1 }'
end

function __sandbox_shell_settings
    env PATH=/usr/lib/systemd:/lib/systemd systemd --dump-configuration-items 2>/dev/null |
        awk -F= -v suffix="$argv" '/^\[/ { wanted = $0 == "[Service]" } wanted && NF > 1 { print $1 suffix }'
end

function __sandbox_shell_command
    set -l words (__sandbox_shell_parse)
    set -e words[1..2]

    complete -C(string join -- ' ' (string escape -- $words) (commandline -ct))
end

function __sandbox_shell_option
    complete -c sandbox-shell -n __sandbox_shell_takes_options $argv
end

complete -c sandbox-shell -f
complete -c sandbox-shell -n '__sandbox_shell_at unit' -a '(__sandbox_shell_services)'
complete -c sandbox-shell -n '__sandbox_shell_at command' -a '(__sandbox_shell_command)'

__sandbox_shell_option -s h -l help -d 'Show the help'
__sandbox_shell_option -l version -d 'Show the version'
__sandbox_shell_option -l system -d "Use the system's service manager"
__sandbox_shell_option -l user -d "Use the user's service manager"
__sandbox_shell_option -s q -l quiet -d 'Do not show the summary'
__sandbox_shell_option -l json -x -a 'pretty short off' -d 'Answer in JSON'
__sandbox_shell_option -l no-pager -d 'Do not use a pager'
__sandbox_shell_option -l debugger -x -a '(__fish_complete_command)' -d 'Use this debugger for --gdb'
__sandbox_shell_option -s A -l debugger-arguments -x -d 'Pass these arguments to the debugger'
__sandbox_shell_option -l file -r -F -d 'Read the service from this file'
__sandbox_shell_option -l name -x -a '(__sandbox_shell_services)' -d 'Name of the service read from files'
__sandbox_shell_option -s p -l property -x -a '(__sandbox_shell_settings =)' -d 'Add a line, as a last drop-in would'
__sandbox_shell_option -l drop -x -a '(__sandbox_shell_settings)' -d 'Leave out every line of this setting'
__sandbox_shell_option -s E -l setenv -x -a '(set --export --names)' -d 'Set an environment variable'
__sandbox_shell_option -l shell -r -F -d 'Use this shell'
__sandbox_shell_option -s t -l pty -d 'Always run on a pseudo terminal'
__sandbox_shell_option -s P -l pipe -d 'Never run on a pseudo terminal'
__sandbox_shell_option -l print -d 'Show the plan and run nothing'
__sandbox_shell_option -l no-preflight -d 'Do not explain a failed set-up'
__sandbox_shell_option -l exec-start -d "Run the service's own commands"
__sandbox_shell_option -l exec-start-pre -d "Run the service's preparation first"
__sandbox_shell_option -l force -d 'Allow those beside the running service'
__sandbox_shell_option -l sockets -d "Pass the service's listening sockets"
__sandbox_shell_option -l join -d 'Share the live /tmp/, network and IPC'
__sandbox_shell_option -l host-tools -d "Bring in the host's shell and programs"
__sandbox_shell_option -l strace -d 'Attach strace from outside'
__sandbox_shell_option -l gdb -d 'Attach a debugger from outside'
__sandbox_shell_option -l explain -r -F -d 'Say what the service may do with a path'
__sandbox_shell_option -l mounts -d "Show how mounts differ from the host's"
__sandbox_shell_option -l why -d 'Run once and name the cause of failure'
__sandbox_shell_option -l bisect -d 'Prove cause and fix by loosened runs'
__sandbox_shell_option -l settle -x -d 'Time after which a daemon counts as up'
