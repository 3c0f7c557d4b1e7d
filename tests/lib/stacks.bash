# What the tests of call stacks share. Load it after common.
# shellcheck disable=SC2016 # $names in single quotes are jq's

export TACHO_INTERVAL=2

# stacks [REPORT_OPTION...]: turns ./records into ./folded.
# shellcheck disable=SC2120 # the options come from the .bats files
stacks() {
    "$TACHO" report --format=folded "$@" records >folded
}

# profile_stacks [RUN_OPTION...] -- COMMAND...: like profile, and leaves every function in
# ./report.json, and ./folded too.
profile_stacks() {
    profile "$@"
    report --all
    stacks
}

# stacks_hold CLAIMS: like holds. seconds(REGEX) and share(REGEX) are of the stacks that match.
stacks_hold() {
    "$TESTS/lib/judge" 'def seconds($regex): [0, ($folded | split("\n")[] | select(. != "") | split(" ")
                | select(.[:-1] | join(" ") | test($regex)) | last | tonumber / 1e6)] | add;
            def share($regex): seconds($regex) / seconds("");
            def named($name): first(.functions[] | select(.display_name == $name));
            '"$1" --rawfile folded folded "${@:2}" <report.json && return
    echo "does not hold: $1"
    repeat_if_stalled "$1"
    "$TACHO" report --tree records
    return 1
}

# caller_fixture NAME [CC_ARGUMENT...]: like fixture, with every call kept and no frame pointers.
caller_fixture() {
    fixture "$1" -O2 -g -fomit-frame-pointer -fno-optimize-sibling-calls "${@:2}"
}
