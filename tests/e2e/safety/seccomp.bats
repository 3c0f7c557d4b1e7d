#!/usr/bin/env bats
# A program that inherits a seccomp filter runs as it does alone, and is measured as far as the
# filter allows.
# shellcheck disable=SC2016 # other programs expand what is in single quotes

load ../../lib/common

# Unlike the common one, this leaves the limit on core files free to rise.
setup() {
    ulimit -Sc 0
    cd "$BATS_TEST_TMPDIR" || return
}

setup_file() {
    fixtures_on_path team sandbox child_traces
    fixture in_turn -O3 -o "$BATS_FILE_TMPDIR/in_turn"
}

# rules ACTION CALL[:BITS]...: prints them as the sandbox takes them, without calls that this
# architecture lacks.
rules() {
    local call
    for call in "${@:2}"; do
        echo "$1:SYS_$call"
    done | cc -E -P -imacros sys/syscall.h - | grep -v SYS_ | tr -d ' ' | grep .
}

# filtered ACTION 'CALL...' [SANDBOX_OPTION...] -- COMMAND...: fails unless the command ends with 0.
filtered() {
    rm -rf records
    # shellcheck disable=SC2046,SC2086 # both are lists of words
    ends_with 0 "${profiled[@]}" sandbox $(rules "$1" $2) "${@:3}"
}

# The same, but the sandbox is profiled too.
filtered_inside() {
    local profiled=("$TACHO" run -q -o records --)
    filtered "$@"
}

team_ran() {
    json=out holds 'length == 2' --slurp
    report
    holds '.total.cpu_s > 0.19'
}

was_sampled() {
    holds '.total.samples > 4, (found("no-samples") | not)'
}

# bats test_tags=slow
@test "a filter from before tacho run that kills or traps on perf_event_open costs only counters" {
    local action
    for action in kill kill-thread trap; do
        filtered $action perf_event_open -- "$TACHO" run -o records -e perf::TASK-CLOCK -s run_team -- team 1 0.1
        team_ran
        was_sampled
        holds 'region("run_team").calls == 1, (message("no-pmu") | contains("forbids perf_event_open"))'
    done
}

# bats test_tags=slow
@test "a filter that forbids a timer's calls costs only samples, and the report names the call" {
    local rule
    for rule in kill:timer_create trap:timer_settime kill-thread:timer_delete refuse:timer_create; do
        filtered "${rule%:*}" "${rule#*:}" -- "$TACHO" run -o records -- team 1 0.1
        team_ran
        holds '.total.samples == 0, (message("no-samples") | contains("forbids " + $call))' --arg call "${rule#*:}"
    done
}

@test "a filter that forbids patching costs hooks and counted code" {
    filtered kill mprotect:6 -- "$TACHO" run -o records -s main -- in_turn 2000 0
    report
    holds '.total.flops == null, (message("no-code-count") | contains("forbids mprotect"))'
    was_sampled
    filtered kill nanosleep -- "$TACHO" run -o records -s run_team -- team 1 0.1
    team_ran
    holds 'region("run_team").calls == 1, (message("no-code-count") | contains("forbids nanosleep"))'
}

@test "a filter that forbids what a record needs leaves the program unprofiled" {
    filtered kill ftruncate -- "$TACHO" run -o records -- team 1 0
    says err "cannot be profiled: a seccomp filter forbids ftruncate"
    json=out holds 'length == 2' --slurp
}

@test "tacho run steps aside if the filter forbids what it needs as a parent" {
    filtered kill 'socket socketpair' -- "$TACHO" run -o records -- team 1 0.1
    says err "so no report follows"
    team_ran
}

@test "mlockall goes straight to the kernel if the filter forbids our way of locking" {
    filtered kill 'mlock2 munlock' -- "$TACHO" run -o records -- \
        perl -e 'syscall($ARGV[0], 1)' "$(rules '' mlockall | tr -d :)"
}

# calls_of COMMAND...: the names of the system calls that it makes.
calls_of() {
    strace -fo trace "$@" >out 2>err
    grep -oP '^\d+ +\K\w+' trace | sort -u
}

# each_can_be_forbidden LAUNCHER...: whichever call it adds to a program's own is forbidden, the
# program runs. A trial, or a complaint, cannot do without those that are left out here.
each_can_be_forbidden() {
    local call
    need strace
    calls_of env in_turn 100 0 >alone
    for call in $(calls_of "$@" in_turn 100 0 | comm -13 alone - |
        grep -vxE 'prctl|clone|wait4|write|rt_sig(procmask|action|return)'); do
        echo "$call"
        filtered kill "$call" -- "$@" in_turn 100 0
    done
    [[ $call ]]
}

# bats test_tags=slow
@test "every call that the library makes can be forbidden" {
    each_can_be_forbidden env LD_PRELOAD="$LIBTACHO" TACHO_OUTPUT=records \
        TACHO_SYMBOLS=main TACHO_EVENTS=perf::TASK-CLOCK
}

# bats test_tags=slow
@test "every call that tacho run makes can be forbidden" {
    each_can_be_forbidden "$TACHO" run -o records --
}

@test "a launcher's filter costs only counters with --quiet too" {
    filtered kill perf_event_open -- "$TACHO" run -q -o records -- team 1 0.1
    team_ran
    was_sampled
}

# bats test_tags=slow
@test "a container's filter, on its first process, costs only counters" {
    unshare -rpf --mount-proc true || skip "cannot make a pid namespace"
    local profiled=(unshare -rpf --mount-proc)
    filtered refuse perf_event_open -- "$TACHO" run -q -o records --flops code -- in_turn 2000 0 fork
    report
    was_sampled
    holds '.processes[-2:] | (.[0].flops | near(2001 * 2048000; 0.2)), .[1].flops == 2001 * 2048000'
}

@test "a filter that refuses fork cannot be tried, so only the record's calls are made" {
    filtered refuse 'clone clone3 fork vfork' + "$(rules kill perf_event_open)" "$(rules kill timer_create)" -- \
        "$TACHO" run -q -o records -e perf::TASK-CLOCK -- team 0 0.1
    report
    holds '.total.cpu_s > 0.09, .total.ghz > 0.2, (message("no-samples") | contains("allow fork"))'
}

# bats test_tags=slow
@test "a profiled parent tells what its filters forbid, however it starts the program" {
    local way
    for way in '' --copy --spawn; do
        filtered_inside kill perf_event_open $way -- team 1 0.1
        team_ran
        was_sampled
        filtered_inside trap timer_create + "$(rules kill perf_event_open)" $way -- team 1 0.1
        team_ran
        holds '(message("no-samples") | contains("timer_create")), (message("no-pmu") | contains("forbids perf_event_open"))'
    done
}

@test "a profiled parent's filter that kills on fork costs nothing" {
    filtered_inside kill 'clone clone3 fork vfork' -- team 0 0.2
    report
    was_sampled
}

@test "under a profiled parent's allow-list the library makes no call of its own" {
    need strace
    strace -o alone env LD_PRELOAD="$LIBTACHO" TACHO_DISABLE=1 team 0 0 >out
    filtered_inside allow "$(grep -oP '^\w+' alone | sort -u)" kill:rest -- team 0 0
    json=out holds 'length == 1' --slurp
}

@test "what a parent told does not vouch for a filter that it did not see" {
    filtered_inside kill perf_event_open + --unseen "$(rules kill timer_create)" -- team 1 0.1
    team_ran
}

@test "one trial serves a session's later programs, until a filter is added" {
    local more
    more="sandbox --unseen $(rules kill timer_create) -- true"
    filtered kill perf_event_open -- "$TACHO" run -o records -- env TACHO_DEBUG=1 sh -c 'team 1 0.1; env true'
    team_ran
    was_sampled
    says err "an earlier program has told"
    omits err "filter was tried"
    filtered kill perf_event_open -- "$TACHO" run -o records -- env TACHO_DEBUG=1 sh -c "$more; setsid -w env true"
    [[ $(grep -c "filter was tried" err) == 2 ]]
    says err "forbids timer_create"
}

@test "an environment without tacho is told nothing" {
    filtered_inside kill perf_event_open -- env
    says out TACHO_SECCOMP_SEEN
    ends_with 0 "$TACHO" run -q -o records -- env -i "$(command -v sandbox)" "$(rules kill perf_event_open)" -- /usr/bin/env
    [ ! -s out ]
}

@test "trying a filter leaves no signal, child, usage or core file" {
    local zombie
    ulimit -Sc "$(ulimit -Hc)"
    for zombie in '' 'child_traces zombie'; do
        # shellcheck disable=SC2086 # it is a list of words
        $zombie child_traces >alone
        # shellcheck disable=SC2086
        filtered kill 'timer_create perf_event_open' -- $zombie \
            env LD_PRELOAD="$LIBTACHO" TACHO_OUTPUT=records TACHO_DEBUG=1 child_traces
        says err "filter was tried"
        diff alone out
    done
    [[ ! $(find . -name 'core*') ]]
}

@test "trying a filter does not use up a new pid namespace's first process" {
    unshare -rp true || skip "cannot make a pid namespace"
    filtered kill perf_event_open -- unshare -rp \
        env LD_PRELOAD="$LIBTACHO" TACHO_OUTPUT=records sh -c 'env true; :'
    [ ! -s err ]
}

@test "tacho events says that a filter is in the way" {
    ends_with 1 sandbox "$(rules kill perf_event_open)" -- "$TACHO" events
    says err "a seccomp filter forbids counters"
}
