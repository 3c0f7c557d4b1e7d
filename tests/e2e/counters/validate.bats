#!/usr/bin/env bats
# scripts/validate, which has only simulated counters to judge here.

load ../../lib/common

VALIDATE=$TOP/scripts/validate

# bats test_tags=slow
@test "without a PMU, validate skips visibly" {
    run "$VALIDATE" --build "$BUILD" --seconds 0.02
    [[ $output != Validating* ]] || skip "this machine has a PMU"
    [[ $status == 0 && $output == "SKIP: "*"nothing was validated"* ]]
}

# bats test_tags=slow
@test "on a simulated PMU tacho agrees with perf stat, and the result is labelled simulated" {
    need_simpmu
    need perf
    perf stat -e task-clock true 2>/dev/null || skip "perf does not run here"
    run "$SIMPMU" --cpu hsw_ep -- "$VALIDATE" --build "$BUILD" --seconds 0.3
    echo "$output"
    [[ ${lines[0]} == *SIMULATED* && ${lines[-1]} == *SIMULATED* && ${output,,} != *hardware* ]]
    grep -E '^PASS +nbody: clock over nominal' <<<"$output"
    grep -E '^PASS +stencil: IPC +tacho 2, perf 2$' <<<"$output"
    grep -E '^SKIP +known FLOP counts +no FLOP event counts here' <<<"$output"
}

# bats test_tags=slow
@test "counts that differ from the known ones fail, and a missing perf is skipped visibly" {
    need_simpmu
    mkdir bin
    printf '#!/bin/sh\necho "no perf for this kernel" >&2\nexit 2\n' >bin/perf
    chmod +x bin/perf
    PATH=$PWD/bin:$PATH run -1 "$SIMPMU" --cpu icx --mflops 900000 -- \
        "$VALIDATE" --build "$BUILD" --seconds 0.02 --strict
    grep -E '^FAIL +known FLOP counts .*wrong for scalar double' <<<"$output"
    grep -E '^SKIP +nbody against perf stat .*no perf for this kernel' <<<"$output"
}

@test "validate refuses wrong usage" {
    run -2 "$VALIDATE" --seconds 0
    run -2 "$VALIDATE" --seconds
    run -2 "$VALIDATE" --fast
    run -2 "$VALIDATE" --build "$PWD"
    [[ $output == *"is missing"* ]]
}
