#!/usr/bin/env bats
# Time in MPI and in thread pools, against the programs' own timers, and the verdict on it.
# MPI_PREFIX names an MPI to use in place of the system's Open MPI.
# shellcheck disable=SC2016 # jq has its own $names

# bats file_tags=alone,slow

load ../lib/common
load ../lib/hpcc

# On a busy machine, a thread that yields waits in the run queue, and slips between samples.
export OMPI_MCA_mpi_yield_when_idle=0 KMP_USE_YIELD=0
# Each change from work to waiting is placed to within a sample, and the programs make twenty.
export TACHO_INTERVAL=2

setup_file() {
    if [[ ${MPI_PREFIX-} ]]; then
        export PATH=$MPI_PREFIX/bin:$PATH LD_RUN_PATH=$MPI_PREFIX/lib MPICH_CC=cc MPICH_FC=gfortran
        export HYDRA_IFACE=lo FI_PROVIDER=shm UCX_TLS=self,sm
    fi
    need mpirun mpicc mpif90 clang
    FIXTURE_CC=mpicc fixtures_on_path uneven_ranks
    fixture uneven_team -fopenmp -o "$BATS_FILE_TMPDIR/gomp_team"
    FIXTURE_CC=clang fixture uneven_team -fopenmp -o "$BATS_FILE_TMPDIR/omp_team"
}

on_two_ranks() {
    mpirun -np 2 "$TACHO" run -o records -- "$@" >out
    report
}

# To a tenth, or to a few samples where a rank has little MPI time.
agrees_with_own_timers() {
    cat out
    holds '($timers | length) == 2, ($timers[] as $own | .processes[] | select(.rank == $own.rank) |
        (.mpi_s - $own.cpu_s | fabs) <= ([0.1 * $own.cpu_s, 0.06] | max))' --slurpfile timers out
}

@test "an uneven C program: MPI time in every format, and the rank that the other waits for" {
    on_two_ranks uneven_ranks 0 1 0.2
    agrees_with_own_timers
    holds 'message("imbalance") | test("wait for rank 0,.* in relax\\.")'
    holds 'message("imbalance") | capture("save (?<s>[0-9.]+) s").s | tonumber | . > 0.25 and . < 0.5'
    holds 'found("mostly-spinning") or found("mostly-serial") | not'
    holds '[.processes[].mpi_s] as $ranks | .job.mpi |
        .min_s == ($ranks | min), .max_s == ($ranks | max), (.median_s | near($ranks | add / 2; 0.001))'
    "$TACHO" report records >table
    cat table
    grep -E '^MPI: [0-9]+% .* min .* median .* max ' table
    grep -E '^THREAD .* MPI s ' table
    (($(LC_ALL=C.UTF-8 wc -L <table) <= 100 && $(wc -l <table) <= 50))
    [[ $("$TACHO" report --format csv records | grep -cE '^ranks,(min|median|max),.*[0-9]') == 3 ]]
}

@test "an uneven Fortran program" {
    mpif90 -O1 -fno-inline -o uneven "$PROGRAMS/parallel/uneven_ranks.f90"
    on_two_ranks ./uneven
    agrees_with_own_timers
    holds 'message("imbalance") | test("wait for rank 1,.* in relax")'
}

@test "a callback, and the program's own use of the C library, are not MPI time" {
    local habit
    for habit in callback libc; do
        rm -rf records
        on_two_ranks uneven_ranks 0 0.6 0.1 "$habit"
        agrees_with_own_timers
    done
}

@test "a run that is bound by communication has MPI time, and no imbalance" {
    on_two_ranks uneven_ranks 0 0.05 0.05 chatty
    agrees_with_own_timers
    holds '(found("imbalance") | not), .job.mpi.share > 0.5'
}

@test "a serial phase on one rank is no imbalance" {
    on_two_ranks uneven_ranks 0.8 0.5 0.5
    agrees_with_own_timers
    holds 'found("imbalance") | not'
}

@test "without an MPI library the time is null, and ranks are told why" {
    profile -- gomp_team 0.1 0 0
    holds '.total.mpi_s == null, .processes[0].mpi_s == null, (found("no-mpi-time") | not)'
    rm -r records
    on_two_ranks gomp_team 0.1 0 0
    holds '.job.mpi == null, (.processes[] | .mpi_s == null), found("no-mpi-time")'
}

@test "an uneven region under libgomp and libomp, spinning or asleep" {
    local program policy
    for program in gomp_team omp_team; do
        for policy in active passive; do
            OMP_WAIT_POLICY=$policy profile -- "$program" 0 0.15 0.75
            holds '.parallel_regions[0] | .display_name == "sweep", (.threads |
                (.[0] | (.working_s | near(0.15; 0.5)), (.waiting_s | near(0.6; 0.2))),
                (.[1] | (.working_s | near(0.75; 0.1)), .waiting_s < 0.05))'
            holds 'threads | (.[0].working_s | near(0.15; 0.5)), .[0].waiting_s > 0.2,
                (.[1].working_s | near(0.75; 0.1))'
            holds 'threads[1].tid as $tid | message("imbalance") |
                test("region of sweep, .* thread \($tid),.* in relax\\.")'
            holds 'found("mostly-spinning") or found("mostly-serial") | not'
            holds '.advice // "" | test("omp|kmp|sched_yield") | not'
        done
    done
    "$TACHO" report records | grep -A1 '^PARALLEL REGION' | grep -E '^sweep +2 '
    [[ $("$TACHO" report --format csv records | grep -c '^parallel-thread,') == 2 ]]
}

finds_imbalance() {
    holds '.parallel_regions[0].threads | (.[0].working_s | near(0.1; 0.5)), (.[1].working_s | near(0.5; 0.2))'
    holds 'found("imbalance")'
}

@test "a region holds its hooked calls, and counted code with no unwind table" {
    export OMP_WAIT_POLICY=passive OPENBLAS_NUM_THREADS=1
    profile -s relax -- gomp_team 0 0.1 0.5
    holds 'region("relax").calls == 30'
    finds_imbalance
    fixture uneven_solves -fopenmp -lopenblas
    # These kernels are hand-written.
    if grep -qw avx2 /proc/cpuinfo; then export OPENBLAS_CORETYPE=Haswell; fi
    for source in blas code; do
        profile --flops "$source" -- ./uneven_solves
        finds_imbalance
    done
}

@test "an OpenMP runtime is known under any name" {
    sed 's/libgomp\.so\.1/libthreads.1/g' "$BATS_FILE_TMPDIR/gomp_team" >team
    sed 's/libgomp\.so\.1/libthreads.1/g' "$(cc -print-file-name=libgomp.so.1)" >libthreads.1
    chmod +x team
    LD_LIBRARY_PATH=$PWD OMP_WAIT_POLICY=active profile -- ./team 0 0.1 0.5
    holds 'any(.libraries[]; .module == "libthreads.1"), threads[0].waiting_s > 0.2,
        (.parallel_regions[0].threads[1].working_s | near(0.5; 0.2))'
}

@test "an even region between serial parts is no imbalance, though the worker waits" {
    OMP_WAIT_POLICY=active profile -- gomp_team 0.6 0.4 0.4
    holds '(found("imbalance") | not), threads[1].waiting_s > 0.2,
        (.parallel_regions[0].waiting_s | . != null and . < 0.1)'
}

@test "the time of a BLAS pool's threads is working, waiting or queueing" {
    OPENBLAS_NUM_THREADS=2 profile -- "$WORKLOADS/linpack" 2500
    holds 'threads | length == 2, .[1].working_s > 0.02, .[1].waiting_s > 0.02,
        (.[] | .wall_s as $life | .working_s + .waiting_s + .run_queue_wait_s + .stolen_s | near($life; 0.1))'
}
