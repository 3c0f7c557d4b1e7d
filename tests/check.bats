#!/usr/bin/env bats
# Slow cores and large nodes are in unit/checkup_test.c.

load common

# check [LAUNCHER...]: leaves ./report.json and the exit status in $status.
check() {
    status=0
    "$@" "$TACHO" check --format json >report.json || status=$?
    jq -c '.measures, .findings' report.json
}

one_cpu() {
    taskset -c "$(awk -F '[\t,-]' '/^Cpus_allowed_list/ { print $2 }' /proc/self/status)" "$@"
}

@test "check loads every allowed CPU, passes this node and leaves nothing behind" {
    mkdir scratch
    TMPDIR=$PWD/scratch check
    [[ $status == 0 ]]
    holds ".healthy, (.cpus | length) == $(env -u OMP_NUM_THREADS nproc)"
    holds '.cpus[].together.scalar | .ghz > 0.5 and .ghz < 7 and .flops_per_cycle > 0.4 and .flops_per_cycle < 6.5'
    holds '.cpus[0].alone.scalar | .gflops * 1e9 * .cpu_s / .flops | near(1; 1e-6)'
    holds '.measures.sampling.detail | test("^[0-9]+ samples interrupted [0-9]+ of [1-9][0-9]+ sleeps")'
    holds '.measures.counters.available != found("no-pmu")'
    for kernel in avx2:avx2 avx512:avx512f; do
        has=$(grep -qw "${kernel#*:}" /proc/cpuinfo && echo true || echo false)
        holds "(.cpus[0].together.${kernel%:*} != null) == $has"
    done
    [[ -z $(ls -A scratch) && $(echo *) == "report.json scratch" ]]
}

@test "check keeps to its affinity, and neither a busy CPU nor the user's settings fail it" {
    one_cpu timeout 30 sh -c 'while [ ! -e stop ]; do :; done' 3>&- &
    TACHO_DISABLE=1 TACHO_OUTPUT=mine TACHO_INTERVAL=0 TMPDIR=/nonexistent check one_cpu
    touch stop
    wait
    [[ $status == 0 && ! -e mine ]]
    holds '(.cpus | length) == 1, .cpus[0].together.scalar.on_cpu < 0.9'
}

@test "a throttled Haswell fails the check, in the table's first lines" {
    need_simpmu
    run -1 one_cpu "$SIMPMU" --cpu hsw_ep --ghz 0.363 -- "$TACHO" check
    [[ ${lines[1]} == "low-clock: "*" 0.363 GHz"* ]]
    grep -E '^cpu [0-9]+ +0\.363 ' <<<"$output"
    grep -E '^flop-counters +no ' <<<"$output"
    [[ $(wc -L <<<"$output") -le 100 ]]
}

@test "check reads simulated counters, and sees that they do not count the load's FLOPs" {
    need_simpmu
    check one_cpu "$SIMPMU" --cpu icx --ghz 4 --mflops 100 --
    holds '.ghz_source == "ref-cycles", .measures.counters.available, .measures.unhalted.available'
    holds '.cpus[0] | .alone.scalar.ghz, .together.scalar.ghz | near(4; 0.01)'
    holds 'found("flops-mismatch"), (.measures["flop-counters"].available | not)'
    holds '.measures.hooks.available'
}

@test "check names a PAPI that cannot be used, and still measures the clock" {
    TACHO_PAPI_LIBRARY=$PWD/missing.so check one_cpu
    [[ $status == 0 ]]
    holds 'found("no-papi"), .ghz_source == "probe", (.measures.papi.detail | contains("TACHO_PAPI_LIBRARY"))'
}

@test "a stripped copy checks too, and says when its library is missing" {
    strip -o tacho "$TACHO"
    run -125 env -u LD_PRELOAD ./tacho check
    [[ $output == *"cannot find libtacho.so"* ]]
    cp "$LIBTACHO" .
    TACHO=$PWD/tacho check one_cpu
    holds '.healthy, .cpus[0].together.scalar.ghz > 0.5'
}

@test "a check that is interrupted cleans up, and ends by the signal" {
    mkdir scratch
    TMPDIR=$PWD/scratch "$TACHO" check >out 3>&- &
    for _ in {1..500}; do
        compgen -G 'scratch/*/*' && break
        sleep 0.01
    done
    kill -TERM $!
    wait $! || status=$?
    [[ $status == 143 && -z $(ls -A scratch) && ! -s out ]]
}

@test "check refuses wrong usage" {
    run -2 "$TACHO" check --format csv
    [[ $output == *"table, json"* ]]
    run -2 "$TACHO" check 3
    [[ $output == *taskset* ]]
    run -0 "$TACHO" check --help
    [[ $output == *"Exit status"* ]]
}
