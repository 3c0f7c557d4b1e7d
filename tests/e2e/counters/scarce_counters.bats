#!/usr/bin/env bats
# Counters that are too few, taken away or shared with the program, on the simulated PMU.
# shellcheck disable=SC2016,SC2154 # $names in single quotes are jq's; simulation.bash sets $ran

load ../../lib/common
load ../../lib/simulation

# Skylake-X with SMT and the NMI watchdog, where all arithmetic is 128-bit double, as in the triad.
THREE_COUNTERS_LEFT="--cpu skx --counters 4 --watchdog --kind 2"
TRIAD=("$WORKLOADS/kernels-O2-double" triad)

setup_file() {
    fixtures_on_path team
}

# The counters' own figures are right, however little of the time they cover. The thread may have
# queued for a CPU in that part alone.
counted_part_is_true() {
    holds "$ran"'threads[] | (.ipc | near(2; 0.01)), (.flops / ran | near(20000e6; 0.01)),
        .ghz_source == "ref-cycles", (.ghz | near(3.1; 0.01)),
        .unhalted > 0.95 * (.cpu_s - .uncounted_s) / (.wall_s - .uncounted_s)'
    holds 'found("counter-fault"), found("duty-cycle"), found("low-clock") | not'
}

# bats test_tags=slow
@test "four counters: what fits is counted, and the rest is named" {
    simulate "--cpu skx --counters 4" --flops light -- team 0 0.5
    # simpmu gives an eighth of the FLOPs to each kind.
    holds "$ran"'threads[] | (.ghz | near(3.1; 0.01)), (.flops / ran | near(20000e6 * 7 / 8; 0.01))'
    holds '[.findings[].message] | any(contains("Not counted: 512-bit single."))'
    holds 'threads[].events | with_entries(select(.value == null)) | keys ==
        ["FP_ARITH_INST_RETIRED:512B_PACKED_SINGLE"]'
}

# bats test_tags=slow
@test "three counters: the default counts the arithmetic that they miss as code" {
    simulate "$THREE_COUNTERS_LEFT" -- "${TRIAD[@]}" 1
    holds '.total | .flops_source == "counters+code", (.flops | near($own.flops; 0.05))' \
        --argjson own "$(<out)"
}

# bats test_tags=slow
@test "three counters: without counted code, one moves to the width that the program uses" {
    local mode
    for mode in light counters; do
        simulate "$THREE_COUNTERS_LEFT" --flops $mode -- "${TRIAD[@]}" 1
        holds "$ran"'threads[] | .flops_source == "counters", .flops_coverage < 1, .flops_coverage > 0.9,
            .flops / ran < 20000e6, (.ghz | near(3.1; 0.01))'
        # simpmu also makes FLOPs while the arrays are filled, where no sample would move a counter.
        holds "$ran"'(compute | map(.cpu_s) | add) as $computing_s |
            threads[] | .flops / ran > 0.9 * 20000e6 * $computing_s / .cpu_s'
        holds 'found("counter-fault"), found("no-counters"), found("duty-cycle") | not'
        holds 'message("event-missing") | contains("Not counted at first: 128-bit double")'
    done
}

# bats test_tags=slow
@test "a thread that has more kinds of arithmetic than counters does not trade in every sample" {
    need_simpmu
    fixture two_widths
    TACHO_DEBUG=1 simulate "--cpu skx --counters 1" --flops counters -- ./two_widths 2>log
    holds '.total | .flops_bound == "lower", .flops_coverage < 0.9'
    holds '$trades > 0, $trades < 0.25 * .total.samples' --argjson trades "$(grep -c 'gets the counter' log)"
}

@test "three counters that cannot move give a lower bound" {
    simulate "$THREE_COUNTERS_LEFT" --flops counters --interval 0 -- "${TRIAD[@]}" 0.1
    holds '.total.flops_bound == "lower", (message("flops-lower-bound") | contains("128-bit double"))'
    simulate "$THREE_COUNTERS_LEFT" --flops counters -e PAPI_TOT_CYC -- "${TRIAD[@]}" 0.3
    holds '.total.flops_bound == "lower", (message("flops-lower-bound") | contains("no counter covered"))'
}

# bats test_tags=slow
@test "an evicted group keeps its counts, and is taken up again" {
    simulate "--cpu skx --fault evicted" -- "${TRIAD[@]}" 1
    counted_part_is_true
    holds "$ran"'threads[] | ran > 0.95 * .cpu_s, .uncounted_s < 0.05, .flops_bound == null'
}

# bats test_tags=slow
@test "a group that stays evicted for a while leaves a gap, which the figures state" {
    simulate "--cpu skx --fault evicted --taken 0.3" -e PAPI_TOT_INS -- "${TRIAD[@]}" 1
    counted_part_is_true
    holds 'threads[] | .uncounted_s > 0.15, .uncounted_s < 0.4, .flops_bound == "lower",
        (.flops_coverage | near(0.7; 0.25))'
    holds 'message("no-counters"), message("flops-lower-bound") | contains("counters were off")'
    "$TACHO" report records >table
    grep -qE '^total +>=[0-9]+$' table
    report --from "$(jq '.total.wall_s - 0.25' report.json)"
    holds '.total.flops > 0, .total.flops_bound == null, (found("no-counters") | not)'
}

# bats test_tags=slow
@test "on a hybrid CPU, time on the other cores is a gap, and not a slow clock" {
    simulate "--cpu skx --hybrid 0.75" -- team 0 1
    counted_part_is_true
    holds 'threads[] | (.uncounted_s / .cpu_s | near(0.25; 0.2)), .flops_bound == "lower"'
    simulate "--cpu amd64_fam19h_zen3 --hybrid 0.75" -- team 0 1
    holds "$ran"'threads[] | .ghz_source == "cycles", .ghz > 0.97 * 3.1, .ghz < 1.25 * 3.1'
}

@test "a thread that never meets its counters has no counts, and the probe's clock" {
    simulate "--cpu skx --hybrid 0" -- "${TRIAD[@]}" 0.2
    holds 'threads[] | .ghz_source == "probe", .ipc == null, .flops == null, (.events[] | . == null)'
    holds '(message("no-counters") | contains("100%")), (found("counter-fault") | not)'
    holds 'message("no-flops") | contains("counters were off")'
}

# bats test_tags=slow
@test "the program's own PAPI gets the counters that it wants, and then gives them back" {
    need pkg-config
    # shellcheck disable=SC2046 # several words
    fixture own_counters $(pkg-config --cflags --libs papi)
    simulate "--cpu skx" -- ./own_counters
    # Half of simpmu's FLOPs are double precision. The CPU clock, unlike them, runs in a context switch.
    holds '$own.ref_cycles > 0, $own.flops > 0.97 * 0.3 * 10000e6' --argjson own "$(<out)"
    counted_part_is_true
    holds 'threads[] | (.uncounted_s | near($own.counting_s; 0.15)), .flops_bound == "lower"' \
        --argjson own "$(<out)"
}

@test "perf takes turns with tacho, and scales its count" {
    need perf
    simulate "--cpu skx" -- perf stat -x, -o counted -e ref-cycles:u,cycles:u -- team 0 0.4
    holds '$cycles / 3.1e9 | . > 0.35' --argjson cycles "$(awk -F, '$3 == "cycles:u" { print $1 }' counted)"
    holds 'threads[] | select(.name == "team") |
        (.uncounted_s / .cpu_s | . > 0.4 and . < 0.8), .flops_bound == "lower", (.ipc | near(2; 0.01))'
}

@test "a program that takes a counter's descriptor leaves the earlier counts" {
    need perl prlimit
    simulate "--cpu skx" -- perl -MPOSIX -e 'until ((times)[0] >= 0.3) { 1 for 1 .. 5e5 }
        system "prlimit --pid $$ --nofile=\$(ulimit -Hn)";
        dup2(0, $_) for grep { readlink("/proc/self/fd/$_") =~ /perf_event/ }
            map { m{(\d+)$} } </proc/self/fd/*>;
        until ((times)[0] >= 0.5) { 1 for 1 .. 5e5 }' </dev/null
    holds "$ran"'threads[0] | ran > 0.2, .uncounted_s > 0.1, .flops_bound == "lower", (.ghz | near(3.1; 0.01))'
}
