#!/usr/bin/env bats
# TACHO_DEBUG.

load ../../lib/common

setup_file() {
    fixtures_on_path team
}

@test "the log says where the record is, and what became of events, hooks and hot code" {
    need_papi
    TACHO_DEBUG=1 ends_with 0 "$TACHO" run -q -o records -e perf::TASK-CLOCK -s run_team,_setjmp \
        --flops code -- "$BUILD/tests/hosts/c11_threads"
    says err "the record is $(echo "$PWD"/records/*.tacho)"
    says err "event perf::TASK-CLOCK: counts"
    says err "it returns twice"
    grep -Eq '^tacho\[[0-9]+\]: copied [0-9]+ blocks at the program\+0x[0-9a-f]+$' err
    TACHO_DEBUG=1 ends_with 0 "$TACHO" run -q -o records -s run_team -- team 0 0.01
    says err "hooked run_team in "
}

@test "the log says why a program is not profiled, and keeps its name as text" {
    cp "$(command -v team)" $'odd\e[31m'
    TACHO_DEBUG=yes TACHO_DISABLE=1 LD_PRELOAD=$LIBTACHO ends_with 0 $'./odd\e[31m' 0 0.01
    says err "odd?[31m is not profiled, because of TACHO_DISABLE"
}

@test "there is no log unless it is asked for, and a closed pipe for it does no harm" {
    TACHO_DEBUG=0 ends_with 0 "$TACHO" run -q -o records -- team 0 0.01
    [[ ! -s err ]]
    perl -e 'pipe(IN, OUT); open(STDERR, ">&OUT"); close IN; $ENV{TACHO_DEBUG} = 1; exec @ARGV' \
        "$TACHO" run -q -o records -- team 0 0.01
}

@test "a handler that is set again and again is examined once" {
    need python3
    TACHO_DEBUG=1 "$TACHO" run -q -o records -- /usr/bin/python3 -c '
import signal
for _ in range(200): signal.signal(signal.SIGUSR1, print)' 2>err
    (($(grep -c "is not Go's" err) <= 3))
    says err "is not Go's"
}
