# Tries 'tacho compare --fail-over 10%' with five runs a side. The gate must pass every pair of one
# program, rebuilt or not, and fail every pair with 25% more work. A round is one pair of each kind.
#   integer       a chain of integer steps, which follows the clock alone
#   floating      a vector loop, which a busy SMT sibling slows too
#   instructions  that loop, with --measure instructions

PROGRAMS+=(integer floating instructions)

benchmark gate 540 "false alarms and misses of a gate on builds"

# record_five DIRECTORY COMMAND...
record_five() {
    rm -rf "$1"
    "$TACHO" run -q --repeat 5 -o "$1" -- "${@:2}"
}

# try_gate NAME MEASURE INTEGER FLOATING
try_gate() {
    local pairs side status
    local -A failures=([same]=0 [rebuilt]=0 [slower]=0)
    [[ $(chosen "$1") ]] || return 0
    for pairs in $(rounds 20); do
        record_five same ./first "$3" "$4"
        record_five base ./first "$3" "$4"
        record_five slower ./second $(($3 * 5 / 4)) $(($4 * 5 / 4))
        record_five rebuilt ./second "$3" "$4"
        for side in "${!failures[@]}"; do
            status=0
            "$TACHO" compare --measure "$2" --fail-over 10% base "$side" >log 2>&1 || status=$?
            ((status < 2)) || { cat log && false; }
            failures[$side]=$((failures[$side] + status))
        done
    done
    echo "$1: pairs of $pairs that failed the gate"
    range "one build" 0 ..0 <<<"${failures[same]}"
    range "the same code, rebuilt" 0 ..0 <<<"${failures[rebuilt]}"
    range "25% more work" 0 "$pairs.." <<<"${failures[slower]}"
}

bench_gate() {
    local source=$ROOT/tests/programs/common/stages.c
    cc -O3 -o first "$source"
    cc -O3 -g -Wl,--build-id=md5 -o second "$source"
    try_gate integer wall 200 0
    try_gate floating wall 0 2400
    try_gate instructions instructions 0 6000
}
