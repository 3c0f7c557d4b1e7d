# What counting FLOPs costs a program: with no option, and with --flops code.
#
# Whole processes are timed, so the figures include what is paid once: hooking libraries, copying
# functions, and the extra samples that look for them. A shorter run pays more.

# shellcheck source=tests/apps/apps.bash
source "$ROOT/tests/apps/apps.bash"
# shellcheck source=tests/causes/causes.bash
source "$ROOT/tests/causes/causes.bash"

APPS=("${DEBIAN_APPS[@]}" "${CONDA_APPS[@]}" linpack lammps espresso povray)
mapfile -t CAUSES < <(cause_names . | grep -vxE 'false_sharing|mutex') # which need two cores
PROGRAMS+=("${APPS[@]}" "${CAUSES[@]}" false_sharing mutex) SIZE=5000

benchmark apps 600 "the default on real programs, and on those of tests/causes"
benchmark uncounted 40 "the default on an integer program, and on one that only calls BLAS"
benchmark turns 30 "the default where it has only time to estimate from: CPython and a tiny function"
benchmark mkl 10 "the time that hooking MKL adds to a Python process"
benchmark --extra code 90 "--flops code on LINPACK's solve"
benchmark --extra kernels 60 "--flops code on small kernels, of which tiny is the worst case"

process_cpu_ms() (
    TIMEFORMAT='%3U %3S'
    use_open_mpi
    # On one core, a second thread would spin for an arbitrary time, and so would an MPI daemon.
    export OMP_NUM_THREADS=1 MKL_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 OMPI_MCA_ess_singleton_isolated=1
    cd "$OUTPUT/.." || exit
    { time under_variant "$@" </dev/null >/dev/null 2>&3; } 3>&2 2>cpu_s || exit
    awk '{ print ($1 + $2) * 1000 }' cpu_s
)

# default_cost TITLE ROUNDS BOUND COMMAND...
default_cost() {
    share_a_core "$1, CPU ms" "$2" "bare tacho" process_cpu_ms "${@:4}"
    compare tacho / bare "$3"
}

# prepare_program NAME: builds it if need be, and sets app to its command.
prepare_program() {
    local scenes=$ROOT/bench/programs
    app=("$PWD/$1")
    case $1 in
    linpack) app=("${LINPACKS[0]}" 4000) ;;
    lammps) app=(lmp -log none -in "$APP_SOURCES/lammps.in") ;;
    espresso) app=(pw.x -in "$APP_SOURCES/espresso.in") ;;
    # POV-Ray may be set to read only from a few directories, the temporary one among them.
    povray) cp "$scenes/spheres.pov" . && app=(povray "$PWD/spheres.pov" -D -F -V +WT1 +W400 +H300 +A) ;;
    *) if is_among "$1" "${CAUSES[@]}"; then build_cause "$1"; else prepare_app "$1" "$PWD"; fi ;;
    esac && need "${app[0]}" && return
    echo "  $1 could not be prepared; see --help for what it needs" && fail
    return 1
}

bench_apps() {
    local name app expected
    touch medians
    for name in $(chosen "${APPS[@]}" "${CAUSES[@]}"); do
        prepare_program "$name" || continue
        case $name in
        numpy_svd | tiny_blas | healthy_gemm | reference_blas) expected='.total.flops > 0' ;; # nearly all in BLAS calls
        tiny_writes | denormal | pipe | search) expected='.total.cpu_s > 0' ;; # too little arithmetic to be sure of
        *) expected='.total | .flops > 0 and .flops_source != "blas"' ;;
        esac
        EXPECTED=$expected share_a_core "$name, CPU ms" 3 "bare tacho" process_cpu_ms "${app[@]}"
        compare tacho / bare "$(figures_of bare | median "" 0 | awk '{ print $1 < 1000 ? "0.95..1.10" : "0.95..1.05" }')"
        by_round tacho / bare | median "" 6 | awk '$1 != "n/a" { print $1 }' >>medians
    done
    echo "all $(wc -l <medians) that were measured"
    awk '{ sum += log($1) } END { if (NR) print exp(sum / NR) }' medians | range "geometric mean" 4 ..1.02
}

bench_uncounted() {
    seq 3000000 >numbers
    EXPECTED='.total | .samples > 0 and (.flops_source // "" | test("code") | not)' \
        default_cost gzip 9 ..1.005 gzip -9 --stdout "$PWD/numbers"
    EXPECTED='.total | .flops > 0 and (.flops_source | test("code") | not)' \
        default_cost "numpy's matrix product" 9 ..1.005 /usr/bin/python3 -c '
import numpy
a = numpy.ones((1000, 1000))
product = numpy.empty_like(a)
for _ in range(40): numpy.matmul(a, a, out=product)'
}

bench_turns() {
    local -x EXPECTED='.total.samples > 0'
    default_cost "a CPython loop on floats" 5 ..1.08 /usr/bin/python3 -c '
def loop(x):
    for _ in range(40_000_000): x = x * 0.5 + 0.25
loop(1.0)'
    share_a_core "a tiny function, ps of CPU time a FLOP" 5 "bare tacho" kernel_ps_per_flop O2-double tiny 1.5
    compare tacho / bare ..1.08
}

bench_mkl() {
    local prefix
    python_environment || { echo "  there is no environment with MKL; see tests/apps/run --help" && false; }
    EXPECTED='.total | .flops > 0 and (.flops_source | test("blas"))' \
        share_a_core "Python with one small product, CPU ms" 15 "bare tacho-off tacho" \
        process_cpu_ms "$prefix/bin/python" -c 'import numpy; a = numpy.ones((64, 64)); a @ a'
    compare tacho - bare
    compare tacho / bare
    compare tacho / tacho-off ..1.35
}

# solve_ms LINPACK FILTER: the filter gives seconds.
solve_ms() {
    under_variant "$1" "$SIZE" | jq "($2) * 1000"
}

bench_code() {
    local linpack
    need "${LINPACKS[@]}"
    for linpack in "${LINPACKS[@]}"; do
        share_a_core "${linpack##*/} $SIZE, one thread, CPU ms a solve" 9 "bare tacho-code" \
            solve_ms "$linpack" .cpu_s
        compare tacho-code / bare ..1.05
        interleave "${linpack##*/} $SIZE, all threads, ms a solve" 9 "bare tacho-code" \
            solve_ms "$linpack" '.end_s - .start_s'
        compare tacho-code / bare
    done
}

bench_kernels() {
    local build kernel
    for build in O2-double native-double; do
        for kernel in stencil nbody spmv triad tiny; do
            share_a_core "$kernel, $build, ps of CPU time a FLOP" 5 "bare tacho-code" \
                kernel_ps_per_flop "$build" "$kernel" 0.5
            compare tacho-code / bare
        done
    done
}
