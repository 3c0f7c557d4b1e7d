#!/usr/bin/env bats
# Real launches under Open MPI.
# shellcheck disable=SC2016 # jq has its own $names

# bats file_tags=alone

load ../../lib/common
load ../../lib/hpcc

setup_file() {
    need mpirun hpcc
}

# Rank 0 and rank 1 are hpcc, with a clock and at least the FLOPs of HPL's solve between them.
both_ranks_are_measured() {
    grep -q '^Success=1' hpccoutf.txt
    holds '[.processes[] | select(.rank != null)] |
        (map(.rank) | sort) == [0, 1], (map(.flops) | add) > 2 / 3 * pow($n; 3),
        (.[] | .command == "hpcc", .complete, .ghz > 0.2, .ghz < 7, .mflops > 0)' \
        --argjson n "$HPCC_ORDER"
    holds '.job | .ranks == 2, .hosts == 1, .mflops > 0, .ghz > 0.2'
    holds 'found("mixed-runs") | not'
}

report_the_only_directory() {
    local directories=(tacho-*)
    [ "${#directories[@]}" -eq 1 ]
    mv "${directories[0]}" records
    report
}

# bats test_tags=slow
@test "mpirun tacho run: the ranks agree on a directory and print nothing" {
    write_hpcc_input 2
    run -0 mpirun -np 2 "$TACHO" run -- hpcc
    [[ $output != *GHz* && $output != *tacho:* ]]
    report_the_only_directory
    both_ranks_are_measured
}

# bats test_tags=slow
@test "tacho run mpirun: one table, with the launcher and the helper threads folded away" {
    write_hpcc_input 2
    "$TACHO" run -- mpirun -np 2 hpcc 2>table
    grep -Eq '^rank 0 hpcc ' table
    grep -Eq '^rank 1 hpcc ' table
    report_the_only_directory
    both_ranks_are_measured
    holds '.processes[] | select(.command | startswith("mpirun")) | .rank == null'
    holds '.processes[] | select(.rank != null) | .pid as $pid |
        (.threads | length > 1), (.threads[] | select(.tid == $pid) | .idle | not),
        any(.threads[]; .idle)'
}

# bats test_tags=slow
@test "LD_PRELOAD for the whole job" {
    write_hpcc_input 2
    LD_PRELOAD=$LIBTACHO mpirun -np 2 hpcc
    report_the_only_directory
    both_ranks_are_measured
}

# bats test_tags=slow
@test "LD_PRELOAD for the ranks alone, staged on node-local storage" {
    write_hpcc_input 2
    mpirun -np 2 -x LD_PRELOAD="$LIBTACHO" -x TACHO_SCRATCH="$PWD/scratch" hpcc
    [ -d "scratch/tacho-$EUID" ]
    [ -z "$(find scratch -type f)" ]
    report_the_only_directory
    both_ranks_are_measured
}

# bats test_tags=slow
@test "-s 'MPI_*' shows the time in MPI, and --by rank gives a row to each" {
    write_hpcc_input 2
    mpirun -np 2 "$TACHO" run -o records -s 'MPI_*' -- hpcc
    report --by rank
    both_ranks_are_measured
    holds 'region("MPI_Init"), region("MPI_Finalize") | .calls == 2, .wall_s > 0'
    holds 'region("MPI_Bcast") | .calls > 10, ([.threads[].pid] | unique | length) == 2'
    holds '[.groups[].name] == ["rank 0", "rank 1"], (.groups[] | .mflops > 0)'
}

@test "two launches get a directory each" {
    mpirun -np 2 "$TACHO" run -- true
    mpirun -np 2 "$TACHO" run -- true
    local directories=(tacho-*) directory
    [ "${#directories[@]}" -eq 2 ]
    for directory in "${directories[@]}"; do
        "$TACHO" report --format json "$directory" >report.json
        holds '([.processes[].rank] | sort) == [0, 1]'
    done
}

@test "two launches under one tacho run each keep their ranks" {
    profile -- sh -c 'mpirun -np 2 sleep 0.01; mpirun -np 2 sleep 0.02'
    holds '([.processes[] | select(.rank != null) | [.command, .rank]] | sort) ==
        [["sleep 0.01", 0], ["sleep 0.01", 1], ["sleep 0.02", 0], ["sleep 0.02", 1]]'
}

# bats test_tags=slow
@test "a Fortran call and the C call under it are one region" {
    need mpif90
    local binding
    for binding in -UF08 -DF08; do
        mpif90 "$binding" -o mpi_calls "$PROGRAMS/parallel/mpi_calls.F90"
        profile -s 'MPI_*' -- mpirun -np 2 ./mpi_calls
        holds '[.regions[] | select(.name | startswith("mpi_step") | not) | [.name, .calls]] | sort ==
            [["MPI_Allgatherv", 100], ["MPI_Allreduce", 100], ["MPI_Comm_size", 100],
             ["MPI_Finalize", 2], ["MPI_Init", 2]]'
    done
    profile -s mpi_allreduce_f08_ -- mpirun -np 2 ./mpi_calls
    holds 'region("mpi_allreduce_f08_").calls == 100, (found("symbol-never-called") | not)'
}
