#!/usr/bin/env bats
# Every program in hosts/ must behave under tacho as it does bare, and be recorded in full.
#
# A host checks itself and prints the same text on every run. Its opening comment holds:
#   threads: N|any   threads in all its processes together; the only required line
#   hook: LIST       symbols for the hooks test
#   status: N        its exit status as a shell gives it, if not 0
#   arch: NAME       the only architecture that it is built for
# A bare run that ends with 77 found the system lacking; the host is named and left out.
#
# HOSTS, a regex, selects by name.

load common

wrapper=()
with_hooks=false

# header SOURCE KEY
header() {
    sed -n "s/^ \* $2: //p" "$1"
}

# capture STEM COMMAND...: writes STEM.out and STEM.err, and prints the exit status.
capture() {
    local stem=$1 status=0
    shift
    { timeout -k 5 150 "$@" </dev/null >"$stem.out" 3>&- || status=$?; } 2>"$stem.err"
    echo "$status"
}

# fault MESSAGE [FILE...]: prints the message and the start of each file.
fault() {
    echo "$1"
    shift
    (($# == 0)) || head -qn 10 "$@" | sed 's/^/    /'
}

# report_fault NAME THREADS HOOKS: prints what is wrong with the records, if anything.
report_fault() {
    local name=$1 threads=$2 hooks=$3 status seen

    status=$(capture "$name.report" "$TACHO" report --format json "$name.records")
    if ((status != 0)); then
        fault "report ended with $status" "$name.report.err"
    elif ! seen=$(jq -e '[.processes[].threads[]] | length' "$name.report.out" 2>&1) ||
        [[ ! $seen ]]; then
        fault "report is empty or unreadable: $seen"
    elif [[ $threads != any && $seen != "$threads" ]]; then
        fault "$seen threads recorded, $threads ran"
    elif [[ $hooks ]] && ! jq -e 'any(.regions[]; .calls > 0)' "$name.report.out" >/dev/null; then
        fault "no hooked call recorded"
    fi
}

# host_fault NAME SOURCE [RUN_OPTION...]: prints what is wrong with one host, if anything.
host_fault() {
    local name=$1 source=$2 program=$BUILD/tests/hosts/$1 hooks='' expected bare profiled
    shift 2

    if [[ ! $(header "$source" threads) ]]; then
        fault "no threads line in the opening comment"
        return
    fi
    if $with_hooks; then
        hooks=$(header "$source" hook)
        [[ $hooks ]] || return 0
        set -- "$@" -s "$hooks"
    fi
    expected=$(header "$source" status)
    bare=$(capture "$name.bare" "${wrapper[@]}" "$program")
    if ((bare == 77)); then
        echo "# $name left out: $(tail -n 1 "$name.bare.out")" >&3
        return
    elif ((bare != ${expected:-0})); then
        fault "bare run ended with $bare, not ${expected:-0}" "$name.bare.out" "$name.bare.err"
        return
    fi

    profiled=$(capture "$name" "${wrapper[@]}" "$TACHO" run -q -o "$name.records" "$@" -- "$program")
    if ! diff "$name.bare.out" "$name.out" >"$name.diff" || ((profiled != bare)); then
        fault "changed: status $bare bare, $profiled profiled" "$name.diff" "$name.err"
    else
        report_fault "$name" "$(header "$source" threads)" "$hooks"
    fi
    rm -rf "$name.records"
}

# check_hosts [RUN_OPTION...]: fails after naming every host that has a fault.
check_hosts() {
    local source name arch problem failed=()

    for source in "$BATS_TEST_DIRNAME"/hosts/*.c*; do
        name=$(basename "${source%.*}")
        [[ $name =~ ${HOSTS:-.} ]] || continue
        arch=$(header "$source" arch)
        [[ ${arch:-$HOSTTYPE} == "$HOSTTYPE" ]] || continue
        problem=$(host_fault "$name" "$source" "$@")
        if [[ $problem ]]; then
            echo "$name: $problem"
            failed+=("$name")
        fi
    done
    echo "${#failed[@]} failed: ${failed[*]}"
    ((${#failed[@]} == 0))
}

@test "hosts are unchanged by default" {
    check_hosts
}

@test "hosts are unchanged with hooks" {
    with_hooks=true check_hosts
}

@test "hosts are unchanged with a PAPI event" {
    check_hosts -e perf::TASK-CLOCK
}

@test "hosts are unchanged under simpmu" {
    need_simpmu
    wrapper=("$SIMPMU" --cpu skx --)
    check_hosts
}

@test "hosts are unchanged with --flops code" {
    check_hosts --flops code
}
