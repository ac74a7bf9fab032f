# Generated from the corecruxctl command tree. Do not edit: run `make generate`.

set -g __corecruxctl_commands \
    'corecruxctl' \
    'corecruxctl start' \
    'corecruxctl memory' \
    'corecruxctl memory add' \
    'corecruxctl memory search' \
    'corecruxctl memory ls' \
    'corecruxctl memory show' \
    'corecruxctl memory history' \
    'corecruxctl memory edit' \
    'corecruxctl memory pin' \
    'corecruxctl memory rm' \
    'corecruxctl memory undelete' \
    'corecruxctl daemon' \
    'corecruxctl daemon start' \
    'corecruxctl daemon stop' \
    'corecruxctl daemon restart' \
    'corecruxctl daemon status' \
    'corecruxctl daemon logs' \
    'corecruxctl daemon install-service' \
    'corecruxctl daemon uninstall-service' \
    'corecruxctl daemon config' \
    'corecruxctl daemon config list' \
    'corecruxctl daemon config get' \
    'corecruxctl daemon config set' \
    'corecruxctl daemon config unset' \
    'corecruxctl hooks' \
    'corecruxctl hooks install' \
    'corecruxctl hooks status' \
    'corecruxctl hooks uninstall' \
    'corecruxctl completions' \
    'corecruxctl completions install' \
    'corecruxctl completions show'

set -g __corecruxctl_valued \
    'corecruxctl start --url' \
    'corecruxctl start --token' \
    'corecruxctl memory add --confidence' \
    'corecruxctl memory add --horizon' \
    'corecruxctl memory add --if-version' \
    'corecruxctl memory add --url' \
    'corecruxctl memory add --token' \
    'corecruxctl memory search --entity' \
    'corecruxctl memory search --prefix' \
    'corecruxctl memory search --entity-prefix' \
    'corecruxctl memory search --key' \
    'corecruxctl memory search --rank' \
    'corecruxctl memory search --top-k' \
    'corecruxctl memory search --limit' \
    'corecruxctl memory search --token-budget' \
    'corecruxctl memory search --min-confidence' \
    'corecruxctl memory search --as-of' \
    'corecruxctl memory search --url' \
    'corecruxctl memory search --token' \
    'corecruxctl memory ls --entity' \
    'corecruxctl memory ls --prefix' \
    'corecruxctl memory ls --entity-prefix' \
    'corecruxctl memory ls --key' \
    'corecruxctl memory ls --top-k' \
    'corecruxctl memory ls --limit' \
    'corecruxctl memory ls --cursor' \
    'corecruxctl memory ls --url' \
    'corecruxctl memory ls --token' \
    'corecruxctl memory show --url' \
    'corecruxctl memory show --token' \
    'corecruxctl memory history --url' \
    'corecruxctl memory history --token' \
    'corecruxctl memory edit --value' \
    'corecruxctl memory edit --reason' \
    'corecruxctl memory edit --url' \
    'corecruxctl memory edit --token' \
    'corecruxctl memory pin --url' \
    'corecruxctl memory pin --token' \
    'corecruxctl memory rm --url' \
    'corecruxctl memory rm --token' \
    'corecruxctl memory undelete --url' \
    'corecruxctl memory undelete --token' \
    'corecruxctl daemon logs -n' \
    'corecruxctl daemon logs --lines' \
    'corecruxctl hooks install --project' \
    'corecruxctl hooks install --endpoint' \
    'corecruxctl hooks status --project' \
    'corecruxctl hooks uninstall --project' \
    'corecruxctl completions install --shell'

# Is the cursor in the wanted command and, given a test such as `-eq 0`, at such an argument?
function __corecruxctl_in --argument-names wanted place
    set -l found corecruxctl
    set -l position 0
    set -l skip 1
    for word in (commandline -opc)
        if test $skip = 1
            set skip 0
        else if string match -qr -- '^-.' $word
            contains -- "$found $word" $__corecruxctl_valued; and set skip 1
        else if contains -- "$found $word" $__corecruxctl_commands
            set found "$found $word"
        else
            set position (math $position + 1)
        end
    end
    test "$found" = "$wanted"; or return 1
    test -z "$place"; and return 0
    test $skip = 0; and test $position $argv[2..]
end

complete -c corecruxctl -e
complete -c corecruxctl -f
complete -c corecruxctl -s h -l help -d 'Show the help.'

complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl' -eq 0" -a start -d 'Start the daemon and connect your agent to it.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl' -eq 0" -a memory -d 'Add, search, correct and remove facts.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl' -eq 0" -a daemon -d 'Run and configure this machine\'s daemon.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl' -eq 0" -a hooks -d 'Install, check and remove the agent\'s hooks.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl' -eq 0" -a completions -d 'Install shell completions and man pages.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl'" -s V -l version -d 'Show the version.'

complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl start'" -l url -x -d 'The daemon. Default: CRUX_HTTP_URL, the current login, localhost.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl start'" -l token -x -d 'Bearer token. Default: CRUX_AGENT_TOKEN, then the stored login.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl start'" -l no-hooks -d 'Do not install Claude Code\'s hooks.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl start'" -l json -d 'Print the result as JSON.'

complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl memory' -eq 0" -a add -d 'Store a fact, or a new version of one.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl memory' -eq 0" -a search -d 'Find facts as an agent would, best first.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl memory' -eq 0" -a ls -d 'List current facts, newest first.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl memory' -eq 0" -a show -d 'Show one fact in full.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl memory' -eq 0" -a history -d 'Show every version of a fact, oldest first.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl memory' -eq 0" -a edit -d 'Correct a fact; the old value stays in its history.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl memory' -eq 0" -a pin -d 'Pin a fact, so that new sessions are told it first.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl memory' -eq 0" -a rm -d 'Delete one version of a fact; undelete brings it back.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl memory' -eq 0" -a undelete -d 'Bring back a deleted fact; `ls --deleted` lists them.'

complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl memory add'" -l confidence -x -d 'How sure this is.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl memory add'" -l horizon -x -a 'volatile medium stable none' -d 'Goes stale after a day, 35 days, a year, or never.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl memory add'" -l if-version -x -d 'Write only over version N; 0 for a new key.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl memory add'" -l pin -d 'Pin it too.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl memory add'" -l url -x -d 'The daemon. Default: CRUX_HTTP_URL, the current login, localhost.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl memory add'" -l token -x -d 'Bearer token. Default: CRUX_AGENT_TOKEN, then the stored login.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl memory add'" -l json -d 'Print the result as JSON.'

complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl memory search'" -l entity -x -d 'Only this entity.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl memory search'" -l prefix -l entity-prefix -x -d 'Only entities that begin so.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl memory search'" -l key -x -d 'Only this key.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl memory search'" -l rank -x -a 'relevance confidence' -d 'Rarest matching words first, or surest facts first.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl memory search'" -l top-k -l limit -x -d 'The most facts to show.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl memory search'" -l token-budget -x -d 'Show values up to N tokens, and pointers to the rest.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl memory search'" -l min-confidence -x -d 'Leave out facts less sure than this, after decay.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl memory search'" -l as-of -x -d 'What was current then, such as 2026-03-01T12:00:00Z.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl memory search'" -l all-versions -d 'Include versions that were replaced.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl memory search'" -l url -x -d 'The daemon. Default: CRUX_HTTP_URL, the current login, localhost.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl memory search'" -l token -x -d 'Bearer token. Default: CRUX_AGENT_TOKEN, then the stored login.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl memory search'" -l json -d 'Print the result as JSON.'

complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl memory ls'" -l entity -x -d 'Only this entity.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl memory ls'" -l prefix -l entity-prefix -x -d 'Only entities that begin so.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl memory ls'" -l key -x -d 'Only this key.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl memory ls'" -l top-k -l limit -x -d 'The most facts to show.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl memory ls'" -l pinned -d 'Only pinned facts.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl memory ls'" -l deleted -d 'Only deleted facts that can be restored.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl memory ls'" -l all-versions -d 'Include versions that were replaced.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl memory ls'" -l reserved -d 'Include the daemon\'s own entities.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl memory ls'" -l cursor -x -d 'Go on where an earlier page ended.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl memory ls'" -l url -x -d 'The daemon. Default: CRUX_HTTP_URL, the current login, localhost.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl memory ls'" -l token -x -d 'Bearer token. Default: CRUX_AGENT_TOKEN, then the stored login.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl memory ls'" -l json -d 'Print the result as JSON.'

complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl memory show'" -l raw -d 'Print only the value, exactly as stored.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl memory show'" -l url -x -d 'The daemon. Default: CRUX_HTTP_URL, the current login, localhost.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl memory show'" -l token -x -d 'Bearer token. Default: CRUX_AGENT_TOKEN, then the stored login.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl memory show'" -l json -d 'Print the result as JSON.'

complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl memory history'" -l url -x -d 'The daemon. Default: CRUX_HTTP_URL, the current login, localhost.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl memory history'" -l token -x -d 'Bearer token. Default: CRUX_AGENT_TOKEN, then the stored login.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl memory history'" -l json -d 'Print the result as JSON.'

complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl memory edit'" -l value -x -d 'The new value, or - for stdin. Default: open $EDITOR.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl memory edit'" -l reason -x -d 'Why; kept with the new version.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl memory edit'" -l url -x -d 'The daemon. Default: CRUX_HTTP_URL, the current login, localhost.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl memory edit'" -l token -x -d 'Bearer token. Default: CRUX_AGENT_TOKEN, then the stored login.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl memory edit'" -l json -d 'Print the result as JSON.'

complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl memory pin'" -l off -d 'Unpin it.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl memory pin'" -l url -x -d 'The daemon. Default: CRUX_HTTP_URL, the current login, localhost.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl memory pin'" -l token -x -d 'Bearer token. Default: CRUX_AGENT_TOKEN, then the stored login.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl memory pin'" -l json -d 'Print the result as JSON.'

complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl memory rm'" -l dry-run -d 'Show what would happen and change nothing.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl memory rm'" -s y -l yes -d 'Accepted for scripts; rm never asks.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl memory rm'" -l url -x -d 'The daemon. Default: CRUX_HTTP_URL, the current login, localhost.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl memory rm'" -l token -x -d 'Bearer token. Default: CRUX_AGENT_TOKEN, then the stored login.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl memory rm'" -l json -d 'Print the result as JSON.'

complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl memory undelete'" -l url -x -d 'The daemon. Default: CRUX_HTTP_URL, the current login, localhost.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl memory undelete'" -l token -x -d 'Bearer token. Default: CRUX_AGENT_TOKEN, then the stored login.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl memory undelete'" -l json -d 'Print the result as JSON.'

complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl daemon' -eq 0" -a start -d 'Start the daemon in the background, unless it is running.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl daemon' -eq 0" -a stop -d 'Stop the daemon, and keep hooks from starting it again.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl daemon' -eq 0" -a restart -d 'Stop the daemon and start it with the current settings.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl daemon' -eq 0" -a status -d 'Show whether the daemon runs, and where its data is.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl daemon' -eq 0" -a logs -d 'Print the background daemon\'s log.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl daemon' -eq 0" -a install-service -d 'Run the daemon at login, under systemd or launchd.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl daemon' -eq 0" -a uninstall-service -d 'Remove the service; a running daemon goes on without it.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl daemon' -eq 0" -a config -d 'Read and change the daemon\'s settings.'

complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl daemon start'" -l json -d 'Print the result as JSON.'

complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl daemon stop'" -l json -d 'Print the result as JSON.'

complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl daemon restart'" -l json -d 'Print the result as JSON.'

complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl daemon status'" -l json -d 'Print the result as JSON.'

complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl daemon logs'" -s n -l lines -x -d 'How many of the last lines.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl daemon logs'" -s f -l follow -d 'Keep printing new lines until Ctrl-C.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl daemon logs'" -l json -d 'Print JSON; with --follow, one object a line.'

complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl daemon install-service'" -l dry-run -d 'Show what would happen and change nothing.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl daemon install-service'" -l json -d 'Print the result as JSON.'

complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl daemon uninstall-service'" -l dry-run -d 'Show what would happen and change nothing.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl daemon uninstall-service'" -l json -d 'Print the result as JSON.'

complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl daemon config' -eq 0" -a list -d 'Show every setting, its value and where that comes from.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl daemon config' -eq 0" -a get -d 'Print the value that the next start would use.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl daemon config' -eq 0" -a set -d 'Check a value and write it to daemon.yaml.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl daemon config' -eq 0" -a unset -d 'Return a setting to its default.'

complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl daemon config list'" -l json -d 'Print the result as JSON.'

complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl daemon config get'" -l json -d 'Print the result as JSON.'

complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl daemon config set'" -l json -d 'Print the result as JSON.'

complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl daemon config unset'" -l json -d 'Print the result as JSON.'

complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl hooks' -eq 0" -a install -d 'Add our hooks and keep every other setting. Without a flag, for the project in this folder.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl hooks' -eq 0" -a status -d 'Show every hook, when ours last ran and how they failed. Without a flag, for you and for this folder.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl hooks' -eq 0" -a uninstall -d 'Remove our hooks and nothing else. Without a flag, for the project in this folder.'

complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl hooks install'" -l user -d 'Your own settings, which apply in every project.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl hooks install'" -l project -x -a '(__fish_complete_directories)' -d 'One project\'s .claude/settings.local.json. DIR defaults to this folder.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl hooks install'" -l endpoint -x -d 'Also make this the daemon that hooks and commands use.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl hooks install'" -l dry-run -d 'Show what would happen and change nothing.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl hooks install'" -l json -d 'Print the result as JSON.'

complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl hooks status'" -l user -d 'Your own settings, which apply in every project.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl hooks status'" -l project -x -a '(__fish_complete_directories)' -d 'One project\'s .claude/settings.local.json. DIR defaults to this folder.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl hooks status'" -l json -d 'Print the result as JSON.'

complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl hooks uninstall'" -l user -d 'Your own settings, which apply in every project.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl hooks uninstall'" -l project -x -a '(__fish_complete_directories)' -d 'One project\'s .claude/settings.local.json. DIR defaults to this folder.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl hooks uninstall'" -l dry-run -d 'Show what would happen and change nothing.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl hooks uninstall'" -l json -d 'Print the result as JSON.'

complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl completions' -eq 0" -a install -d 'Copy completions and man pages to your own folders.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl completions' -eq 0" -a show -d 'Print a shell\'s completion script.'

complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl completions install'" -l shell -x -a 'bash zsh fish' -d 'Install for this shell instead of your login shell.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl completions install'" -l dry-run -d 'Show what would happen and change nothing.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl completions install'" -s y -l yes -d 'Go ahead without asking.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl completions install'" -l json -d 'Print the result as JSON.'

complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl completions show' -eq 0" -a 'bash zsh fish'
