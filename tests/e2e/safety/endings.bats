#!/usr/bin/env bats
# However a job ends, tacho ends the same way and the records hold what happened until then.
# shellcheck disable=SC2016 # other programs expand what is in single quotes

load ../../lib/common

setup_file() {
    fixtures_on_path ending parent
}

teardown() {
    touch "$BATS_TEST_TMPDIR/finish"
}

# start COMMAND...: in the background, until it has written a pid to ./ready. Sets job and its
# supervisor, the tacho process. How it ended goes to ./out.
start() {
    rm -rf ready records
    parent "$@" >out 2>err 3>&- &
    waiter=$!
    await ready
    job=$(<ready)
    supervisor=$(awk '/^PPid/ { print $2 }' "/proc/$job/status")
}

# ended_by SIGNAL_NAME
ended_by() {
    wait "${waiter:-}" 2>/dev/null || true
    diff out <(echo "signal $(kill -l "$1")")
}

has_everything_so_far() {
    report
    holds 'found("incomplete"), (found("damaged-record") | not), (.processes[0].complete | not)'
    holds 'threads | length == 2, all(.cpu_s > 0.2 and .cpu_s < 0.4 and .ghz > 0.2)'
}

@test "SIGKILL: the report is printed, and has everything up to the last sample" {
    parent "$TACHO" run -o records -s last_call -- ending "$(kill -l KILL)" >out 2>err
    ended_by KILL
    says err incomplete:
    has_everything_so_far
    holds 'region("last_call") | .calls == 1, .cpu_s > 0.2'
}

# bats test_tags=slow
@test "a crash ends tacho by the same signal" {
    local name
    for name in SEGV ABRT BUS RTMAX; do
        rm -rf records
        parent "$TACHO" run -o records -- ending "$(kill -l "$name")" >out 2>err
        ended_by "$name"
        has_everything_so_far
    done
}

@test "an exit status is passed on as a status, even one that looks like a signal" {
    local code
    for code in 0 1 125 137 255; do
        [[ $(parent "$TACHO" run -o records -- sh -c "exit $code") == "exit $code" ]]
        [[ $(parent "$TACHO" run -q -o records -- sh -c "exit $code") == "exit $code" ]]
    done
}

# bats test_tags=slow
@test "a running job can be reported on, and is complete once it ends" {
    start "$TACHO" run -o records -- ending 0
    has_everything_so_far
    touch finish
    wait "$waiter"
    [[ $(<out) == "exit 0" ]]
    report
    holds '.processes[0].complete, (found("incomplete") | not)'
}

# bats test_tags=slow
@test "a record that is being written is never taken for a damaged one" {
    fixture team
    "$TACHO" run -q -o records -i 1 -s run_team -- ./team 3 0.3 >out 3>&- &
    local job=$!
    until report 2>/dev/null; do
        kill -0 "$job"
    done
    while :; do
        holds 'found("damaged-record") or found("counter-fault") | not'
        kill -0 "$job" 2>/dev/null || break
        report
    done
    wait "$job"
}

# bats test_tags=slow
@test "a signal sent to tacho reaches the job, and the report is still printed" {
    local name
    for name in TERM INT HUP USR1; do
        start "$TACHO" run -o records -- ending 0
        kill "-$name" "$supervisor"
        ended_by "$name"
        says err incomplete:
    done
}

@test "a job that handles the signal goes on, and gets it once" {
    start "$TACHO" run -o records -- bash -c \
        'trap "echo warned | tee -a warned" USR1; echo $$ >ready; until [[ -e finish ]]; do sleep 0.05; done; exit 4'
    kill -USR1 "$supervisor"
    await warned
    touch finish
    wait "$waiter"
    [[ $(xargs <out) == "warned exit 4" ]]
}

# A full pipe holds tacho up in its report until the signal has come.
# bats test_tags=slow
@test "a signal that reaches tacho last, after it has ended the job, does not cost the report" {
    local ending handler helpers pipe
    for ending in "exit 4" "signal $(kill -l TERM)"; do
        rm -f pipe
        mkfifo pipe
        exec {pipe}<>pipe
        dd if=/dev/zero of=pipe oflag=nonblock bs=4096 2>/dev/null || true
        [[ $ending == exit* ]] && handler='sub { exit 4 }' || handler='"DEFAULT"'
        start sh -c 'exec "$@" 2>pipe' sh "$TACHO" run -o records -- perl -e \
            "\$SIG{TERM} = $handler;"'system "echo $$ >ready"; sleep 1 until -e "finish"'
        helpers=$(pgrep -P "$supervisor" witness)
        [[ $ending == signal* ]] || xargs kill -TERM <<<"$helpers"
        kill -TERM "$(<ready)"
        timeout 20 sh -c 'until pgrep -P "$0" -x tacho; do sleep 0.05; done' "$supervisor"
        kill -TERM "$supervisor"
        timeout 20 grep -aq Records: <&"$pipe"
        wait "$waiter"
        exec {pipe}<&-
        [[ $(<out) == "$ending" ]]
    done
}

# bats test_tags=slow
@test "a batch time limit that kills tacho and the job together loses nothing" {
    start setsid "$TACHO" run -o records -- ending 0
    kill -KILL -- "-$supervisor"
    ended_by KILL
    has_everything_so_far
}

# bats test_tags=slow
@test "killing tacho alone does not leave the job running" {
    start "$TACHO" run -o records -- bash -c 'exec 4>held; flock 4; exec ending 0'
    kill -KILL "$supervisor"
    ended_by KILL
    flock -w 20 held true
}

# bats test_tags=slow
@test "a CPU time limit" {
    fixture team
    (ulimit -S -t 1 && parent "$TACHO" run -o records -- ./team 0 30) >out 2>err
    ended_by XCPU
    report
    holds 'found("incomplete"), .total.cpu_s > 0.5'
}

@test "a killed child makes only itself incomplete" {
    profile -- sh -c 'ending 9; exit 0'
    holds '[.processes[] | select(.complete | not).command] == ["ending 9"], found("incomplete")'
}

@test "the job inherits ignored signals, its input and its descriptors" {
    local probe='grep ^SigIgn /proc/self/status; cat - /dev/fd/7; ls /proc/self/fd'
    echo seven >seven
    (trap '' HUP INT && echo input | sh -c "$probe" 7<seven) >bare
    (trap '' HUP INT && echo input | "$TACHO" run -o records -- sh -c "$probe" 7<seven) >out
    diff bare out
}

@test "a closed or broken stderr does not change the status" {
    [[ $(parent sh -c 'exec "$0" run -o records -- sh -c "exit 3" <&- 2>&-' "$TACHO") == "exit 3" ]]
    [[ $(parent "$TACHO" run -o records -- sh -c 'exit 3' 2>/dev/full) == "exit 3" ]]
    [[ $(parent "$TACHO" run -o records -- sh -c 'sleep 0.2; exit 3' 2> >(:)) == "exit 3" ]]
    [[ $(parent "$TACHO" run -o /dev/null/records -- sh -c 'exit 3' 2>/dev/full) == "exit 3" ]]
}
