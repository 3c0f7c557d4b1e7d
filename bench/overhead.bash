# What the library costs a process, a thread and a hooked call, beside perf stat and uftrace record.

benchmark steady 110 "a compute loop with --flops light: the cost of sampling"
benchmark start 10 "the start and exit of /bin/true"
benchmark threads 60 "creating and joining a thread, also with one PAPI event"
benchmark calls 10 "a hooked call, from one thread and from two at once"
benchmark memory 5 "resident memory of a process, a live thread and a finished one"
benchmark records 5 "bytes left by a short process, and the saved names of LAMMPS"

# Samples are charged to the thread's CPU time, so they show as less work done in it.
# kernel_ps_per_flop BUILD KERNEL SECONDS
kernel_ps_per_flop() {
    under_variant "$WORKLOADS/kernels-$1" "$2" "$3" | jq '.cpu_s * 1e12 / .flops'
}

bench_steady() {
    share_a_core "N-body kernel, ps of CPU time a FLOP" 21 \
        "bare bare-again tacho-light perf uftrace" kernel_ps_per_flop O2-double nbody 1
    compare "bare-again perf uftrace" / bare
    compare tacho-light / bare ..1.005
}

ten_starts_us() {
    "$BUILD/bench/programs/stopwatch" 10 "$@"
}

bench_start() {
    need "$BUILD/bench/programs/stopwatch"
    interleave "/bin/true, us from start to exit" 21 \
        "bare tacho tacho-excluded tacho-disabled perf uftrace" under_variant --in ten_starts_us /bin/true
    compare "perf uftrace tacho-excluded tacho-disabled" / bare
    compare tacho / bare ..2.5
}

bench_threads() {
    interleave "ns a create and join" 151 "bare tacho tacho-event perf uftrace" \
        under_variant "$WORKLOADS/costs" threads
    compare "perf uftrace" / bare
    compare tacho / bare ..1.4
    compare tacho-event / bare ..2.5
}

call_ns() {
    local work=calls
    [[ $VARIANT != *-x2 ]] || work=calls2
    under_variant "$WORKLOADS/costs" "$work"
}

bench_calls() {
    interleave "ns a call of hypot; x2 is two threads at once" 9 \
        "bare tacho-hook uftrace bare-x2 tacho-hook-x2 uftrace-x2" call_ns
    compare bare-x2 / bare
    compare tacho-hook-x2 / tacho-hook
    compare tacho-hook / uftrace ..0.35
    compare tacho-hook-x2 / uftrace-x2 ..0.35
}

# footprint TITLE ROUNDS CASE BOUND [BOUND_WITH_PAPI]
footprint() {
    interleave "$1" "$2" "bare tacho tacho-event" under_variant "$BUILD/bench/programs/footprint" "$3"
    compare tacho - bare "$4"
    compare tacho-event - bare "${5:-}"
}

bench_memory() {
    local under_any_allocation=..8
    need "$BUILD/bench/programs/footprint"
    footprint "resident bytes of a process" 5 process ..2000000
    footprint "resident bytes a live thread" 5 live ..40000
    footprint "bytes kept a finished thread" 3 finished $under_any_allocation $under_any_allocation
}

record_bytes() {
    for _ in $(rounds 3); do
        profile "$@"
        cat records/*.tacho | wc -c
    done
}

bench_records() {
    record_bytes /bin/true | median "bytes left by /bin/true" 0 ..16000
    record_bytes "$WORKLOADS/kernels-O2-double" nbody 0.2 | median "bytes left by 0.2 s of computing" 0 ..32000
    need lmp
    use_open_mpi
    profile lmp -log none -in "$APP_SOURCES/lammps.in"
    wc -c <records/tacho-names.json | range "bytes of LAMMPS's saved names" 0
}
