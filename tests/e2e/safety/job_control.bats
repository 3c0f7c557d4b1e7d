#!/usr/bin/env bats
# A shell, a terminal and a sender of signals see the same with tacho run as without it.
# shellcheck disable=SC2016 # other programs expand what is in single quotes

load ../../lib/common

setup_file() {
    fixtures_on_path job_shell count_signals
    STOP=$(kill -l STOP) TSTP=$(kill -l TSTP) CONT=$(kill -l CONT) KILL=$(kill -l KILL)
    COUNTED=$(kill -l RTMIN) LAST=$(kill -l RTMIN+1)
    TERM_NUMBER=$(kill -l TERM)
    export STOP TSTP CONT KILL COUNTED LAST TERM_NUMBER
    export ECHO_LINE='echo $$; read -r line; echo "$line"'
}

# shell_sees EXPECTED STEPS COMMAND...: alone and under tacho. programs/safety/job_shell.c has the steps.
shell_sees() {
    local expected=$1 steps=$2
    shift 2
    diff <(echo "$expected") <(job_shell "$steps" "$@" | xargs)
    diff <(echo "$expected") <(job_shell "$steps" "$TACHO" run -o records -- "$@" 2>err | xargs)
    says err Records:
}

# start_counting COMMAND...: runs it in the background, in a session whose id is $supervisor, until
# count_signals is ready.
start_counting() {
    rm -f out
    setsid "$@" >out 2>err 3>&- &
    supervisor=$!
    await out
}

# counted N
counted() {
    kill "-$LAST" "$supervisor"
    wait "$supervisor"
    supervisor=
    diff <(echo "$1 signals") <(tail -n 1 out)
}

teardown() {
    [[ -z ${supervisor-} ]] || kill -KILL "$supervisor"
}

# bats test_tags=slow
@test "a program that stops itself is seen to stop by that signal, and resumes" {
    local name resume
    for name in TSTP STOP TTIN TTOU; do
        for resume in fg bg "leader:$CONT" "program:$CONT"; do
            shell_sees "stopped $name exit 3" "pid wait $resume wait" \
                sh -c "echo \$\$; kill -$name \$\$; exit 3"
        done
    done
}

@test "a stopped program that is killed ends the job" {
    shell_sees "stopped STOP killed KILL" "pid wait program:$KILL wait" \
        sh -c 'echo $$; kill -STOP $$'
}

@test "^Z stops the job each time, and a read in the background stops it again" {
    shell_sees "stopped TSTP stopped TTIN stopped TSTP hello exit 0" \
        "pid ^Z wait bg wait fg ^Z wait fg type:hello read wait" sh -c "$ECHO_LINE"
}

@test "a program that ignores or handles SIGTSTP is not seen to stop" {
    shell_sees "hello exit 0" "pid ^Z type:hello read wait" sh -c "trap '' TSTP; $ECHO_LINE"
    shell_sees "caught exit 0" "pid ^Z read wait" \
        perl -le '$| = 1; $SIG{TSTP} = sub { print "caught"; exit }; print $$; sleep 1 while 1'
}

# bats test_tags=slow
@test "a stop that is sent to tacho alone or to the group stops the program" {
    local name target
    for name in TSTP STOP; do
        for target in leader group; do
            shell_sees "stopped $name 0 signals exit 0" \
                "pid $target:${!name} wait stopped leader:$CONT leader:$LAST read wait" \
                count_signals
        done
    done
}

# bats test_tags=slow
@test "a signal arrives once, whether it is sent to the group or to tacho" {
    local target steps
    for target in group leader; do
        shell_sees "1 signals exit 0" "pid $target:$COUNTED leader:$LAST read wait" count_signals
    done
    steps=$(for _ in {1..500}; do echo "group:$COUNTED leader:$COUNTED group:$COUNTED"; done)
    shell_sees "1500 signals exit 0" "pid $steps leader:$LAST read wait" count_signals
}

@test "signals that are sent to a stopped job arrive once" {
    shell_sees "stopped TSTP 2 signals exit 0" \
        "pid ^Z wait group:$COUNTED leader:$COUNTED fg leader:$LAST read wait" count_signals
}

# bats test_tags=slow
@test "a signal that is sent to each process arrives once, in any order and with pauses" {
    local order steps=
    for order in 0123 3210; do
        shell_sees "1 signals exit 0" "pid each:$TERM_NUMBER:$order:60 leader:$LAST read wait" \
            count_signals "$TERM_NUMBER"
    done
    for order in {0..3}{0..3}{0..3}{0..3}; do
        [[ $order == *0* && $order == *1* && $order == *2* && $order == *3* ]] || continue
        steps+=" each:$COUNTED:$order:0 each:$COUNTED:$order:10"
    done
    shell_sees "48 signals exit 0" "pid $steps leader:$LAST read wait" count_signals
}

# bats test_tags=slow
@test "two signals arrive twice, however each is sent" {
    local number pair
    for number in "$TERM_NUMBER" "$COUNTED"; do
        local each=each:$number:0123:0
        for pair in "$each settle $each" "$each settle leader:$number" \
            "leader:$number settle $each" "leader:$number settle group:$number"; do
            shell_sees "2 signals exit 0" "pid $pair settle leader:$LAST read wait" \
                count_signals "$number"
        done
    done
}

# bats test_tags=slow
@test "a signal to tacho's children does not swallow a later one to tacho" {
    job_shell "pid each:$COUNTED:123:0 settle sleep:600 settle leader:$COUNTED leader:$LAST read" \
        "$TACHO" run -o records -- count_signals >out 2>err 3>&-
    says out "2 signals"
}

# bats test_tags=slow
@test "a job whose processes are stopped and continued in turn goes on" {
    local order
    for order in 0123 3210 1320; do
        shell_sees "stopped STOP 0 signals exit 0" \
            "pid each:$STOP:0123:0 wait stopped each:$CONT:$order:120 leader:$LAST read wait" \
            count_signals
    done
}

# bats test_tags=slow
@test "a signal arrives once from a loop that runs a new sender for each process" {
    start_counting "$TACHO" run -o records -- count_signals
    pgrep -s "$supervisor" | xargs -n 1 perl -e "kill $COUNTED, @ARGV"
    counted 1
}

# bats test_tags=slow
@test "a signal arrives once from pkill, whether it picks out tacho, the program or both" {
    local choice words
    for choice in tacho "-f records" "-f count_signals" count_signals ""; do
        read -ra words <<<"$choice"
        start_counting "$TACHO" run -o records -- count_signals
        pkill "-$COUNTED" -s "$supervisor" "${words[@]}"
        counted 1
    done
}

@test "a signal to every process that runs tacho's file arrives, and no helper is left" {
    local pid members
    start_counting "$TACHO" run -o records -- count_signals
    mapfile -t members < <(pgrep -s "$supervisor")
    ((${#members[@]} == 4))
    for pid in "${members[@]}"; do
        [[ ! /proc/$pid/exe -ef $TACHO ]] || kill "-$COUNTED" "$pid"
    done
    counted 1
    run -1 kill -0 "${members[@]}"
}

@test "pkill -f reaches the program by words that only tacho's command line still has" {
    start_counting "$TACHO" run -o records -- env FORMER=words count_signals
    timeout 20 sh -c 'until pgrep -s "$0" -fx "witness: count_signals"; do sleep 0.05; done' \
        "$supervisor"
    pkill "-$COUNTED" -s "$supervisor" -f FORMER=words
    counted 1
}

# bats test_tags=slow
@test "no signal is lost if the helper cannot be made to look like the program" {
    # A tacho that was started through its loader cannot find its own file.
    local loader
    loader=$(ldd "$TACHO" | awk '$1 ~ /^\// { print $1 }')
    mkdir bin
    cp "$loader" bin/tacho
    cp "$LIBTACHO" bin
    start_counting bin/tacho "$TACHO" run -o records -- count_signals
    (($(pgrep -c -s "$supervisor" tacho) == 3))
    pkill "-$COUNTED" -s "$supervisor" tacho
    kill "-$COUNTED" -- "-$supervisor"
    counted 2
}

# bats test_tags=slow
@test "a program that has left the group or the session gets a signal to each process once" {
    local leave=(perl -MPOSIX -e 'eval shift; exec @ARGV')
    shell_sees "1 signals exit 0" "pid each:$COUNTED:0123:20 leader:$LAST read wait" \
        "${leave[@]}" setpgrp count_signals
    local call
    for call in setpgrp setsid; do
        start_counting "$TACHO" run -o records -- "${leave[@]}" "$call" count_signals
        pkill "-$COUNTED" -s "$supervisor"
        counted 1
    done
}

@test "a signal that the program sends to its parent reaches tacho's, unless it was for the group" {
    local parent='$SIG{RTMIN} = sub { $count++ }; $pid = fork or setpgrp, exec @ARGV;
        1 until waitpid($pid, 0) == $pid; print $count + 0'
    local run=(perl -e "$parent" "$TACHO" run -o records -- perl -e)
    [[ $("${run[@]}" 'kill RTMIN => getppid' 2>err) == 1 ]]
    [[ $("${run[@]}" '$SIG{RTMIN} = "IGNORE"; kill RTMIN => 0' 2>err) == 0 ]]
}

# bats test_tags=slow
@test "a command that makes its own group keeps the terminal and its signals" {
    shell_sees "hello exit 0" "pid type:hello read wait" timeout 20 sh -c "$ECHO_LINE"
    shell_sees "stopped TSTP hello exit 0" "pid ^Z wait fg type:hello read wait" \
        timeout 20 sh -c "$ECHO_LINE"
    local leave=(perl -e 'setpgrp; exec @ARGV')
    shell_sees "killed INT" "pid ^C wait" "${leave[@]}" count_signals
    shell_sees "1 signals exit 0" "pid group:$COUNTED leader:$LAST read wait" \
        "${leave[@]}" count_signals
}

@test "the rest of a pipeline keeps the terminal, and stops and resumes with the program" {
    local pipeline='"$TACHO" run -o records -- sh -c "echo \$\$; exec yes" |
        { head -n 1; head -n 1 /dev/tty; }'
    job_shell "pid ^Z wait stopped fg type:hello read wait" sh -c "$pipeline" >out 2>err
    [[ $(xargs <out) == "stopped TSTP hello exit 0" ]]
}

# SIGALRM tells timeout that its time is up.
@test "timeout ends a program under tacho, even a stopped one" {
    timeout 60 "$TACHO" run -o records -- sh -c 'echo $$ >ready; kill -STOP $$; exec sleep 60' 2>err 3>&- &
    local timer=$! status=0
    await ready
    until [[ $(ps -o state= -p "$(<ready)") == T ]]; do
        kill -0 "$timer"
        sleep 0.05
    done
    kill -ALRM "$timer"
    wait "$timer" || status=$?
    ((status == 124))
    says err Records:
}

@test "timeout ends a program under tacho that has left the group" {
    timeout 60 "$TACHO" run -o records -- setsid sh -c 'echo $$ >ready; exec sleep 20' 2>err 3>&- &
    local timer=$! status=0
    await ready
    kill -ALRM "$timer"
    wait "$timer" || status=$?
    ((status == 124))
    says err incomplete:
}

@test "in an orphaned group SIGTSTP stops nothing" {
    ends_with 3 timeout 20 setsid -w "$TACHO" run -o records -- sh -c 'kill -TSTP $$ 0; exit 3'
    ends_with 3 timeout 20 setsid -w "$TACHO" run -o records -- \
        perl -e 'setpgrp; kill TSTP => $$; exit 3'
}

@test "a stopped job whose shell has gone is hung up" {
    local program='trap "echo hung up >ending; exit" HUP; echo $$; sleep 30 & wait'
    job_shell "pid ^Z wait" "$TACHO" run -o records -- sh -c "$program" 2>err 3>&-
    await ending
}

@test "a command that is the first process of a PID namespace can end" {
    unshare --pid true 2>/dev/null || skip "cannot make a PID namespace"
    ends_with 3 timeout -s KILL 20 unshare --pid "$TACHO" run -o records -- sh -c 'exit 3'
}
