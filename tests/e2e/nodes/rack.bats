#!/usr/bin/env bats
# 'tacho compare' of saved checks. checks/without-memory.json is a real one, from the release before
# memory was measured. The racks are edited copies of it.
# shellcheck disable=SC2016 # $names in single quotes are jq's

load ../../lib/common

RELEASED=$TESTS/checks/without-memory.json

# rack COUNT [FILTER]: writes checks/n1.json and so on. The filter sees the node's number as $n.
rack() {
    mkdir -p checks
    jq -c --argjson count "$1" '
        def scale(key; $share): (.cpus[].together[] | values | key) *= $share;
        range(1; $count + 1) as $n |
        .host = "n\($n)" | .virtual = false | .findings = [] | .memory.gb_per_s = 200 | '"${2:-.}" \
        "$RELEASED" | awk '{ file = "checks/n" NR ".json"; print >file; close(file) }'
}

# compared STATUS OPERAND...: leaves ./report.json, and the table in ./out.
compared() {
    ends_with "$1" "$TACHO" compare --format json "${@:2}"
    mv out report.json
    ends_with "$1" "$TACHO" compare "${@:2}"
    cat out
}

slow_hosts_are() {
    holds '[.nodes[] | select(.slow).host] | join(" ") == $hosts' --arg hosts "$*"
}

@test "the outliers in clock, GFLOPS and bandwidth are named, worst first" {
    rack 12 'if $n == 3 then scale(.ghz; 0.8) elif $n == 7 then scale(.gflops; 0.5)
        elif $n == 11 then .memory.gb_per_s = 140 elif $n == 12 then .memory.gb_per_s = 400
        else scale(.ghz, .gflops; 1 - $n / 100) end'
    compared 1 checks/*.json
    slow_hosts_are n7 n11 n3
    holds '[.nodes[:3][].behind] == [["gflops"], ["gb_per_s"], ["ghz"]]'
    holds '(message("slow-host") | contains("on n7, n3.")), (message("slow-memory") | contains("on n11."))'
    grep -E '^n11 .* 140\.0 +SLOW 70 ' out
}

@test "a released check opens, with its bandwidth n/a" {
    rack 1
    compared 0 "$RELEASED" checks/n1.json
    holds '.nodes[] | (.ghz | near(2.3201; 1e-4)), (.gflops | near(100.84; 1e-4)), .share.gb_per_s == null'
    holds '.nodes | map({(.host): .gb_per_s}) | add == {node: null, n1: 200}'
    says out "no-bandwidth: GB/s is n/a for node."
}

@test "the slower of two nodes is named, and so are the slow half or two thirds of a rack" {
    rack 2 'scale(.ghz; 1 / $n)'
    compared 1 checks
    slow_hosts_are n2
    rack 6 'if $n > 3 then scale(.ghz; 0.6) else . end'
    compared 1 checks
    slow_hosts_are n4 n5 n6
    rack 6 'if $n > 2 then scale(.ghz; 0.6) else . end'
    compared 1 checks
    slow_hosts_are n3 n4 n5 n6
}

@test "VMs may differ more, unless most of them agree" {
    local filter='.virtual = true | if $n == 2 then scale(.gflops; 0.8) else . end'
    rack 2 "$filter"
    compared 0 checks
    rack 5 "$filter"
    compared 1 checks
    slow_hosts_are n2
}

@test "only like CPUs are compared, and a node with no like is named" {
    rack 6 'if $n == 6 then .cpus |= .[:1] elif $n > 3 then .cpu_model = "Old" | scale(.ghz; 0.5) else . end'
    compared 0 checks
    holds '[.groups[].nodes] == [3, 2, 1], (message("not-judged") | contains("with n6."))'
    says out "None of the 5 nodes"
}

@test "nodes that failed their own check are slow, even if all did" {
    rack 2 '.healthy = false | .findings = [{code: "low-clock", level: "verdict", message: "x"}]'
    compared 1 checks
    slow_hosts_are n1 n2
    grep -E '^n2 .* low-clock$' out
}

@test "what is not a check is named and left out, and a BOM and CRLF are read" {
    rack 3 'if $n == 3 then .memory.gb_per_s = "fast" else . end'
    { printf '\xef\xbb\xbf' && jq . checks/n1.json | sed 's/$/\r/'; } >checks/windows.json
    echo '{"schema": 1}' >checks/report.json
    head -c 500 checks/n1.json >checks/cut.json
    touch checks/{n4.json,n4.err}
    mkfifo checks/pipe
    compared 0 --all checks missing.json
    holds '(.nodes | length) == 3, ([.findings[] | select(.code == "left-out")] | length) == 6'
    for text in "n4.json is empty" "report.json is not a saved check" "cut.json is not JSON" \
        "n3.json has a value of 'gb_per_s'" "missing.json cannot be read" "n1 (checks/windows.json)"; do
        says out "$text"
    done
    ends_with 2 "$TACHO" compare checks/n1.json checks/cut.json
    says err "cut.json is not JSON"
    ends_with 2 "$TACHO" compare --run-a x checks/n[12].json
}

# bats test_tags=slow
@test "two thousand nodes fit one screen" {
    rack 2000 '.cpu_model = "Model \($n % 7)" | if $n % 10 == 0 then scale(.ghz; 0.5) | .memory.gb_per_s = 90 else . end'
    compared 1 checks
    holds '(.nodes | length) == 2000, (.nodes | map(select(.slow)) | length) == 200'
    says out "200 of 2000 nodes are slow."
    (($(wc -l <out) <= 24 && $(wc -L <out) <= 100))
}

@test "two runs are compared as runs, even with a check saved beside their records" {
    for side in a b; do
        "$TACHO" run -q -o $side -- perl -e "$BUSY_PERL"
        cp "$RELEASED" $side/roofs.json
    done
    compared 0 a b
    holds '.total.ratio.wall_s > 0'
}
