# Bash completion for tacho. Commands and options are read from --help, so they cannot go stale.
# shellcheck shell=bash

# Offers the lines of stdin that begin with the word at the cursor, after an optional prefix.
_tacho_offer() {
    local line
    while IFS= read -r line; do
        [[ ${1-}$line == "$cur"* ]] && COMPREPLY+=("${1-}$line")
    done
}

_tacho_choices() {
    _tacho_offer < <(printf '%s\n' "$@")
}

# Prints a command's options, one a line, each followed by its value's name if it takes one.
_tacho_options() {
    "$tacho" "$command" --help 2>/dev/null | grep -E '^ +-' |
        grep -oE -- '(-[a-z], )?--[a-z-]+( [A-Z]+\b)?' |
        sed -E 's/^(-[a-z]), (--[a-z-]+)(.*)/\1\3\n\2\3/'
}

_tacho_takes_value() {
    [[ $'\n'$options == *$'\n'"$1 "* ]]
}

_tacho_value() {
    case $command:$prev in
    *:-o | *:--output) _filedir -d ;;
    *:-e | *:--events)
        _tacho_offer "${cur%"${cur##*,}"}" < <("$tacho" events 2>/dev/null | cut -d ' ' -f 1)
        __ltrim_colon_completions "$cur"
        ;;
    *:--roofs) _filedir ;;
    *:--flops) _tacho_choices auto light counters blas code off ;;
    *:--phase) _tacho_choices compute parallel serial idle ;;
    *:--measure) _tacho_choices wall cpu instructions ;;
    top:--by) _tacho_choices thread rank ;;
    *:--by) _tacho_choices thread rank host core socket job ;;
    report:--format) _tacho_choices table json csv html trace prometheus folded pprof ;;
    compare:--format) _tacho_choices table json html ;;
    check:--format) _tacho_choices table json prometheus ;;
    *:--format) _tacho_choices table json ;;
    esac
}

# Prints the index in COMP_WORDS of the profiled command, or fails if it has not begun.
_tacho_profiled_command() {
    local at joined='' index=0
    for ((at = 2; at <= cword; at++)); do
        if [[ ${words[at]} == -- ]] && ((at < cword)); then
            ((at++))
            break
        fi
        [[ ${words[at]} == -* ]] || break
        _tacho_takes_value "${words[at]}" && ((at++))
    done
    ((at <= cword)) || return
    # COMP_WORDS is also split at colons and equals signs.
    local IFS=
    while [[ $joined != "${words[*]:0:at}" ]] && ((index < COMP_CWORD)); do
        joined+=${COMP_WORDS[index++]}
    done
    echo "$index"
}

_tacho() {
    # shellcheck disable=SC2034 # split is set by _init_completion
    local cur prev words cword split tacho=$1 command options offset
    _init_completion -s -n : || return
    __expand_tilde_by_ref tacho
    if ((cword == 1)); then
        _tacho_offer < <("$tacho" --help 2>/dev/null | sed -nE 's/^  ([a-z]+)  .*/\1/p')
        _tacho_choices --help --version
        return
    fi

    command=${words[1]}
    options=$(_tacho_options)
    if [[ $command == run ]] && offset=$(_tacho_profiled_command); then
        _command_offset "$offset"
    elif _tacho_takes_value "$prev"; then
        _tacho_value
    elif [[ $cur == -* ]]; then
        _tacho_offer < <(grep -oE -- '^--[a-z-]+' <<<"$options"$'\n--help')
    elif [[ $command == compare ]]; then
        _filedir '@(tacho|json)'
    elif [[ $command == report || $command == top ]]; then
        _filedir tacho
    elif [[ $command == symbols ]]; then
        _filedir
    fi
}

complete -F _tacho tacho
