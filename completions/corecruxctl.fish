# Generated from the corecruxctl command tree. Do not edit: run `make generate`.

set -g __corecruxctl_commands \
    'corecruxctl' \
    'corecruxctl start' \
    'corecruxctl login' \
    'corecruxctl logout' \
    'corecruxctl whoami' \
    'corecruxctl use' \
    'corecruxctl auth' \
    'corecruxctl auth pending' \
    'corecruxctl auth approve' \
    'corecruxctl auth deny' \
    'corecruxctl auth grants' \
    'corecruxctl auth revoke' \
    'corecruxctl auth headers' \
    'corecruxctl auth token' \
    'corecruxctl token' \
    'corecruxctl token create' \
    'corecruxctl token list' \
    'corecruxctl token revoke' \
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
    'corecruxctl daemon init' \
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
    'corecruxctl start --ca-file' \
    'corecruxctl login --url' \
    'corecruxctl login --token' \
    'corecruxctl login --ca-file' \
    'corecruxctl logout --url' \
    'corecruxctl logout --ca-file' \
    'corecruxctl whoami --url' \
    'corecruxctl whoami --token' \
    'corecruxctl whoami --ca-file' \
    'corecruxctl auth pending --url' \
    'corecruxctl auth pending --token' \
    'corecruxctl auth pending --ca-file' \
    'corecruxctl auth approve --tenant' \
    'corecruxctl auth approve --scope' \
    'corecruxctl auth approve --name' \
    'corecruxctl auth approve --url' \
    'corecruxctl auth approve --token' \
    'corecruxctl auth approve --ca-file' \
    'corecruxctl auth deny --url' \
    'corecruxctl auth deny --token' \
    'corecruxctl auth deny --ca-file' \
    'corecruxctl auth grants --url' \
    'corecruxctl auth grants --token' \
    'corecruxctl auth grants --ca-file' \
    'corecruxctl auth revoke --tenant' \
    'corecruxctl auth revoke --url' \
    'corecruxctl auth revoke --token' \
    'corecruxctl auth revoke --ca-file' \
    'corecruxctl auth headers --agent' \
    'corecruxctl auth headers --url' \
    'corecruxctl auth headers --token' \
    'corecruxctl auth headers --config-home' \
    'corecruxctl auth headers --ca-file' \
    'corecruxctl auth token --url' \
    'corecruxctl auth token --token' \
    'corecruxctl auth token --ca-file' \
    'corecruxctl token create --tenant' \
    'corecruxctl token create --scope' \
    'corecruxctl token create --expires' \
    'corecruxctl token create --url' \
    'corecruxctl token create --token' \
    'corecruxctl token create --ca-file' \
    'corecruxctl token list --url' \
    'corecruxctl token list --token' \
    'corecruxctl token list --ca-file' \
    'corecruxctl token revoke --tenant' \
    'corecruxctl token revoke --url' \
    'corecruxctl token revoke --token' \
    'corecruxctl token revoke --ca-file' \
    'corecruxctl memory add --confidence' \
    'corecruxctl memory add --horizon' \
    'corecruxctl memory add --if-version' \
    'corecruxctl memory add --url' \
    'corecruxctl memory add --token' \
    'corecruxctl memory add --ca-file' \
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
    'corecruxctl memory search --ca-file' \
    'corecruxctl memory ls --entity' \
    'corecruxctl memory ls --prefix' \
    'corecruxctl memory ls --entity-prefix' \
    'corecruxctl memory ls --key' \
    'corecruxctl memory ls --top-k' \
    'corecruxctl memory ls --limit' \
    'corecruxctl memory ls --cursor' \
    'corecruxctl memory ls --url' \
    'corecruxctl memory ls --token' \
    'corecruxctl memory ls --ca-file' \
    'corecruxctl memory show --url' \
    'corecruxctl memory show --token' \
    'corecruxctl memory show --ca-file' \
    'corecruxctl memory history --url' \
    'corecruxctl memory history --token' \
    'corecruxctl memory history --ca-file' \
    'corecruxctl memory edit --value' \
    'corecruxctl memory edit --reason' \
    'corecruxctl memory edit --url' \
    'corecruxctl memory edit --token' \
    'corecruxctl memory edit --ca-file' \
    'corecruxctl memory pin --url' \
    'corecruxctl memory pin --token' \
    'corecruxctl memory pin --ca-file' \
    'corecruxctl memory rm --url' \
    'corecruxctl memory rm --token' \
    'corecruxctl memory rm --ca-file' \
    'corecruxctl memory undelete --url' \
    'corecruxctl memory undelete --token' \
    'corecruxctl memory undelete --ca-file' \
    'corecruxctl daemon init --name' \
    'corecruxctl daemon init --host' \
    'corecruxctl daemon init --public-url' \
    'corecruxctl daemon init --tls-cert' \
    'corecruxctl daemon init --tls-key' \
    'corecruxctl daemon init --ca-file' \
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
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl' -eq 0" -a login -d 'Sign in to a daemon and connect your agent to it.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl' -eq 0" -a logout -d 'Revoke a login and clear every copy of it.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl' -eq 0" -a whoami -d 'Show the stored logins.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl' -eq 0" -a use -d 'Make a stored login the current one.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl' -eq 0" -a auth -d 'Approve devices, end their access, and print credentials.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl' -eq 0" -a token -d 'Create, list and revoke tokens for scripts and CI.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl' -eq 0" -a memory -d 'Add, search, correct and remove facts.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl' -eq 0" -a daemon -d 'Run and configure this machine\'s daemon.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl' -eq 0" -a hooks -d 'Install, check and remove the agent\'s hooks.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl' -eq 0" -a completions -d 'Install shell completions and man pages.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl'" -s V -l version -d 'Show the version.'

complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl start'" -l url -x -d 'The daemon. Default: CRUX_HTTP_URL, the current login, localhost.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl start'" -l token -x -d 'Bearer token, or - for stdin. Default: CRUX_AGENT_TOKEN, the login.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl start'" -l no-hooks -d 'Do not install Claude Code\'s hooks.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl start'" -l no-keyring -d 'Keep the secret in credentials.json, as CRUX_KEYRING=off does.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl start'" -l json -d 'Print the result as JSON.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl start'" -l ca-file -r -F -d 'Trust this PEM certificate authority.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl start'" -l insecure -d 'Allow credentials over plain HTTP to any host.'

complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl login'" -l url -x -d 'The daemon. Default: CRUX_HTTP_URL, the current login, localhost.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl login'" -l token -x -d 'Bearer token, or - for stdin. Default: CRUX_AGENT_TOKEN, the login.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl login'" -l device -d 'Sign in with a code that an admin approves.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl login'" -l no-hooks -d 'Do not install Claude Code\'s hooks.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl login'" -l no-keyring -d 'Keep the secret in credentials.json, as CRUX_KEYRING=off does.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl login'" -l no-verify -d 'Skip the MCP and round-trip checks.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl login'" -l strict-verify -d 'Accepted for compatibility: a failed check always fails.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl login'" -l no-register -d 'Accepted for compatibility.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl login'" -l json -d 'Print the result as JSON.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl login'" -l ca-file -r -F -d 'Trust this PEM certificate authority.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl login'" -l insecure -d 'Allow credentials over plain HTTP to any host.'

complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl logout'" -l url -x -d 'The daemon to log out of.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl logout'" -l all -d 'Log out of every daemon.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl logout'" -l force -d 'Forget a login even if its keyring does not answer.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl logout'" -l dry-run -d 'Show what would happen and change nothing.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl logout'" -l json -d 'Print the result as JSON.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl logout'" -l ca-file -r -F -d 'Trust this PEM certificate authority.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl logout'" -l insecure -d 'Allow credentials over plain HTTP to any host.'

complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl whoami'" -l url -x -d 'Show only this daemon.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl whoami'" -l token -x -d 'Ask the daemon about this token; - for stdin.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl whoami'" -l json -d 'Print the result as JSON.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl whoami'" -l ca-file -r -F -d 'Trust this PEM certificate authority.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl whoami'" -l insecure -d 'Allow credentials over plain HTTP to any host.'

complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl use'" -l json -d 'Print the result as JSON.'

complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl auth' -eq 0" -a pending -d 'List the devices that wait for approval.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl auth' -eq 0" -a approve -d 'Let a waiting device in, with no more than your own access.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl auth' -eq 0" -a deny -d 'Turn a waiting device away.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl auth' -eq 0" -a grants -d 'List signed-in devices: an admin\'s tenants\', or your own.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl auth' -eq 0" -a revoke -d 'Sign a device or person out at once, without asking.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl auth' -eq 0" -a headers -d 'Print an agent\'s HTTP headers as a JSON object.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl auth' -eq 0" -a token -d 'Print your own access token, for the /activate page or curl.'

complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl auth pending'" -l url -x -d 'The daemon. Default: CRUX_HTTP_URL, the current login, localhost.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl auth pending'" -l token -x -d 'Bearer token, or - for stdin. Default: CRUX_AGENT_TOKEN, the login.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl auth pending'" -l json -d 'Print the result as JSON.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl auth pending'" -l ca-file -r -F -d 'Trust this PEM certificate authority.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl auth pending'" -l insecure -d 'Allow credentials over plain HTTP to any host.'

complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl auth approve'" -l tenant -x -d 'The tenant it works in; * for all. Default: yours.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl auth approve'" -l scope -x -d 'What it may do; repeat, or use commas. Default: the memory scopes.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl auth approve'" -l name -x -d 'Whose device it is. Default: a new identity.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl auth approve'" -l url -x -d 'The daemon. Default: CRUX_HTTP_URL, the current login, localhost.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl auth approve'" -l token -x -d 'Bearer token, or - for stdin. Default: CRUX_AGENT_TOKEN, the login.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl auth approve'" -l json -d 'Print the result as JSON.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl auth approve'" -l ca-file -r -F -d 'Trust this PEM certificate authority.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl auth approve'" -l insecure -d 'Allow credentials over plain HTTP to any host.'

complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl auth deny'" -l url -x -d 'The daemon. Default: CRUX_HTTP_URL, the current login, localhost.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl auth deny'" -l token -x -d 'Bearer token, or - for stdin. Default: CRUX_AGENT_TOKEN, the login.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl auth deny'" -l json -d 'Print the result as JSON.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl auth deny'" -l ca-file -r -F -d 'Trust this PEM certificate authority.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl auth deny'" -l insecure -d 'Allow credentials over plain HTTP to any host.'

complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl auth grants'" -l all -d 'Include revoked and expired ones.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl auth grants'" -l url -x -d 'The daemon. Default: CRUX_HTTP_URL, the current login, localhost.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl auth grants'" -l token -x -d 'Bearer token, or - for stdin. Default: CRUX_AGENT_TOKEN, the login.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl auth grants'" -l json -d 'Print the result as JSON.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl auth grants'" -l ca-file -r -F -d 'Trust this PEM certificate authority.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl auth grants'" -l insecure -d 'Allow credentials over plain HTTP to any host.'

complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl auth revoke'" -l tenant -x -d 'Only in this tenant.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl auth revoke'" -l dry-run -d 'Show what would happen and change nothing.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl auth revoke'" -s y -l yes -d 'Accepted for scripts; revoking never asks.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl auth revoke'" -l url -x -d 'The daemon. Default: CRUX_HTTP_URL, the current login, localhost.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl auth revoke'" -l token -x -d 'Bearer token, or - for stdin. Default: CRUX_AGENT_TOKEN, the login.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl auth revoke'" -l json -d 'Print the result as JSON.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl auth revoke'" -l ca-file -r -F -d 'Trust this PEM certificate authority.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl auth revoke'" -l insecure -d 'Allow credentials over plain HTTP to any host.'

complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl auth headers'" -l agent -x -d 'The agent, such as claude.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl auth headers'" -l url -x -d 'The daemon. Default: CRUX_HTTP_URL, the current login, localhost.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl auth headers'" -l token -x -d 'Bearer token, or - for stdin. Default: CRUX_AGENT_TOKEN, the login.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl auth headers'" -l config-home -x -a '(__fish_complete_directories)' -d 'Use this in place of XDG_CONFIG_HOME.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl auth headers'" -l json -d 'No effect: the result is always JSON.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl auth headers'" -l ca-file -r -F -d 'Trust this PEM certificate authority.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl auth headers'" -l insecure -d 'Allow credentials over plain HTTP to any host.'

complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl auth token'" -l url -x -d 'The daemon. Default: CRUX_HTTP_URL, the current login, localhost.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl auth token'" -l token -x -d 'Bearer token, or - for stdin. Default: CRUX_AGENT_TOKEN, the login.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl auth token'" -l json -d 'Print the result as JSON.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl auth token'" -l ca-file -r -F -d 'Trust this PEM certificate authority.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl auth token'" -l insecure -d 'Allow credentials over plain HTTP to any host.'

complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl token' -eq 0" -a create -d 'Create a token and print it, this once.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl token' -eq 0" -a list -d 'List the tokens, without their secrets.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl token' -eq 0" -a revoke -d 'End a token at once, without asking.'

complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl token create'" -l tenant -x -d 'The tenant it works in; * for all. Default: yours.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl token create'" -l scope -x -d 'What it may do; repeat, or use commas. Default: the memory scopes.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl token create'" -l expires -x -d '90d, 12h, 30m, 45s, its last day (YYYY-MM-DD) or never.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl token create'" -l agent -d 'For an agent: memory scopes at most.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl token create'" -l url -x -d 'The daemon. Default: CRUX_HTTP_URL, the current login, localhost.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl token create'" -l token -x -d 'Bearer token, or - for stdin. Default: CRUX_AGENT_TOKEN, the login.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl token create'" -l json -d 'Print the result as JSON.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl token create'" -l ca-file -r -F -d 'Trust this PEM certificate authority.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl token create'" -l insecure -d 'Allow credentials over plain HTTP to any host.'

complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl token list'" -l all -d 'Include revoked and expired ones.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl token list'" -l url -x -d 'The daemon. Default: CRUX_HTTP_URL, the current login, localhost.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl token list'" -l token -x -d 'Bearer token, or - for stdin. Default: CRUX_AGENT_TOKEN, the login.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl token list'" -l json -d 'Print the result as JSON.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl token list'" -l ca-file -r -F -d 'Trust this PEM certificate authority.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl token list'" -l insecure -d 'Allow credentials over plain HTTP to any host.'

complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl token revoke'" -l tenant -x -d 'Only in this tenant.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl token revoke'" -l dry-run -d 'Show what would happen and change nothing.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl token revoke'" -s y -l yes -d 'Accepted for scripts; revoking never asks.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl token revoke'" -l url -x -d 'The daemon. Default: CRUX_HTTP_URL, the current login, localhost.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl token revoke'" -l token -x -d 'Bearer token, or - for stdin. Default: CRUX_AGENT_TOKEN, the login.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl token revoke'" -l json -d 'Print the result as JSON.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl token revoke'" -l ca-file -r -F -d 'Trust this PEM certificate authority.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl token revoke'" -l insecure -d 'Allow credentials over plain HTTP to any host.'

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
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl memory add'" -l token -x -d 'Bearer token, or - for stdin. Default: CRUX_AGENT_TOKEN, the login.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl memory add'" -l json -d 'Print the result as JSON.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl memory add'" -l ca-file -r -F -d 'Trust this PEM certificate authority.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl memory add'" -l insecure -d 'Allow credentials over plain HTTP to any host.'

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
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl memory search'" -l token -x -d 'Bearer token, or - for stdin. Default: CRUX_AGENT_TOKEN, the login.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl memory search'" -l json -d 'Print the result as JSON.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl memory search'" -l ca-file -r -F -d 'Trust this PEM certificate authority.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl memory search'" -l insecure -d 'Allow credentials over plain HTTP to any host.'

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
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl memory ls'" -l token -x -d 'Bearer token, or - for stdin. Default: CRUX_AGENT_TOKEN, the login.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl memory ls'" -l json -d 'Print the result as JSON.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl memory ls'" -l ca-file -r -F -d 'Trust this PEM certificate authority.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl memory ls'" -l insecure -d 'Allow credentials over plain HTTP to any host.'

complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl memory show'" -l raw -d 'Print only the value, exactly as stored.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl memory show'" -l url -x -d 'The daemon. Default: CRUX_HTTP_URL, the current login, localhost.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl memory show'" -l token -x -d 'Bearer token, or - for stdin. Default: CRUX_AGENT_TOKEN, the login.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl memory show'" -l json -d 'Print the result as JSON.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl memory show'" -l ca-file -r -F -d 'Trust this PEM certificate authority.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl memory show'" -l insecure -d 'Allow credentials over plain HTTP to any host.'

complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl memory history'" -l url -x -d 'The daemon. Default: CRUX_HTTP_URL, the current login, localhost.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl memory history'" -l token -x -d 'Bearer token, or - for stdin. Default: CRUX_AGENT_TOKEN, the login.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl memory history'" -l json -d 'Print the result as JSON.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl memory history'" -l ca-file -r -F -d 'Trust this PEM certificate authority.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl memory history'" -l insecure -d 'Allow credentials over plain HTTP to any host.'

complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl memory edit'" -l value -x -d 'The new value, or - for stdin. Default: open $EDITOR.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl memory edit'" -l reason -x -d 'Why; kept with the new version.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl memory edit'" -l url -x -d 'The daemon. Default: CRUX_HTTP_URL, the current login, localhost.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl memory edit'" -l token -x -d 'Bearer token, or - for stdin. Default: CRUX_AGENT_TOKEN, the login.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl memory edit'" -l json -d 'Print the result as JSON.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl memory edit'" -l ca-file -r -F -d 'Trust this PEM certificate authority.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl memory edit'" -l insecure -d 'Allow credentials over plain HTTP to any host.'

complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl memory pin'" -l off -d 'Unpin it.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl memory pin'" -l url -x -d 'The daemon. Default: CRUX_HTTP_URL, the current login, localhost.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl memory pin'" -l token -x -d 'Bearer token, or - for stdin. Default: CRUX_AGENT_TOKEN, the login.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl memory pin'" -l json -d 'Print the result as JSON.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl memory pin'" -l ca-file -r -F -d 'Trust this PEM certificate authority.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl memory pin'" -l insecure -d 'Allow credentials over plain HTTP to any host.'

complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl memory rm'" -l dry-run -d 'Show what would happen and change nothing.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl memory rm'" -s y -l yes -d 'Accepted for scripts; rm never asks.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl memory rm'" -l url -x -d 'The daemon. Default: CRUX_HTTP_URL, the current login, localhost.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl memory rm'" -l token -x -d 'Bearer token, or - for stdin. Default: CRUX_AGENT_TOKEN, the login.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl memory rm'" -l json -d 'Print the result as JSON.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl memory rm'" -l ca-file -r -F -d 'Trust this PEM certificate authority.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl memory rm'" -l insecure -d 'Allow credentials over plain HTTP to any host.'

complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl memory undelete'" -l url -x -d 'The daemon. Default: CRUX_HTTP_URL, the current login, localhost.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl memory undelete'" -l token -x -d 'Bearer token, or - for stdin. Default: CRUX_AGENT_TOKEN, the login.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl memory undelete'" -l json -d 'Print the result as JSON.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl memory undelete'" -l ca-file -r -F -d 'Trust this PEM certificate authority.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl memory undelete'" -l insecure -d 'Allow credentials over plain HTTP to any host.'

complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl daemon' -eq 0" -a init -d 'Turn the local daemon into a shared one, with you as its admin.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl daemon' -eq 0" -a start -d 'Start the daemon in the background, unless it is running.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl daemon' -eq 0" -a stop -d 'Stop the daemon, and keep hooks from starting it again.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl daemon' -eq 0" -a restart -d 'Stop the daemon and start it with the current settings.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl daemon' -eq 0" -a status -d 'Show whether the daemon runs, and where its data is.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl daemon' -eq 0" -a logs -d 'Print the background daemon\'s log.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl daemon' -eq 0" -a install-service -d 'Run the daemon at login, under systemd or launchd.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl daemon' -eq 0" -a uninstall-service -d 'Remove the service; a running daemon goes on without it.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl daemon' -eq 0" -a config -d 'Read and change the daemon\'s settings.'

complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl daemon init'" -l team -d 'Share this machine\'s daemon.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl daemon init'" -l name -x -d 'Your name on it. Default: your account\'s.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl daemon init'" -l host -x -d 'Listen here, not only on loopback.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl daemon init'" -l public-url -x -d 'The URL that teammates use.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl daemon init'" -l tls-cert -r -F -d 'Serve TLS with this PEM certificate chain.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl daemon init'" -l tls-key -r -F -d 'Its PEM private key.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl daemon init'" -l ca-file -r -F -d 'The private CA that signed the certificate.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl daemon init'" -l dry-run -d 'Show what would happen and change nothing.'
complete -c corecruxctl -n "__corecruxctl_in 'corecruxctl daemon init'" -l json -d 'Print the result as JSON.'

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
