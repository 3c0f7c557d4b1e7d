# What a stack in every sample costs, beside perf record --call-graph dwarf at the same rate.
#
# Whole processes are timed, perf's own among them. The cost of sampling is that of --flops off over
# the same with an interval too long for any sample, which leaves out the start and the exit.

PROGRAMS+=(frames recursion)

benchmark stacks 450 "sampling with stacks, in CPU time and bytes, by depth and on real programs"

# stack_cost TITLE COMMAND...
stack_cost() {
    local variant
    share_a_core "$1, CPU ms" 7 "bare tacho-unsampled tacho-off perf-record" process_cpu_ms "${@:2}"
    "$TACHO" report --format json variants/tacho-off/output | jq .stacks.samples | range samples 0 50..
    compare "tacho-off perf-record" / bare
    compare tacho-off / tacho-unsampled ..1.006
    for variant in tacho-off perf-record; do
        [[ -s variants/$variant.absent ]] ||
            cat "variants/$variant"/output/* | wc -c | jq '. / 1000' | range "$variant, KB written" 0
    done
}

bench_stacks() {
    local depth
    need lmp Rscript
    cc -O2 -o deep_loop "$ROOT/bench/programs/deep_loop.c"
    for depth in 20 200 10000; do
        [[ ! $(chosen frames) ]] || stack_cost "a loop under $depth frames" "$PWD/deep_loop" $depth
    done
    [[ ! $(chosen lammps) ]] || stack_cost LAMMPS lmp -log none -in "$APP_SOURCES/lammps.in"
    [[ ! $(chosen recursion) ]] ||
        stack_cost "recursion in R" Rscript -e 'f <- function(n) if (n < 2) n else f(n - 1) + f(n - 2); f(33)'
}
