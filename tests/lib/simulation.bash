# What the tests on the simulated PMU share. Load it after common.
# shellcheck disable=SC2016,SC2034 # $names in single quotes are jq's; the tests read the variable

# The seconds for which a thread's counters ran: simpmu retires two instructions a cycle. That is
# its CPU time, and any time for which a hypervisor took the CPU away.
ran='def ran($unhalted): (.events | .INSTRUCTIONS_RETIRED // .RETIRED_INSTRUCTIONS // .instructions) /
        6.2e9 / $unhalted;
    def ran: ran(1);'

# simulate SIMPMU_OPTIONS [RUN_OPTION...] -- COMMAND...: like profile, at 3.1 GHz and 20000 MFLOPS.
simulate() {
    local options
    read -ra options <<<"$1"
    shift
    need_simpmu
    rm -rf records
    "$SIMPMU" --ghz 3.1 --mflops 20000 "${options[@]}" -- \
        "$TACHO" run -q -o records "$@" >out
    report
}
