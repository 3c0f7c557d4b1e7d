#!/usr/bin/env bats
# What meson install leaves. tests/install/run tries the slower ways to install.

load ../../lib/common
load ../../lib/trial_install

setup_file() {
    export ROOT="$BATS_FILE_TMPDIR/moved prefix"
    trial_install "$BUILD" "$BATS_FILE_TMPDIR/staged"
    mv "$BATS_FILE_TMPDIR/staged" "$ROOT"
}

installed() {
    find "$ROOT" -type f -path "*/$1" | grep .
}

commands() {
    "$TACHO" --help | sed -nE 's/^  ([a-z]+)  .*/\1/p'
}

# completions LINE: what Tab offers at the end of the line, sorted and joined by spaces.
completions() {
    local library=/usr/share/bash-completion/bash_completion
    # shellcheck disable=SC2016 # the inner shell expands these
    PATH=$(dirname "$TACHO"):$PATH bash -c '
        source "$1"; source "$2"
        COMP_LINE=$3 COMP_POINT=${#3}
        read -ra COMP_WORDS <<<"$(sed -E "s/[:=]+/ & /g" <<<"$3")"
        [[ $3 != *" " ]] || COMP_WORDS+=("")
        COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
        _tacho tacho 2>/dev/null
        printf "%s\n" "${COMPREPLY[@]}" | LC_ALL=C sort -u | paste -s -d " "
    ' - "$library" "$(installed completions/tacho)" "$1"
}

need_bash_completion() {
    [ -f /usr/share/bash-completion/bash_completion ] || missing bash-completion
}

@test "a moved prefix profiles with its own library" {
    TACHO=$(installed bin/tacho) profile -- cat /proc/self/maps
    grep -F "$(realpath "$(installed libtacho.so)")" out
    TACHO=$(installed bin/tacho) profile -- "$WORKLOADS/kernels-O2-double" nbody 0.2
    holds '.total | .ghz > 0.2 and (.cpu_s | near(0.2; 0.3))'
}

@test "a prefix that the loader cannot name is refused, with the remedy" {
    cp -r "$ROOT" one:two
    ends_with 125 "$(find one:two -path '*/bin/tacho')" run -- touch ran
    says err "move tacho to a path that has no ':'"
    [ ! -e ran ]
}

@test "the manual page has every command, option and variable" {
    need scdoc
    sed 's/\\f[BIRP]//g; s/\\&//g; s/\\-/-/g' "$(installed man1/tacho.1)" >page
    [ "$(commands | wc -l)" -ge 6 ]
    for command in $(commands); do
        sed -n "/^\.SS tacho $command/,/^\.S[SH] /p" page >section
        [ -s section ]
        options=$("$TACHO" "$command" --help | awk '/^ +-/' | tr -cs a-z- '\n' | awk '/^--./')
        all+=$options
        for option in $options; do
            grep -qw -- "$option" section || { echo "missing: $command $option"; false; }
        done
    done
    [[ $all == *--interval*--format* ]]
    grep -oE 'TACHO_[A-Z_]+"' "$TOP/preload/shared/environment.h" | tr -d '"' >variables
    [ -s variables ]
    while read -r variable; do
        grep -qw "$variable" page || { echo "missing: $variable"; false; }
    done <variables
}

@test "the Debian package has the command's version" {
    version=$("$TACHO" --version | awk 'NR == 1 { print $2 }')
    [[ $(head -n 1 "$TOP/debian/changelog") == "tacho ($version) "* ]]
}

@test "completion offers commands, options and their values" {
    need_bash_completion
    [ "$(completions 'tacho r')" = "report run" ]
    [ "$(completions 'tacho report --t')" = "--thread --to --top --total-flops --tree" ]
    [ "$(completions 'tacho run -q --flops c')" = "code counters" ]
    [ "$(completions 'tacho run --flops=b')" = blas ]
    [ "$(completions 'tacho check --format ')" = "json prometheus table" ]
}

@test "completion offers the events that count" {
    need_bash_completion
    need_papi
    [ "$(completions 'tacho run -e a,perf::TASK-')" = TASK-CLOCK ]
}

@test "completion offers the values that the command accepts" {
    need_bash_completion
    for words in 'run --flops' 'report --format' 'report --by' 'compare --format'; do
        # shellcheck disable=SC2086 # a command and an option
        ends_with 2 "$TACHO" $words '?' a b
        accepted=$(sed 's/.*are: //; s/, /\n/g' err | sort | paste -s -d ' ' | grep .)
        [ "$(completions "tacho $words ")" = "$accepted" ]
    done
}

@test "completion offers records to report, and a command to run" {
    need_bash_completion
    mkdir records
    touch record.tacho recipe.txt
    [ "$(completions 'tacho report rec')" = "record.tacho records" ]
    [ "$(completions 'tacho run -o records sha256su')" = sha256sum ]
    [ "$(completions 'tacho run -e perf::TASK-CLOCK --flops=code -- sha256su')" = sha256sum ]
    [ "$(completions 'tacho run -- tacho report --by h')" = host ]
}
