#!/usr/bin/env bats
# What a region says of each of its threads.
# shellcheck disable=SC2016 # jq has its own $names

load ../../lib/common

setup_file() {
    fixtures_on_path uneven_calls two_functions
}

@test "the table, the CSV and the page give each thread its own time, slowest first" {
    profile -s work -- uneven_calls 5 2000000
    local wanted
    wanted=$(jq -c '[.regions[0].threads[] | [.tid, .inside_s]]' report.json)
    "$TACHO" report records | awk '/^REGION/ { on = 1 } on && /^  [0-9]/ { print "[" $1 "," $3 "]" }' >table
    "$TACHO" report --format csv records | awk -F, '
        NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i }
        $1 == "region-thread" { print "[" $at["tid"] "," $at["inside_s"] "]" }' >lines
    "$TACHO" report --format html records | sed -n 's|^<script id="data"[^>]*>\(.*\)</script>|\1|p' |
        jq '.tables.regions[0].threads.columns.wall_s[]' >page
    holds '$page | length == 2, (range(2) as $i | .[$i] | near($wanted[$i][1]; 0.01))' \
        --slurpfile page page --argjson wanted "$wanted"
    holds '$table, $csv | length == 2, (range(2) as $i |
        .[$i][0] == $wanted[$i][0], (.[$i][1] - $wanted[$i][1] | fabs) < 0.006)' \
        --slurpfile table table --slurpfile csv lines --argjson wanted "$wanted"
}

# Whenever the thread gets its 0.1 s of CPU, it gets at most 0.04 s from one window's end to the next.
@test "a window holds its part of a thread's own time" {
    profile -s left -- two_functions
    local to
    for to in $(jq 'range(0.04; .end_s; 0.04)' report.json); do
        "$TACHO" report --format json --to "$to" records
    done >windows
    holds '[$windows[] | region("left").threads[]] |
        any(.tid == $tids.left and .inside_s > 0.02 and .inside_s < 0.08),
        all(.tid == $tids.left or .inside_s == 0)' --slurpfile windows windows --argjson tids "$(<out)"
}

@test "a thread inside one hooked function is not credited to another thread's" {
    profile -s left,right -- two_functions
    holds '("left", "right") as $name | region($name).threads |
        map(.tid) == [$tids[$name], $tids.neither], (.[0].inside_s | near($tids.cpu_s[$name]; 0.15)),
        .[1].inside_s == 0, .[1].cpu_s > 0.05' --argjson tids "$(<out)"
}
