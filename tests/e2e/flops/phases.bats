#!/usr/bin/env bats
# Compute phases, windows, and code in which there is little to count. See also accuracy/solves.bats.
# shellcheck disable=SC2016 # $names in single quotes are jq's

load ../../lib/common

# bats test_tags=slow
@test "LAMMPS's melt, with its neighbour rebuilds, is one compute phase" {
    need lmp
    export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self OMPI_MCA_oob_tcp_if_include=lo
    for flops in off code; do
        profile --flops "$flops" -- lmp -in "$TESTS/apps/lammps.in" -log none
        holds '(compute | length == 1), compute[0].wall_s > 0.8 * $loop_s' \
            --argjson loop_s "$(awk '/^Loop time/ { print $4 }' out)"
    done
}

# The program does a little arithmetic to read and print its time.
# It takes 100 samples to vouch for such a count, and some kernels tick 100 times a second.
# bats test_tags=slow
@test "--flops code counts next to nothing in an integer program" {
    profile --flops code -i 1 -- "$WORKLOADS/kernels-O2-double" integer 1.2
    holds '(.total.flops | . != null and . < 1e5), .total.flops_source == "code", (compute | length == 0)'
}

# bats test_tags=slow
@test "where counting slows the code, the report shows how to carry the count over" {
    profile_twice --flops code -- "$WORKLOADS/kernels-O2-double" tiny 1
    holds "(.total.flops | near($(jq .flops out); 0.1)),
        (message(\"counting-slowdown\") | test(\"--flops off.*--total-flops [0-9]\"))"
    second_pass_is_exact
}

@test "a window and a given count make the rate" {
    profile -- "$WORKLOADS/kernels-O2-double" triad 0.5
    report --from 0.1 --to 0.35 --total-flops 5e8
    holds '(.total.wall_s | near(0.25; 1e-6)), (.total.mflops | near(2000; 1e-6)),
        .total.flops_source == "given", .total.cpu_s <= 0.251, .phases[0].start_s == 0.1'
}
