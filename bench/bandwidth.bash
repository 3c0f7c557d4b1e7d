# The memory bandwidth that tacho check measures, over the best of likwid-bench's triads: for one core,
# the whole node and each NUMA node. likwid-bench goes by elapsed time, and needs every CPU, idle.

benchmark bandwidth 90 "main memory's roof, against likwid-bench"

# likwid's "stream" kernels are STREAM's triad. Its "triad" kernels have a fourth array.
likwid_kernels() {
    local kernel
    for kernel in $(likwid-bench -a | grep -oE '^stream(_mem)?(_(sse|avx|avx512|neon))?\b'); do
        if [[ $kernel != *_avx* ]] || grep -qwE "${kernel##*_}f?" /proc/cpuinfo; then echo "$kernel"; fi
    done
}

# best_triad DOMAIN:CORES...: in GB/s, with a thread on each core of each domain.
best_triad() {
    local group kernel groups=() megabytes threads_a_core
    # Twelve times the last level of cache, as STREAM asks, and at least 1 GB.
    megabytes=$(lscpu --bytes --caches=ALL-SIZE |
        awk 'NR > 1 { mb = 12 * $1 / 1e6 } END { printf "%d", (mb > 1000 ? mb : 1000) }')
    threads_a_core=$(lscpu | awk '/^Thread\(s\) per core/ { print $NF }')
    for group; do
        groups+=(-w "${group%:*}:$((megabytes / $#))MB:${group#*:}:1:$threads_a_core")
    done
    for kernel in $(likwid_kernels); do
        { likwid-bench -t "$kernel" -i 5 "${groups[@]}"; } 2>>log ||
            echo "likwid-bench failed with $kernel, which is left out" >&2
    done | awk '/^MByte\/s/ { print $2 / 1000 }' | sort -g | tail -n 1 | grep . || { cat log >&2 && false; }
}

# pair_rates NAME FILTER DOMAIN:CORES...
pair_rates() {
    local theirs
    theirs=$(best_triad "${@:3}")
    jq "{ ours: (.memory | $2 // 0), theirs: $theirs }" check.json >>"$1.rates"
}

bench_bandwidth() {
    local nodes node rates
    need likwid-bench
    for _ in $(rounds 3); do
        "$TACHO" check --format json >check.json || (($? == 1))
        mapfile -t nodes < <(jq -r '.memory.numa_nodes | to_entries[] | "M\(.key):\(.value.cores)"' check.json)
        pair_rates 'one core' .one_core_gb_per_s M0:1
        pair_rates 'whole node' .gb_per_s "${nodes[@]}"
        ((${#nodes[@]} > 1)) || continue
        for node in "${!nodes[@]}"; do
            pair_rates "NUMA node $node" ".numa_nodes[$node].gb_per_s" "${nodes[node]}"
        done
    done
    for rates in *.rates; do
        echo "${rates%.rates}"
        jq .ours "$rates" | median "tacho, GB/s" 2
        jq .theirs "$rates" | median "likwid-bench, GB/s" 2
        jq '.ours / .theirs' "$rates" | median "tacho / likwid-bench" 2 0.9..1.1
    done
}
