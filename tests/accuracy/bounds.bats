#!/usr/bin/env bats
# Each function's work, bound and share of its roof, against what the programs of bounds/ print.
# shellcheck disable=SC2016 # $names in single quotes are jq's
# bats file_tags=slow

load ../lib/common
load ../bounds/bounds

export OMP_NUM_THREADS=2 OMP_WAIT_POLICY=passive

# On a busy machine, the first pass may find a function late. The true bytes leave out the stack's.
matches_the_truth() {
    need_avx2
    build_bounds "$1" ./bounds
    profile_twice --flops code -- ./bounds 400
    holds '$pairs[] | .seen.flops / .truth.flops | . > 0.85, . <= 1' --argjson pairs "$(pair_with_truth out <report.json)"
    second_pass
    holds '$pairs[] | .truth as $truth | .seen | .flops == $truth.flops, [.bound] == [$truth.bound],
        .flops_by_width[$truth.width] == .flops, .flops_source == "code",
        .bytes >= $truth.bytes, .bytes < 1.005 * $truth.bytes + 1e5,
        .ipc > 0 and .ipc < 16, (.file | test("bounds"))' \
        --argjson pairs "$(pair_with_truth out <report.json)"
    holds '.total.flops as $all | .libraries[] | select(.module == "bounds").flops | near($all; 1e-6)'
}

@test "C functions that take turns each get their own FLOPs, bytes and bound" {
    matches_the_truth c
    "$TACHO" report --top 10 records >table
    grep -E '^FUNCTION +CPU% +CPU s +GFLOP +GFLOPS +WIDTH +GB +FLOP/B +IPC +BOUND$' table
    grep -E '^stream .* 100% 256 .* 0\.08 .* memory$' table
    "$TACHO" report --format csv records | grep -E '^function,stream,.*,bounds,memory,'
    "$TACHO" report --all records >table
    says table "stream in bounds, at $BOUNDS_SOURCES/bounds.c:"
}

@test "so do C++ templates in two threads" {
    matches_the_truth cpp
}

@test "so do Fortran module procedures with OpenMP" {
    need gfortran
    matches_the_truth f90
}

# A neighbour on the same core can halve the speed of the check or of the run, but not time after time.
# bats test_tags=alone
@test "a loop like a roof's own comes near that roof" {
    need_avx2
    build_bounds c ./bounds
    for _ in 1 2 3 4; do
        "$TACHO" check --format json >roofs.json || [[ $? == 1 ]]
        profile --flops code -i 2 -- ./bounds 400
        report --roofs roofs.json
        if holds '.functions | INDEX(.name) | map_values(.roof) | .chain.name == "scalar",
            (.registers | .name == "256", .share > 0.7, .share < 1.25),
            (.stream | .name == "memory", .share > 0.3, .share < 1.5),
            (.cached | (.name | IN("l1", "l2")), .share > 0.2, .share <= 1.15)'; then
            return
        fi
    done
    false
}
