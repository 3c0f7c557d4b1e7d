# The ways of running tacho that tests/lib/check-hosts and tests/suites/run compare with a bare run.
# To add one, name it in MODES, describe it in select_mode, and give it a test in hosts.bats.
# shellcheck disable=SC2034 # the scripts that source this file read the variables

MODES=(default light hooks papi simpmu code)

# select_mode MODE [SYMBOLS]: sets these variables. SYMBOLS is what the hooks mode hooks.
#   profiler  the command that profiles a program, without its output directory
#   wrapper   a command that both the bare and the profiled run go under, if any
#   baseline  a name for the bare run, which modes with the same wrapper share
#   evidence  a jq filter that is true of a JSON report only if the mode engaged
select_mode() {
    profiler=("$TACHO" run -q)
    wrapper=()
    baseline=bare
    case $1 in
    default)
        evidence='.total.samples > 0'
        ;;
    light)
        profiler+=(--flops light)
        evidence='.total.samples > 0 and
            all(.processes[].threads[]; .flops_source // "" | test("code") | not)'
        ;;
    hooks)
        profiler+=(-s "${2-}")
        evidence='any(.regions[]; .calls > 0)'
        ;;
    papi)
        profiler+=(-e perf::TASK-CLOCK)
        evidence='any(.processes[].threads[]; .events["perf::TASK-CLOCK"] > 0)'
        ;;
    simpmu)
        wrapper=("$BUILD/tests/tools/simpmu" --cpu skx --)
        baseline=bare-simpmu
        evidence='any(.processes[].threads[]; .events.UNHALTED_CORE_CYCLES > 0)'
        ;;
    code)
        profiler+=(--flops code)
        evidence='any(.processes[].threads[]; .flops_source == "code" and .flops > 0)'
        ;;
    *)
        echo "There is no mode $1; choose from: ${MODES[*]}" >&2
        return 1
        ;;
    esac
}

# mode_engaged REPORT: succeeds if the JSON report shows the selected mode at work.
mode_engaged() {
    [[ $(jq "$evidence" "$1") == true ]]
}
