# shellcheck shell=bash
# Completion for bash. Commands, options and their values are read from --help, so none is listed here.

_sqlattest() {
    local program=${1/#\~/$HOME} word=$2 previous=$3 help choices=
    # bash splits --format=json into three words.
    [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}

    if ((COMP_CWORD == 1)); then
        choices="--help --version $("$program" --help | sed -En 's/^  ([a-z]+)  .*/\1/p')"
    else
        help=$("$program" "${COMP_WORDS[1]}" --help 2>/dev/null)
        local value=
        if [[ $previous =~ ^-[-a-z]+$ ]]; then
            value=$(sed -En "s/^  (-., )?$previous(, --[-a-z]+)? ([^ ])/\\3/p" <<<"$help")
        fi
        case $value in
        *'|'*) choices=$(grep -Eo '[a-z]+(\|[a-z]+)+' <<<"$value" | tr '|' ' ') ;;
        FILE*) ;;
        DIR* | TREE*) compopt +o default -o dirnames 2>/dev/null ;;
        ?*) compopt +o default 2>/dev/null ;;
        *)
            if [[ $word == -* ]]; then
                choices=$(sed -En 's/^  (-., )?(--[-a-z]+).*/\2/p' <<<"$help")
            else
                choices=$(sed -En 's/^Usage: sqlattest [a-z]+ ([a-z]+).*/\1/p' <<<"$help")
            fi
            ;;
        esac
    fi
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -o default -F _sqlattest sqlattest
