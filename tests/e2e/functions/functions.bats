#!/usr/bin/env bats
# The function table: each function's work, what bounds it, and the advice that follows.
# shellcheck disable=SC2016 # $names in single quotes are jq's

load ../../lib/common

export OPENBLAS_NUM_THREADS=1

# bats test_tags=slow
@test "code with 128-bit vectors on a wider CPU is called SSE, with a count or without" {
    need_avx2
    local mode
    # Unrolled, so that a sample after a store still has arithmetic in view.
    fixture in_turn -O3 -funroll-loops
    for mode in code light; do
        profile --flops $mode -- ./in_turn 3000 0
        holds '.advice | test("dense, which uses 128-bit vectors where this CPU has (256|512). Build with -march=native")'
    done
    holds '.functions[0] | .name == "dense" and .cpu_s > 0 and .vector_share > 0.5 and
        [.flops, .bytes, .ipc, .bound, .flops_by_width] == [null, null, null, "narrow", null]'
}

# bats test_tags=slow
@test "a build for AVX is not called SSE, though its vectors have 128 bits" {
    need_avx2
    fixture in_turn -O3 -mavx2 -mprefer-vector-width=128
    profile --flops code -- ./in_turn 2000 0
    holds '(.functions[0] | .flops_by_width["128"] > 0.99 * .flops),
        (.advice | test("time is in dense") and (test("SSE|native") | not))'
}

@test "a hooked function has exactly the FLOPs of its own short calls" {
    fixture in_turn -O3
    profile --flops code -s dense,shuffle,once -- ./in_turn 1000 100000
    holds '(.functions[] | select(.name == "dense").flops) as $counted | $counted > 1e9 and
        (region("dense").flops | near($counted; 1e-6)) and region("shuffle").flops == 0 and
        region("once").flops == 2048000'
}

# bats test_tags=slow
@test "a window has the time of its functions, and says why it has not their work" {
    fixture in_turn -O3
    profile --flops code -- ./in_turn 3000 0
    report --from "$(jq '.end_s / 2' report.json)"
    holds '(.functions[0] | .name == "dense" and .share > 0.8 and .flops == null) and
        (message("no-function-counts") | test("whole run"))'
}

@test "a forked child reports its own work, and not its parent's too" {
    fixture in_turn -O3
    profile --flops code -- ./in_turn 1500 0 fork
    holds '(.processes | length == 2, .[0].flops > 1e9, .[0].flops <= .[1].flops, .[1].flops == 1501 * 2048000),
        (.total.flops as $all | .functions[0].flops | near($all; 1e-6))'
}

# bats test_tags=slow
@test "the FLOPs of BLAS calls go to the kernels that did them" {
    profile --flops blas -- "$WORKLOADS/linpack" 3000
    holds '.total.flops as $all | .libraries[] | select(.module | test("blas")) |
        (.flops | near($all; 0.05)) and .flops_source == "blas" and .bytes == null'
}

# bats test_tags=slow
@test "compare pairs functions by name" {
    fixture in_turn -O3
    "$TACHO" run -q --flops code -o a -- ./in_turn 1500 0
    "$TACHO" run -q --flops code -o b -- ./in_turn 1500 400000
    "$TACHO" compare --format json a b >report.json
    holds '(.functions[] | select(.name == "dense") | .a.flops > 2e9 and .b.flops > 2e9) and
        (.functions[] | select(.name == "shuffle") | .a == null and .b.cpu_s > 0)'
    "$TACHO" compare a b | grep -E '^shuffle .* only B$'
}
