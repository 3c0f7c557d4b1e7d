#!/usr/bin/env bats
# The solves of a stripped LINPACK, against the times and counts that it prints. How near the edges
# come depends on a quiet machine, so a benchmark measures that.
# shellcheck disable=SC2016 # $names in single quotes are jq's
# bats file_tags=slow,alone

load ../lib/common

# Each solve that the program printed holds the middle of one compute phase.
solves_are_the_compute_phases() {
    holds '(compute | length) == ($solves | length),
        (range($solves | length) as $i | compute[$i] | (.start_s + .end_s) / 2
            | . > $solves[$i].start_s and . < $solves[$i].end_s)' --slurpfile solves out
}

@test "a stripped LINPACK has one compute phase for each solve, even with no FLOP count" {
    profile --flops light -- "$WORKLOADS/linpack-stripped" 3000 4000
    solves_are_the_compute_phases
    holds '.total.flops == null, (message("no-flops") | test("tacho run .*stripped 3000 4000")),
        (compute[] | .ghz > 0 and .vector_share > 0.3 and .widest_vector_bits >= 128),
        (.functions[0].name | test("^\\+0x"))'
}

# The first solve also lacks what both threads do in the few ticks that it takes to find the kernel.
@test "each solve of a stripped LINPACK is counted with no option, by thread" {
    OPENBLAS_NUM_THREADS=2 profile -- "$WORKLOADS/linpack-stripped" 4000 5000
    solves_are_the_compute_phases
    holds '.total.flops_source == "code", .total.flops_coverage > 0.9,
        (compute[0] | (1 - .flops / $solves[0].flops) as $lack
            | $lack > -0.03, $lack < ([0.03, 0.04 / (.end_s - .start_s)] | max)),
        (compute[1].flops | near($solves[1].flops; 0.03)),
        (compute[] | .flops as $all | [.threads[].flops] | add | near($all; 0.001))' \
        --slurpfile solves out
    (($(nproc) < 2)) || holds 'compute[] | [.threads[] | select(.flops > 1e9)] | length == 2'
}
