# The clock, FLOPs and phases, over what a program works out and prints for itself.
#
# For phases in a stripped MKL program, give --linpack this build, where MKL is the library directory
# of conda-forge's mkl-static:
#   cc -O2 -s tests/workloads/linpack.c -o linpack-mkl -Wl,--start-group $MKL/libmkl_intel_lp64.a \
#       $MKL/libmkl_gnu_thread.a $MKL/libmkl_core.a -Wl,--end-group -lgomp -lpthread -lm -ldl

benchmark clock 10 "the clock, against a program that measures its own"
benchmark blas 5 "the rate of a hooked solve"
benchmark phases 25 "the edges and FLOPs of the solves in a stripped LINPACK"
benchmark kernel-flops 20 "the FLOPs of small kernels, with --flops code"
benchmark app-flops 40 "the FLOPs of real programs, by tests/apps/run"
benchmark short 10 "the FLOPs of jobs of 20 ms, and of hpcc's example"

WITHIN_3_PERCENT=0.97..1.03

# over_truth SEEN TRUE: filters on report.json and on what the program printed.
over_truth() {
    jq --slurpfile out out "first(($1 | values) / (\$out[0] | $2), null)" report.json
}

bench_clock() {
    need "$WORKLOADS/known_clock"
    for _ in $(rounds 9); do
        profile "$WORKLOADS/known_clock"
        over_truth .total.ghz .
    done | range "GHz over the program's own" 4 $WITHIN_3_PERCENT
}

bench_blas() {
    need "$WORKLOADS/linpack"
    for _ in $(rounds 3); do
        profile "$WORKLOADS/linpack" 4000
        over_truth '.regions[] | select(.name == "dgesv_").mflops' .mflops
    done | range "MFLOPS of dgesv_ over the program's own" 4 $WITHIN_3_PERCENT
}

# Pairs each solve with its compute phase. With too many or too few phases, there is no figure.
pair_solves() {
    jq -c --slurpfile solves out '[.phases[] | select(.kind == "compute")] |
        if length == ($solves | length) then [., $solves] | transpose[] else null end' report.json
}

bench_phases() {
    local linpack flops
    need "${LINPACKS[@]}"
    for linpack in "${LINPACKS[@]}"; do
        echo "${linpack##*/}"
        for flops in off code; do
            for _ in $(rounds 3); do
                profile --flops $flops -- "$linpack" 3000 4000 5000
                pair_solves
            done >$flops.pairs
        done
        jq 'if . then (.[0].start_s - .[1].start_s, .[0].end_s - .[1].end_s) * 1000 | fabs else . end' ./*.pairs |
            range "ms from a solve's edge to its phase's" 0 ..30
        jq 'if .[0].flops then .[0].flops / .[1].flops else null end' code.pairs |
            range "FLOPs of a phase over its solve's" 3 $WITHIN_3_PERCENT
    done
}

bench_kernel_flops() {
    local build kernel
    for build in {O2,native}-{float,double}; do
        for kernel in stencil nbody spmv triad; do
            profile --flops code -- "$WORKLOADS/kernels-$build" $kernel 1
            over_truth .total.flops .flops
        done
    done | range "four kernels in four builds, over the truth" 3 $WITHIN_3_PERCENT
}

bench_app_flops() {
    local names
    mapfile -t names < <(chosen "${DEBIAN_APPS[@]}" "${CONDA_APPS[@]}")
    ((${#names[@]})) || return 0
    TACHO=$TACHO "$ROOT/tests/apps/run" "${names[@]}" >table || fail
    sed 's/^/  /' table
    awk 'NR > 1 { print $2 }' table | range "all ${#names[@]}, over the truth" 3 $WITHIN_3_PERCENT
}

bench_short() {
    for _ in $(rounds 100); do
        profile "$WORKLOADS/kernels-O2-double" stencil 0.02
        jq --argjson ratio "$(over_truth .total.flops .flops)" '.total | { flops_bound, $ratio }' report.json
    done >jobs.json
    jq -rs '"\(length) jobs of 20 ms: \(map(.ratio | values) | length) have a count, " +
            "and \(map(.flops_bound | values) | length) a bound"' jobs.json
    jq '.ratio | values' jobs.json | median "count over the truth" 3 0..
    jq -s 'map(select(.ratio == 0 or (.ratio and .flops_bound == null and (.ratio - 1 | fabs) > 0.1))) |
           length' jobs.json | range "counts of 0, or 10% off with no bound" 0 ..0
    short_hpcc
}

# hpcc's whole count is not known, but that of its BLAS calls is exact.
short_hpcc() {
    local flops
    need mpirun hpcc
    use_open_mpi
    HPCC_ORDER=1000 write_hpcc_input 2
    # The eleventh line is the number of rows in the grid of ranks.
    sed -i '11s/.*/2/' hpccinf.txt
    for flops in blas auto; do
        rm -f hpccoutf.txt
        RANKS=4 profile --flops $flops -- hpcc
        grep -q '^Success=1' hpccoutf.txt
        cp report.json $flops.json
    done
    jq -r '.total | "hpcc, order 1000 on 4 ranks: from \(.flops_source), bound \(.flops_bound // "none")"' auto.json
    jq -s '(.[0].total.flops // 0) / .[1].total.flops' auto.json blas.json |
        range "count over that of its BLAS calls" 3 0.97..
}
