# Generated from the corecruxctl command tree. Do not edit: run `make generate`.

_corecruxctl_command() {
    case $1 in
    corecruxctl)
        commands='start login logout whoami use auth token memory daemon hooks completions'
        flags='-V --version -h --help'
        valued='' ;;
    'corecruxctl start')
        commands=''
        flags='--url --token --no-hooks --no-keyring --json --ca-file --insecure -h --help'
        valued='--url --token --ca-file' ;;
    'corecruxctl login')
        commands=''
        flags='--url --token --device --no-hooks --no-keyring --no-verify --strict-verify --no-register --json --ca-file --insecure -h --help'
        valued='--url --token --ca-file' ;;
    'corecruxctl logout')
        commands=''
        flags='--url --all --force --dry-run --json --ca-file --insecure -h --help'
        valued='--url --ca-file' ;;
    'corecruxctl whoami')
        commands=''
        flags='--url --token --json --ca-file --insecure -h --help'
        valued='--url --token --ca-file' ;;
    'corecruxctl use')
        commands=''
        flags='--json -h --help'
        valued='' ;;
    'corecruxctl auth')
        commands='pending approve deny grants revoke headers token'
        flags='-h --help'
        valued='' ;;
    'corecruxctl auth pending')
        commands=''
        flags='--url --token --json --ca-file --insecure -h --help'
        valued='--url --token --ca-file' ;;
    'corecruxctl auth approve')
        commands=''
        flags='--tenant --scope --name --url --token --json --ca-file --insecure -h --help'
        valued='--tenant --scope --name --url --token --ca-file' ;;
    'corecruxctl auth deny')
        commands=''
        flags='--url --token --json --ca-file --insecure -h --help'
        valued='--url --token --ca-file' ;;
    'corecruxctl auth grants')
        commands=''
        flags='--all --url --token --json --ca-file --insecure -h --help'
        valued='--url --token --ca-file' ;;
    'corecruxctl auth revoke')
        commands=''
        flags='--tenant --dry-run -y --yes --url --token --json --ca-file --insecure -h --help'
        valued='--tenant --url --token --ca-file' ;;
    'corecruxctl auth headers')
        commands=''
        flags='--agent --url --token --config-home --json --ca-file --insecure -h --help'
        valued='--agent --url --token --config-home --ca-file' ;;
    'corecruxctl auth token')
        commands=''
        flags='--url --token --json --ca-file --insecure -h --help'
        valued='--url --token --ca-file' ;;
    'corecruxctl token')
        commands='create list revoke'
        flags='-h --help'
        valued='' ;;
    'corecruxctl token create')
        commands=''
        flags='--tenant --scope --expires --agent --url --token --json --ca-file --insecure -h --help'
        valued='--tenant --scope --expires --url --token --ca-file' ;;
    'corecruxctl token list')
        commands=''
        flags='--all --url --token --json --ca-file --insecure -h --help'
        valued='--url --token --ca-file' ;;
    'corecruxctl token revoke')
        commands=''
        flags='--tenant --dry-run -y --yes --url --token --json --ca-file --insecure -h --help'
        valued='--tenant --url --token --ca-file' ;;
    'corecruxctl memory')
        commands='add search ls show history edit pin rm undelete'
        flags='-h --help'
        valued='' ;;
    'corecruxctl memory add')
        commands=''
        flags='--confidence --horizon --if-version --pin --url --token --json --ca-file --insecure -h --help'
        valued='--confidence --horizon --if-version --url --token --ca-file' ;;
    'corecruxctl memory search')
        commands=''
        flags='--entity --prefix --entity-prefix --key --rank --top-k --limit --token-budget --min-confidence --as-of --all-versions --url --token --json --ca-file --insecure -h --help'
        valued='--entity --prefix --entity-prefix --key --rank --top-k --limit --token-budget --min-confidence --as-of --url --token --ca-file' ;;
    'corecruxctl memory ls')
        commands=''
        flags='--entity --prefix --entity-prefix --key --top-k --limit --pinned --deleted --all-versions --reserved --cursor --url --token --json --ca-file --insecure -h --help'
        valued='--entity --prefix --entity-prefix --key --top-k --limit --cursor --url --token --ca-file' ;;
    'corecruxctl memory show')
        commands=''
        flags='--raw --url --token --json --ca-file --insecure -h --help'
        valued='--url --token --ca-file' ;;
    'corecruxctl memory history')
        commands=''
        flags='--url --token --json --ca-file --insecure -h --help'
        valued='--url --token --ca-file' ;;
    'corecruxctl memory edit')
        commands=''
        flags='--value --reason --url --token --json --ca-file --insecure -h --help'
        valued='--value --reason --url --token --ca-file' ;;
    'corecruxctl memory pin')
        commands=''
        flags='--off --url --token --json --ca-file --insecure -h --help'
        valued='--url --token --ca-file' ;;
    'corecruxctl memory rm')
        commands=''
        flags='--dry-run -y --yes --url --token --json --ca-file --insecure -h --help'
        valued='--url --token --ca-file' ;;
    'corecruxctl memory undelete')
        commands=''
        flags='--url --token --json --ca-file --insecure -h --help'
        valued='--url --token --ca-file' ;;
    'corecruxctl daemon')
        commands='init start stop restart status logs install-service uninstall-service config'
        flags='-h --help'
        valued='' ;;
    'corecruxctl daemon init')
        commands=''
        flags='--team --name --host --public-url --tls-cert --tls-key --ca-file --dry-run --json -h --help'
        valued='--name --host --public-url --tls-cert --tls-key --ca-file' ;;
    'corecruxctl daemon start')
        commands=''
        flags='--json -h --help'
        valued='' ;;
    'corecruxctl daemon stop')
        commands=''
        flags='--json -h --help'
        valued='' ;;
    'corecruxctl daemon restart')
        commands=''
        flags='--json -h --help'
        valued='' ;;
    'corecruxctl daemon status')
        commands=''
        flags='--json -h --help'
        valued='' ;;
    'corecruxctl daemon logs')
        commands=''
        flags='-n --lines -f --follow --json -h --help'
        valued='-n --lines' ;;
    'corecruxctl daemon install-service')
        commands=''
        flags='--dry-run --json -h --help'
        valued='' ;;
    'corecruxctl daemon uninstall-service')
        commands=''
        flags='--dry-run --json -h --help'
        valued='' ;;
    'corecruxctl daemon config')
        commands='list get set unset'
        flags='-h --help'
        valued='' ;;
    'corecruxctl daemon config list')
        commands=''
        flags='--json -h --help'
        valued='' ;;
    'corecruxctl daemon config get')
        commands=''
        flags='--json -h --help'
        valued='' ;;
    'corecruxctl daemon config set')
        commands=''
        flags='--json -h --help'
        valued='' ;;
    'corecruxctl daemon config unset')
        commands=''
        flags='--json -h --help'
        valued='' ;;
    'corecruxctl hooks')
        commands='install status uninstall'
        flags='-h --help'
        valued='' ;;
    'corecruxctl hooks install')
        commands=''
        flags='--user --project --endpoint --dry-run --json -h --help'
        valued='--project --endpoint' ;;
    'corecruxctl hooks status')
        commands=''
        flags='--user --project --json -h --help'
        valued=--project ;;
    'corecruxctl hooks uninstall')
        commands=''
        flags='--user --project --dry-run --json -h --help'
        valued=--project ;;
    'corecruxctl completions')
        commands='install show'
        flags='-h --help'
        valued='' ;;
    'corecruxctl completions install')
        commands=''
        flags='--shell --dry-run -y --yes --json -h --help'
        valued=--shell ;;
    'corecruxctl completions show')
        commands=''
        flags='-h --help'
        valued='' ;;
    esac
}

_corecruxctl_value() {
    case $1 in
    'corecruxctl start --ca-file') offer=/file ;;
    'corecruxctl login --ca-file') offer=/file ;;
    'corecruxctl logout --ca-file') offer=/file ;;
    'corecruxctl whoami --ca-file') offer=/file ;;
    'corecruxctl auth pending --ca-file') offer=/file ;;
    'corecruxctl auth approve --ca-file') offer=/file ;;
    'corecruxctl auth deny --ca-file') offer=/file ;;
    'corecruxctl auth grants --ca-file') offer=/file ;;
    'corecruxctl auth revoke --ca-file') offer=/file ;;
    'corecruxctl auth headers --config-home') offer=/directory ;;
    'corecruxctl auth headers --ca-file') offer=/file ;;
    'corecruxctl auth token --ca-file') offer=/file ;;
    'corecruxctl token create --ca-file') offer=/file ;;
    'corecruxctl token list --ca-file') offer=/file ;;
    'corecruxctl token revoke --ca-file') offer=/file ;;
    'corecruxctl memory add --horizon') offer='volatile medium stable none' ;;
    'corecruxctl memory add --ca-file') offer=/file ;;
    'corecruxctl memory search --rank') offer='relevance confidence' ;;
    'corecruxctl memory search --ca-file') offer=/file ;;
    'corecruxctl memory ls --ca-file') offer=/file ;;
    'corecruxctl memory show --ca-file') offer=/file ;;
    'corecruxctl memory history --ca-file') offer=/file ;;
    'corecruxctl memory edit --ca-file') offer=/file ;;
    'corecruxctl memory pin --ca-file') offer=/file ;;
    'corecruxctl memory rm --ca-file') offer=/file ;;
    'corecruxctl memory undelete --ca-file') offer=/file ;;
    'corecruxctl daemon init --tls-cert') offer=/file ;;
    'corecruxctl daemon init --tls-key') offer=/file ;;
    'corecruxctl daemon init --ca-file') offer=/file ;;
    'corecruxctl hooks install --project') offer=/directory ;;
    'corecruxctl hooks status --project') offer=/directory ;;
    'corecruxctl hooks uninstall --project') offer=/directory ;;
    'corecruxctl completions install --shell') offer='bash zsh fish' ;;
    'corecruxctl completions show #'0) offer='bash zsh fish' ;;
    esac
}

_corecruxctl() {
    local typed=$2 line=${COMP_LINE:0:COMP_POINT} words=() word i
    # Bash also splits at = and :, so put back together what no space separates.
    for ((i = 0; i <= COMP_CWORD; i++)); do
        word=${COMP_WORDS[i]}
        if ((i == 0)) || [[ $line == [[:space:]]* ]]; then
            words+=("$word")
        else
            words[${#words[@]} - 1]+=$word
        fi
        line=${line#*"$word"}
    done

    local command=corecruxctl commands flags valued offer='' slot='' position=0 literal=''
    local last=$((${#words[@]} - 1))
    _corecruxctl_command "$command"
    for ((i = 1; i < last; i++)); do
        word=${words[i]}
        if [[ $slot ]]; then
            slot=''
        elif [[ ! $literal && $word == -- ]]; then
            literal=1
        elif [[ ! $literal && $word == -?* ]]; then
            [[ " $valued " == *" $word "* ]] && slot=$word
        elif [[ " $commands " == *" $word "* ]]; then
            command+=" $word"
            _corecruxctl_command "$command"
        else
            position=$((position + 1))
        fi
    done

    word=${words[last]}
    if [[ $slot ]]; then
        _corecruxctl_value "$command $slot"
    elif [[ ! $literal && $word == --*=* ]]; then
        _corecruxctl_value "$command ${word%%=*}"
    elif [[ ! $literal && $word == -* ]]; then
        offer=$flags
    elif [[ $commands ]]; then
        ((position)) || offer=$commands
    else
        _corecruxctl_value "$command #$position"
    fi

    local source=(-W "$offer")
    if [[ $offer == /file || $offer == /directory ]]; then
        source=(-A "${offer#/}")
        compopt -o filenames 2>/dev/null
    fi
    COMPREPLY=()
    while IFS= read -r word; do
        COMPREPLY+=("$word")
    done < <(compgen "${source[@]}" -- "$typed")
}

complete -F _corecruxctl corecruxctl
