# Generated from the corecruxctl command tree. Do not edit: run `make generate`.

_corecruxctl_command() {
    case $1 in
    corecruxctl)
        commands='start memory daemon hooks completions'
        flags='-V --version -h --help'
        valued='' ;;
    'corecruxctl start')
        commands=''
        flags='--url --token --no-hooks --json -h --help'
        valued='--url --token' ;;
    'corecruxctl memory')
        commands='add search ls show history edit pin rm undelete'
        flags='-h --help'
        valued='' ;;
    'corecruxctl memory add')
        commands=''
        flags='--confidence --horizon --if-version --pin --url --token --json -h --help'
        valued='--confidence --horizon --if-version --url --token' ;;
    'corecruxctl memory search')
        commands=''
        flags='--entity --prefix --entity-prefix --key --rank --top-k --limit --token-budget --min-confidence --as-of --all-versions --url --token --json -h --help'
        valued='--entity --prefix --entity-prefix --key --rank --top-k --limit --token-budget --min-confidence --as-of --url --token' ;;
    'corecruxctl memory ls')
        commands=''
        flags='--entity --prefix --entity-prefix --key --top-k --limit --pinned --deleted --all-versions --reserved --cursor --url --token --json -h --help'
        valued='--entity --prefix --entity-prefix --key --top-k --limit --cursor --url --token' ;;
    'corecruxctl memory show')
        commands=''
        flags='--raw --url --token --json -h --help'
        valued='--url --token' ;;
    'corecruxctl memory history')
        commands=''
        flags='--url --token --json -h --help'
        valued='--url --token' ;;
    'corecruxctl memory edit')
        commands=''
        flags='--value --reason --url --token --json -h --help'
        valued='--value --reason --url --token' ;;
    'corecruxctl memory pin')
        commands=''
        flags='--off --url --token --json -h --help'
        valued='--url --token' ;;
    'corecruxctl memory rm')
        commands=''
        flags='--dry-run -y --yes --url --token --json -h --help'
        valued='--url --token' ;;
    'corecruxctl memory undelete')
        commands=''
        flags='--url --token --json -h --help'
        valued='--url --token' ;;
    'corecruxctl daemon')
        commands='start stop restart status logs install-service uninstall-service config'
        flags='-h --help'
        valued='' ;;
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
    'corecruxctl memory add --horizon') offer='volatile medium stable none' ;;
    'corecruxctl memory search --rank') offer='relevance confidence' ;;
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
