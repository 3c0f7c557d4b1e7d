#!/usr/bin/env bats
# Finding the solves of a stripped LINPACK and the loop of LAMMPS, and counting FLOPs in their code.
# How near the edges come depends on a quiet machine, so scripts/bench-phases measures that.

load ../../lib/common

# Each solve that the program printed holds the middle of one compute phase.
solves_are_the_compute_phases() {
    # shellcheck disable=SC2016
    holds '(compute | length) == ($solves | length),
        (range($solves | length) as $i | compute[$i] | (.start_s + .end_s) / 2
            | . > $solves[$i].start_s and . < $solves[$i].end_s)' --slurpfile solves out
}

# bats test_tags=alone, slow
@test "a stripped LINPACK has one compute phase for each solve, even with no FLOP count" {
    profile --flops light -- "$WORKLOADS/linpack-stripped" 3000 4000
    solves_are_the_compute_phases
    holds '.total.flops == null, (message("no-flops") | test("tacho run .*stripped 3000 4000")),
        (compute[] | .ghz > 0 and .vector_share > 0.3 and .widest_vector_bits >= 128),
        (.functions[0].name | test("^\\+0x"))'
}

# bats test_tags=alone, slow
@test "each solve of a stripped LINPACK is counted with no option, by thread" {
    OPENBLAS_NUM_THREADS=2 profile -- "$WORKLOADS/linpack-stripped" 4000 5000
    solves_are_the_compute_phases
    # shellcheck disable=SC2016
    holds '.total.flops_source == "code", .total.flops_coverage > 0.9,
        (range(2) as $i | compute[$i].flops | near($solves[$i].flops; 0.03)),
        (compute[] | .flops as $all | [.threads[].flops] | add | near($all; 0.001))' \
        --slurpfile solves out
    (($(nproc) < 2)) || holds 'compute[] | [.threads[] | select(.flops > 1e9)] | length == 2'
}

# bats test_tags=slow
@test "LAMMPS's melt, with its neighbour rebuilds, is one compute phase" {
    need lmp
    export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self OMPI_MCA_oob_tcp_if_include=lo
    for flops in off code; do
        profile --flops "$flops" -- lmp -in "$TESTS/apps/lammps.in" -log none
        holds '(compute | length == 1), compute[0].cpu_s > 0.8 * .total.cpu_s'
    done
}

# bats test_tags=slow
@test "--flops code counts kernels of known size in every build" {
    for build in O2-float O2-double native-float native-double; do
        for kernel in stencil nbody spmv triad; do
            echo "$build $kernel"
            profile --flops code -- "$WORKLOADS/kernels-$build" "$kernel" 2
            holds ".total.flops | near($(jq .flops out); 0.03)"
        done
    done
}

# The program does a little arithmetic to read and print its time.
# It takes 100 samples to vouch for such a count, and some kernels tick 100 times a second.
@test "--flops code counts next to nothing in an integer program" {
    profile --flops code -i 1 -- "$WORKLOADS/kernels-O2-double" integer 1.2
    holds '(.total.flops | . != null and . < 1e5), .total.flops_source == "code", (compute | length == 0)'
}

# bats test_tags=slow
@test "--flops code keeps flags and the red zone, and counts a loop of short instructions" {
    fixture awkward_loops -O2
    for loop in short carry data; do
        echo "$loop"
        profile --flops code -- ./awkward_loops "$loop"
        holds ".total.flops | near($(cat out); 0.05)"
    done
}

# bats test_tags=slow
@test "where counting slows the code, the report shows how to carry the count over" {
    profile --flops code -- "$WORKLOADS/kernels-O2-double" tiny 2
    holds "(.total.flops | near($(jq .flops out); 0.1)),
        (message(\"counting-slowdown\") | test(\"--flops off.*--total-flops [0-9]\"))"
}

# bats test_tags=slow
@test "--flops code counts a loop in anonymous memory" {
    fixture awkward_loops -O2
    profile --flops code -- ./awkward_loops generated
    holds "(.total.flops | near($(cat out); 0.05)), .total.flops_coverage > 0.9"
}

@test "a window and a given count make the rate" {
    profile -- "$WORKLOADS/kernels-O2-double" triad 0.5
    report --from 0.1 --to 0.35 --total-flops 5e8
    holds '(.total.wall_s | near(0.25; 1e-6)), (.total.mflops | near(2000; 1e-6)),
        .total.flops_source == "given", .total.cpu_s <= 0.251, .phases[0].start_s == 0.1'
}
