#!/usr/bin/env bats
# Nodes that stop their cores, and healthy ones that must not be taken for them. The counters, the
# stops and the hybrid CPU are all simulated. The thresholds are in unit/command/verdicts_test.c.
# shellcheck disable=SC2016 # $names in single quotes are jq's

load ../../lib/common

# simulate DIRECTORY SIMPMU_OPTION...: profiles a kernel on a simulated Skylake, at 4 GHz unhalted.
simulate() {
    local directory=$1
    shift
    need_simpmu
    "$SIMPMU" --cpu skx --ghz 4 "$@" -- \
        "$TACHO" run -q -o "$directory" -- "$WORKLOADS/kernels-O2-double" nbody 0.4 >out
}

# simpmu's counters run on while a hypervisor has the CPU, so they can read somewhat high.
# bats test_tags=slow
@test "a core that runs a seventh of the time is called throttled, and compare blames its clock" {
    simulate good --mflops 100000
    simulate records --mflops 14500 --unhalted 0.145
    report
    holds '.total | (.ghz | near(4; 0.01)), .effective_ghz > 0.55, .effective_ghz < 0.9'
    holds 'found("duty-cycle"), (found("low-clock") | not)'
    holds '.efficiency | .share_of_nominal_peak / .share_of_peak * .nominal_ghz / .effective_ghz | near(1; 0.001)'
    "$TACHO" report records >table
    says table "GHz effective, 4.000 unhalted"
    grep -E '^THREAD .* GHz +EFFECTIVE ' table
    (($(LC_ALL=C.UTF-8 wc -L <table) <= 100))

    "$TACHO" report good >table
    omits table -iE 'effective|duty'
    "$TACHO" compare --format json good records >report.json
    holds '.total | .main_cause == "ghz", .ratio.ghz < 0.25, (.ratio.flops_per_cycle | near(1; 0.05))'
    holds '.total.b.ghz | near(4; 0.01)'
}

# bats test_tags=slow
@test "check finds the stops by reference cycles" {
    need_simpmu
    check one_cpu "$SIMPMU" --cpu hsw_ep --ghz 4 --unhalted 0.145 --
    [[ $status == 1 ]]
    holds '[.findings[] | select(.level == "verdict").code] == ["duty-cycle"]'
    holds '.cpus[0] | .slow, .duty > 0.13, .duty < 0.25, (.together.scalar.ghz | near(4; 0.01))'
}

# bats test_tags=slow
@test "check finds the stops without counters, though the probe misses them" {
    [[ $HOSTTYPE == x86_64 ]] || skip "the chain is for x86-64"
    cc -D_GNU_SOURCE -shared -fPIC -o stopping.so "$PROGRAMS/mocks/stopping_core.c" -ldl -lrt
    check one_cpu env LD_PRELOAD="$PWD/stopping.so" TACHO_PAPI_LIBRARY="$PWD/missing.so"
    [[ $(jq -r .ghz_source report.json) != *cycles ]] || skip "this machine counts cycles without PAPI"
    [[ $status == 1 ]]
    holds 'found("duty-cycle"), (found("low-clock") | not), .cpus[0].duty < 0.7'
}

# bats test_tags=slow
@test "CPUID tells the efficiency cores of Intel's and AMD's hybrid CPUs" {
    [[ $HOSTTYPE == x86_64 ]] || skip "CPUID is for x86-64"
    fixture hybrid_cpu
    run ./hybrid_cpu intel 0 true
    ((status != 77)) || skip "this CPU cannot make CPUID fault"
    local vendor
    for vendor in intel amd; do
        ./hybrid_cpu $vendor "$(first_cpu)" "$TACHO" check --format json >report.json || [[ $? == 1 ]]
        holds '.cpus[] | .efficiency_core == (.cpu == $cpu), .together.scalar.ghz > 0.5' \
            --argjson cpu "$(first_cpu)"
    done
}
