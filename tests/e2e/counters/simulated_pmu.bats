#!/usr/bin/env bats
# The counter path, through the real PAPI and libpfm over simpmu. This proves the choice of events
# and the arithmetic on them, and nothing about any real PMU.
# shellcheck disable=SC2016,SC2154 # $names in single quotes are jq's; simulation.bash sets $ran

load ../../lib/common
load ../../lib/simulation

export OPENBLAS_NUM_THREADS=2

# counts_truly PMU UNHALTED GHZ_SOURCE: a worker's part of a region is found from its samples, which
# is within 5% only if it has a core to itself.
counts_truly() {
    fixture team
    simulate "--cpu $1 --unhalted $2" -s run_team -- ./team 1 0.5
    holds '(threads | length == 2), (region("run_team").threads | length == 2)'
    holds '.total, threads[], region("run_team") |
        .ghz_source == $source, .flops_source == "counters", (.ipc | near(2; 0.01))' --arg source "$3"
    holds "$ran"'threads[] | ran($unhalted) as $ran |
        $ran > 0.99 * .cpu_s, $ran < 1.1 * .wall_s, (.flops / $ran | near(20000e6; 0.01)),
        if .ghz_source == "cycles" then .ghz > 0.99 * 3.1, .ghz < 1.01 * 3.1 * $ran / .cpu_s, .unhalted == null
        else (.ghz | near(3.1; 0.01)), (.unhalted * .wall_s / $ran | near($unhalted; 0.01)) end' \
        --argjson unhalted "$2"
    holds '([threads[].flops] | add) as $all |
        (.total.flops | near($all; 1e-6)), (region("run_team").flops | near($all; 0.05))'
    holds 'found("counter-fault"), found("no-pmu"), found("flops-lower-bound"), found("low-clock") | not'
}

# bats test_tags=alone, slow
@test "Broadwell" {
    counts_truly bdw_ep 0.8 ref-cycles
}

# bats test_tags=alone, slow
@test "Skylake" {
    counts_truly skx 0.8 ref-cycles
}

# bats test_tags=alone, slow
@test "Ice Lake" {
    counts_truly icx 0.8 ref-cycles
}

# bats test_tags=alone, slow
@test "Sapphire Rapids" {
    counts_truly spr 0.8 ref-cycles
}

# bats test_tags=alone, slow
@test "Zen 3, which has no reference counter" {
    counts_truly amd64_fam19h_zen3 1 cycles
    "$TACHO" report records >table
    says table "; IPC counters"
    run -1 says table "unhalted counters"
}

# bats test_tags=alone, slow
@test "Zen 4" {
    counts_truly amd64_fam19h_zen4 0.8 ref-cycles
}

# bats test_tags=alone, slow
@test "Zen 2" {
    counts_truly amd64_fam17h_zen2 1 cycles
}

@test "Sandy Bridge and Ivy Bridge count every kind, and warn that their FLOP events read high" {
    fixture team
    local pmu
    for pmu in snb_ep ivb_ep; do
        simulate "--cpu $pmu" --flops light -- ./team 0 0.1
        holds '.total | .ghz_source == "ref-cycles", (.ghz | near(3.1; 0.01)), .flops_bound == "upper"'
        holds "$ran"'threads[] | .flops / ran | near(20000e6; 0.01)'
        holds 'found("flops-upper-bound"), (found("event-missing") | not)'
    done
}

# setarch makes the kernel call itself 2.6.
# bats test_tags=slow
@test "before Linux 5.6, AMD's FLOP event is used only if the kernel merges counters" {
    need setarch
    local zen="--cpu amd64_fam17h_zen2 --counters 6"
    simulate "$zen" -- setarch --uname-2.6 "$WORKLOADS/kernels-O2-double" triad 0.1
    holds '.processes[-1].flops_source == "counters", (found("no-flop-event") | not)'
    simulate "$zen --fault no-merge" -- setarch --uname-2.6 "$WORKLOADS/kernels-O2-double" triad 0.5
    holds '.processes[-1] | .ghz_source == "cycles", .flops_source == "code",
        (.flops | near($own.flops; 0.1))' --argjson own "$(<out)"
    holds 'message("no-flop-event") | contains("Linux 5.6")'
}

@test "a CPU that libpfm does not know has a clock and IPC from the kernel's generic events" {
    fixture team
    simulate "--cpu unknown --watchdog" -- ./team 1 0.1
    holds '(threads | length == 2), (threads[] | .ghz_source == "ref-cycles", (.ghz | near(3.1; 0.01)),
        (.ipc | near(2; 0.01)), (.events | keys == ["cycles", "instructions", "ref-cycles"]))'
    holds 'message("no-papi") | contains("generic events"), contains("libpfm does not know this CPU")'
}

# bats test_tags=slow
@test "without PAPI, generic events count a forked child too, and FLOPs come from code" {
    export TACHO_PAPI_LIBRARY=$PWD/missing.so
    simulate "--cpu amd64_fam19h_zen3" -- bash -c "($BUSY_SHELL); $WORKLOADS/kernels-O2-double triad 0.5"
    holds '[threads[] | select(.cpu_s > 0.02)] | length == 2,
        (.[] | .ghz_source == "cycles", (.ipc | near(2; 0.01)), (.events | keys == ["cycles", "instructions"]))'
    holds '.total | .flops_source == "code", (.flops | near($own.flops; 0.1))' --argjson own "$(<out)"
    holds 'message("no-papi") | contains("generic events"), contains("PAPI cannot be used")'
}

@test "a CPU outside the table gets its clock from generic events" {
    fixture team
    simulate "--cpu wsm" -- ./team 0 0.1
    holds '.total | .ghz_source == "ref-cycles", (.ghz | near(3.1; 0.01))'
}

# bats test_tags=slow
@test "Haswell has no FLOP event and falls to blas" {
    simulate "--cpu hsw_ep" -- "$WORKLOADS/linpack" 2000
    holds '.total | .ghz_source == "ref-cycles", (.ghz | near(3.1; 0.01))'
    holds 'region("dgesv_") | .flops_source == "blas", (.flops | near($own.flops; 1e-6))' \
        --argjson own "$(<out)"
    holds 'message("no-flop-event") | contains("hsw_ep")'
}

@test "FLOP counters that stay 0 under arithmetic are a fault, not a figure" {
    simulate "--cpu skx --fault zero-flops" -- "$WORKLOADS/kernels-O2-double" nbody 0.5
    holds 'found("counter-fault"), (.total.ghz | near(3.1; 0.01))'
    holds '.total, .processes[], threads[], .phases[] | .flops == null and .mflops == null'
}

@test "FLOP counters that stay 0 in integer code are believed" {
    simulate "--cpu skx --mflops 0" -- "$WORKLOADS/kernels-O2-double" integer 0.3
    holds '(found("counter-fault") | not), .total.flops == 0'
}

# bats test_tags=slow
@test "a counter that runs backwards is a fault, and its readings reach no figure" {
    fixture team
    simulate "--cpu skx --fault backwards" -s run_team -- ./team 1 0.5
    holds 'found("counter-fault")'
    holds '.total, threads[], .regions[], .regions[].threads[], .phases[] | select(.cpu_s > 0.1) |
        (.ghz_source == "probe" or (.ghz | near(3.1; 0.01))),
        (.flops == null or (.flops > 0.7 * 20000e6 * .cpu_s and .flops < 1.3 * 20000e6 * 2 * .wall_s))'
    holds "$ran"'threads[] | .flops == null or (.flops / ran | near(20000e6; 0.01))'
}

@test "an impossibly fast cycle counter is a fault, and the probe takes over" {
    fixture team
    simulate "--cpu skx --ghz 500" -- ./team 0 0.3
    holds 'found("counter-fault"), (.total | .ghz == null or (.ghz_source == "probe" and .ghz < 7))'
}

@test "an impossibly fast FLOP counter is a fault" {
    fixture team
    simulate "--cpu skx --mflops 1e9" -- ./team 0 0.3
    holds 'found("counter-fault"), .total.mflops == null'
}

@test "a core held at 363 MHz is called slow" {
    simulate "--cpu skx --ghz 0.363 --mflops 2000" -- "$WORKLOADS/kernels-O2-double" nbody 0.5
    holds '(.total.ghz | near(0.363; 0.01)), found("low-clock"), (found("counter-fault") | not)'
}

@test "--events adds presets and native names on top" {
    fixture team
    simulate "--cpu skx" -e papi_tot_ins,BR_INST_RETIRED:ALL_BRANCHES -- ./team 0 0.3
    holds "$ran"'threads[0] | .flops_source == "counters",
        (.events.PAPI_TOT_INS / ran | near(2 * 3.1e9; 0.01)),
        (.events["BR_INST_RETIRED:ALL_BRANCHES"] / ran | near(1e7; 0.01))'
}

@test "a preset that PAPI works out by a formula is read on every thread" {
    fixture team
    simulate "--cpu skx" --flops off -e PAPI_DP_OPS -- ./team 2 0.1
    holds "$ran"'threads | length == 3, (.[] | .events.PAPI_DP_OPS / ran | near(10000e6; 0.01))'
}

@test "an event that finds no counter is named, and has no count" {
    fixture team
    simulate "--cpu hsw_ep --counters 1" -e BR_INST_RETIRED:ALL_BRANCHES,BR_MISP_RETIRED:ALL_BRANCHES \
        -- ./team 0 0.1
    holds 'message("event-missing") | contains("BR_MISP_RETIRED")'
    holds 'threads[0].events | .["BR_INST_RETIRED:ALL_BRANCHES"] > 0, .["BR_MISP_RETIRED:ALL_BRANCHES"] == null'
}

@test "tacho events lists the events of the CPU that it finds" {
    need_simpmu
    "$SIMPMU" --cpu skx -- "$TACHO" events 'fp_arith_inst*' >skylake
    says skylake FP_ARITH_INST_RETIRED
    ends_with 0 "$SIMPMU" --cpu hsw_ep -- "$TACHO" events 'fp_arith_inst*'
    [[ ! -s out ]]
    says err "no event that matches"
}
