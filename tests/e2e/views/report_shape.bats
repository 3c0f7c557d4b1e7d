#!/usr/bin/env bats
# What the table, JSON and CSV show and leave out.
# shellcheck disable=SC2016 # $names in single quotes are jq's

load ../../lib/common

export OPENBLAS_NUM_THREADS=2

# bats test_tags=alone
@test "the default report fits one screen, with threads, regions, sources and findings in order" {
    ends_with 0 "$TACHO" run --flops blas -- "$WORKLOADS/linpack" 2000
    json=out holds '.n == 2000'
    cat err
    (($(LC_ALL=C.UTF-8 wc -L <err) <= 100 && $(wc -l <err) <= 50))
    grep -E '^THREAD .* CPU .*TIME s .*GHz .*[MG]FLOPS +VEC/SCALAR/SPIN%' err
    says err nominal
    [[ $(grep -oE '^(THREAD|REGION|dgesv_|Sources|Records)' err | xargs) == \
        "THREAD REGION dgesv_ Sources Records" ]]
}

# bats test_tags=slow
@test "long names and many threads still fit one screen" {
    local name
    name=$(printf 'long%.0s' {1..40})
    fixture team -o "$name" "-Drun_team=$name"
    ends_with 0 "$TACHO" run -s "$name" -- "./$name" 63 0.02 "$name"
    cat err
    (($(LC_ALL=C.UTF-8 wc -L <err) <= 100 && $(wc -l <err) <= 60))
}

@test "a remark on a long name's row fits the screen too" {
    local name
    name=$(printf 'long%.0s' {1..40})
    fixture sleeps "-Dread_until_jump=$name"
    ends_with 0 "$TACHO" run -s "$name" -- ./sleeps interrupted
    cat err
    grep -E '^long.* asleep [0-9.]+ s$' err
    (($(LC_ALL=C.UTF-8 wc -L <err) <= 100))
}

@test "wrapper shells and idle threads are folded away, and --all shows them" {
    fixture team
    profile -- sh -c 'sh -c "./team 0 0.4 busy; ./team 5 0 idler; :"; :'
    "$TACHO" report records >table
    cat table
    [[ $(grep -cE '^busy ' table) == 1 ]]
    omits table -E '^(sh|idler) +[0-9]'
    "$TACHO" report --all records >table
    [[ $(grep -cE '^idler ' table) == 6 ]]
    grep -E '^sh +[0-9]' table
}

@test "what was not measured is null, n/a or empty, and a finding says why" {
    fixture team
    profile --flops blas -- ./team 0 0.1
    holds '.total, threads[] | .flops == null and .mflops == null and .flops_source == null'
    holds 'message("no-flops") | contains("--flops code")'
    holds '.total.ghz_source != "probe" or (.total.unhalted == null and (found("no-pmu") or found("no-papi")))'
    "$TACHO" report records >table
    grep -E '^Overall: n/a MFLOPS' table
    grep -E '^no-flops: ' table
    omits table -E '^THREAD .*FLOPS|^team .* n/a'
    "$TACHO" report --all records | grep -E '^team .* n/a'
    "$TACHO" report --format csv records >report.csv
    awk -F, 'NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i }
        $1 == "thread" { good = $at["mflops"] == "" && $at["ghz"] > 0.2 } END { exit !good }' report.csv
}

@test "JSON has the documented shape" {
    profile --flops blas -- "$WORKLOADS/linpack" 1500
    holds '.schema == 1,
        (.total, .processes[], threads[], .regions[], .regions[].threads[], .phases[] |
            ["wall_s", "cpu_s", "ghz", "ghz_source", "unhalted", "flops", "mflops", "flops_source"] - keys == []),
        (.processes[] | .complete, .nominal_ghz > 0, .rank == null, .host == $host,
            (.command | endswith("linpack 1500")), .threads[0].tid == .pid)' --arg host "$(uname -n)"
}
