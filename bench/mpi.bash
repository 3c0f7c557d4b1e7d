# MPI time over the CPU time that a program's own timers give for MPI, on two ranks and two idle cores.
#
# The test programs are compared on the rank that waits longer, and LAMMPS on the mean of its ranks.
# Its Comm timer is not quite MPI time: it includes packing, which weighs most where the ranks hardly
# wait, and it leaves out start-up and set-up.

benchmark mpi 35 "MPI time, against the timers of test programs and of LAMMPS"
benchmark mpi-cost 45 "the elapsed time of hpcc on two ranks"

use_open_mpi() {
    # shellcheck source=tests/lib/hpcc.bash
    source "$ROOT/tests/lib/hpcc.bash"
}

bind_ranks() {
    use_open_mpi
    export OMPI_MCA_hwloc_base_binding_policy=hwthread OMPI_MCA_rmaps_base_mapping_policy=hwthread OMP_NUM_THREADS=1
}

# against_own_timer LABEL COMMAND...
against_own_timer() {
    RANKS=2 profile "${@:2}"
    jq --slurpfile own out '(.job.mpi.max_s // 0) / ($own | map(.cpu_s) | max)' report.json | range "$1" 3 0.9..1.1
}

uneven_ranks() {
    mpicc -D_GNU_SOURCE -O1 -o in_c "$ROOT/tests/programs/parallel/uneven_ranks.c"
    mpif90 -O1 -o in_fortran "$ROOT/tests/programs/parallel/uneven_ranks.f90"
    mpirun --version | sed -n '/[0-9]\.[0-9]/ { s/^ *//; p; q }'
    against_own_timer "C, uneven" ./in_c 0 2.5 0.5
    OMPI_MCA_mpi_yield_when_idle=1 against_own_timer "C, uneven, yielding if Open MPI" ./in_c 0 2.5 0.5
    against_own_timer "C, messages of 1 MB" ./in_c 0 0.5 0.5 chatty
    against_own_timer "Fortran, uneven" ./in_fortran
}

# against_comm LABEL INPUT
against_comm() {
    RANKS=2 profile lmp -log none -in "$2"
    jq "(.job.mpi.median_s // 0) / $(awk '$1 == "Comm" { print $5 * $11 / 100 }' out)" report.json |
        range "$1" 3 0.9..1.1
}

bench_mpi() {
    need mpirun mpicc mpif90 lmp
    bind_ranks
    export OMPI_MCA_mpi_yield_when_idle=0
    uneven_ranks
    sed 's/^run .*/timer full\nrun 1500/' "$APP_SOURCES/lammps.in" >even.in
    sed -e '1i processors 2 1 1' -e '/^run /i balance 0.9 x 0.3' even.in >uneven.in
    against_comm "LAMMPS, split evenly" even.in
    against_comm "LAMMPS, split 30:70" uneven.in
    [[ ${MPI_PREFIX:-} ]] || return 0
    need "$MPI_PREFIX/bin/mpirun"
    PATH=$MPI_PREFIX/bin:$PATH LD_RUN_PATH=$MPI_PREFIX/lib MPICH_CC=cc MPICH_FC=gfortran HYDRA_IFACE=lo \
        FI_PROVIDER=shm UCX_TLS=self,sm uneven_ranks
}

two_ranks_ms() {
    local start=$EPOCHREALTIME
    mpirun -np 2 "$@" && jq -n "1000 * ($EPOCHREALTIME - $start)"
}

bench_mpi_cost() {
    need mpirun hpcc
    bind_ranks
    write_hpcc_input 2
    EXPECTED='.job.mpi.min_s > 0' interleave "hpcc on two ranks, ms" 9 "bare run-off run-auto" \
        under_variant --in two_ranks_ms hpcc
    compare run-off / bare
    compare run-auto / bare
}
