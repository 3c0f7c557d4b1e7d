#!/usr/bin/env bats
# What is recorded, and the settings that steer it.

load ../../lib/common

@test "fork and exec each get a record" {
    fixture team
    profile -- bash -c './team 1 0.05 & wait; exec ./team 2 0.05'
    holds '[.processes[] | select(.command | startswith("./team")) | .threads | length] == [2, 3]'
    holds '.processes[0].pid == .processes[-1].pid, all(.processes[]; .complete), (found("incomplete") | not)'
}

# bats test_tags=slow
@test "--interval sets the CPU time between samples, and 0 leaves the totals" {
    fixture team
    profile -i 20 -- ./team 0 0.4
    holds '.total.samples | near(20; 0.25)'
    profile -i 0 -- ./team 0 0.2
    holds '.total.samples == 0, (.total.cpu_s | near(0.2; 0.15)), found("no-samples")'
}

@test "LD_PRELOAD alone works, steered by the environment" {
    fixture team
    LD_PRELOAD=$LIBTACHO TACHO_OUTPUT=records TACHO_SYMBOLS=run_team ./team 1 0.1 >out 2>err
    [[ ! -s err ]]
    report
    holds '(threads | length == 2), region("run_team").calls == 1'
}

@test "an excluded or disabled program leaves nothing behind" {
    mkdir empty
    cd empty
    TACHO_EXCLUDE=ls,uname LD_PRELOAD=$LIBTACHO uname
    TACHO_DISABLE=1 LD_PRELOAD=$LIBTACHO uname
    TACHO_DISABLE=1 "$TACHO" run -- uname
    [ -z "$(ls -A)" ]
}
