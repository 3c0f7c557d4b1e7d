#!/usr/bin/env bats
# Jobs that are stuck, stopped, or killed in their sleep.
# shellcheck disable=SC2016 # $names in single quotes are jq's

load ../../lib/common
load ../../lib/waits

teardown() {
    [[ -z ${pid-} ]] || kill -9 "$pid" 2>/dev/null || true
    [[ -z ${memory-} ]] || rm -rf "$memory"
}

# launch COMMAND...: sets $job, and $pid once the program is about to sleep.
launch() {
    "$@" >out 2>err 3>&- &
    job=$!
    await out
    pid=$(<out)
}

# kill_later: leaves in $least_s and $most_s the bounds on how long the program slept.
kill_later() {
    local start=$EPOCHREALTIME
    sleep 0.7
    least_s=$(jq -n "$EPOCHREALTIME - $start - 0.03")
    kill -9 "$pid"
    wait "$job" || true
    most_s=$(jq -n "$EPOCHREALTIME - $start + 0.3")
}

slept_until_killed() {
    time_holds '(waits_of("await_input")[0] | .unfinished, .kind == "pipe", .seconds > $least, .seconds < $most),
        .total.wall_s > $least + 0.09, .elapsed.asleep > 0.4' --argjson least "$least_s" --argjson most "$most_s"
}

need_dated_files() {
    [[ $(stat -f -c %T .) != tmpfs && $(stat -c %W .) != 0 ]] || skip "this file system does not date a death"
}

# bats test_tags=slow
@test "a process that is killed in its sleep has its whole length, with nobody left to watch" {
    need_dated_files
    launch "$TACHO" run -q -o records -- sleeps linger
    kill_later
    sleep 0.5
    cp -r records early_copy
    report
    slept_until_killed
    # The first report has written the time into the record, which a copy's date would not give.
    mv records original
    cp -r original records
    report
    slept_until_killed
    "$TACHO" report --format json early_copy >report.json
    holds '.total.wall_s < $least' --argjson least "$least_s"
}

# bats test_tags=slow
@test "so has one that is collected later, from scratch space" {
    need_dated_files
    mkdir scratch
    TACHO_SCRATCH=$PWD/scratch launch "$TACHO" run -q -o records -- sleeps linger
    kill_later
    sleep 0.5
    PATH=${TACHO%/*}:$PATH "$TOP/scripts/batch/tacho-collect" -q scratch
    report
    slept_until_killed
}

# bats test_tags=slow
@test "on tmpfs, tacho run or the epilog notes when it died" {
    memory=$(mktemp -d -p /dev/shm) || skip "there is no /dev/shm"
    TACHO_SCRATCH=off launch "$TACHO" run -o "$memory/run" -- sleeps linger
    kill_later
    cp -r "$memory/run" records
    report
    slept_until_killed
    rm -r records out
    SLURM_JOB_ID=7 TACHO_SCRATCH=$memory launch "$TACHO" run -q -o records -- sleeps linger
    kill_later
    SLURM_JOB_ID=7 PATH=${TACHO%/*}:$PATH "$TOP/scripts/batch/tacho-collect" --just-ended -q "$memory"
    most_s=$(jq -n "$most_s + 1")
    report
    slept_until_killed
}

# bats test_tags=slow
@test "time for which the command was stopped is not sleep" {
    local start
    launch "$TACHO" run -o records -- sleeps steady
    kill -STOP "$pid"
    start=$EPOCHREALTIME
    sleep 1
    kill -CONT "$pid"
    start=$(jq -n "$EPOCHREALTIME - $start")
    wait "$job"
    report
    holds '(threads[0] | (.stopped_s | near($stopped; 0.2)), .asleep_s < 0.2), .elapsed.stopped > 0.3,
        (found("damaged-record") | not)' --argjson stopped "$start"
}

# bats test_tags=slow
@test "top says where each thread of a stuck job is blocked" {
    launch "$TACHO" run -q -o records -- sleeps deadlock
    sleep 0.2
    "$TACHO" top --once --interval 0.2 --format json records >report.json
    holds '.runs[0].processes[0].threads | length == 3, all(.[]; .state == "idle" and .blocked.seconds > 0.15),
        (.[0].blocked | [.call, .kind, .function] == ["read", "pipe", "await_input"]),
        (.[1:][].blocked | [.call, .kind, .function, .line] == ["pthread_mutex_lock", "lock", "transfer", $line])' \
        --argjson line "$(line_of transfer)"
    "$TACHO" top --once --interval 0.2 records >table
    [[ $(grep -cF "pthread_mutex_lock in transfer (sleeps.c:$(line_of transfer))" table) == 2 ]] || ! cat table
    kill -STOP "$pid"
    "$TACHO" top --once --interval 0.2 records | grep -w stopped
}
