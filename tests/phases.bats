#!/usr/bin/env bats
# Finding each solve of a stripped LINPACK, and counting FLOPs with --flops code.
# How near the edges come depends on a quiet machine, so scripts/bench-phases measures that.

load common

# Each solve that the program printed holds the middle of one compute phase.
solves_are_the_compute_phases() {
    # shellcheck disable=SC2016
    holds '(compute | length) == ($solves | length),
        (range($solves | length) as $i | compute[$i] | (.start_s + .end_s) / 2
            | . > $solves[$i].start_s and . < $solves[$i].end_s)' --slurpfile solves out
}

@test "a stripped LINPACK has one compute phase for each solve" {
    profile -- "$WORKLOADS/linpack-stripped" 3000 4000
    solves_are_the_compute_phases
    holds '.total.flops == null, (message("no-flops") | test("tacho run --flops code -- .*stripped 3000 4000")),
        (compute[] | .ghz > 0 and .vector_share > 0.3 and .widest_vector_bits >= 128),
        (.functions[0].name | test("^\\+0x"))'
}

@test "--flops code counts each solve of a stripped LINPACK, by thread" {
    OPENBLAS_NUM_THREADS=2 profile --flops code -- "$WORKLOADS/linpack-stripped" 4000 5000
    solves_are_the_compute_phases
    # shellcheck disable=SC2016
    holds '.total.flops_source == "code", .total.flops_coverage > 0.9,
        (range(2) as $i | compute[$i].flops | near($solves[$i].flops; 0.03)),
        (compute[] | .flops as $all | [.threads[].flops] | add | near($all; 0.001))' \
        --slurpfile solves out
    (($(nproc) < 2)) || holds 'compute[] | [.threads[] | select(.flops > 1e9)] | length == 2'
}

@test "--flops code counts kernels of known size in every build" {
    for build in O2-float O2-double native-float native-double; do
        for kernel in stencil nbody spmv triad; do
            echo "$build $kernel"
            profile --flops code -- "$WORKLOADS/kernels-$build" "$kernel" 2
            holds ".total.flops | near($(jq .flops out); 0.03)"
        done
    done
}

@test "--flops code counts nothing in an integer program" {
    profile --flops code -- "$WORKLOADS/kernels-O2-double" integer 0.3
    holds '.total.flops == 0, .total.flops_source == "code", (compute | length == 0)'
}

@test "--flops code keeps flags and the red zone, and counts a loop of short instructions" {
    fixture awkward_loops -O2
    for loop in short carry data; do
        echo "$loop"
        profile --flops code -- ./awkward_loops "$loop"
        holds ".total.flops | near($(cat out); 0.05)"
    done
}

@test "where counting slows the code, the report shows how to carry the count over" {
    profile --flops code -- "$WORKLOADS/kernels-O2-double" tiny 2
    holds "(.total.flops | near($(jq .flops out); 0.1)),
        (message(\"counting-slowdown\") | test(\"--flops off.*--total-flops [0-9]\"))"
}

@test "arithmetic in generated code makes the count a lower bound" {
    fixture awkward_loops -O2
    profile --flops code -- ./awkward_loops generated
    holds 'found("flops-lower-bound"), .total.flops_coverage < 0.5'
}

@test "a window and a given count make the rate" {
    profile -- "$WORKLOADS/kernels-O2-double" triad 0.5
    report --from 0.1 --to 0.35 --total-flops 5e8
    holds '(.total.wall_s | near(0.25; 1e-6)), (.total.mflops | near(2000; 1e-6)),
        .total.flops_source == "given", .total.cpu_s <= 0.251, .phases[0].start_s == 0.1'
}
