# What every .bats file shares. TACHO is the command and BUILD the build directory.

: "${TACHO:?}" "${BUILD:?}"
export LIBTACHO=$BUILD/preload/libtacho.so
export WORKLOADS=$BUILD/tests/workloads
export SIMPMU=$BUILD/tests/tools/simpmu

bats_require_minimum_version 1.5.0

setup() {
    ulimit -c 0
    cd "$BATS_TEST_TMPDIR" || return
}

# report [OPTION...]: turns ./records into ./report.json.
report() {
    "$TACHO" report --format json "$@" records >report.json
}

# profile [RUN_OPTION...] -- COMMAND...: leaves ./records, ./report.json and its stdout in ./out.
profile() {
    rm -rf records
    "$TACHO" run -q -o records "$@" >out
    report
}

# holds FILTER [JQ_OPTION...]: fails unless the filter gives true on ./report.json.
holds() {
    local filter=$1
    shift
    jq -e "$@" '
        def near($wanted; $tolerance): . != null and (. - $wanted | fabs) <= $tolerance * $wanted;
        def found($code): any(.findings[]; .code == $code);
        def message($code): [.findings[] | select(.code == $code).message] | join(" ");
        def threads: [.processes[].threads[]];
        def region($name): .regions[] | select(.name == $name);
        def compute: [.phases[] | select(.kind == "compute")];
        ['"$filter"'] | length > 0 and all(. == true)' report.json >/dev/null && return
    echo "does not hold: $filter"
    "$TACHO" report --all records | head -n 80
    return 1
}
