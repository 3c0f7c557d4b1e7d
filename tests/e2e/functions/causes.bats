#!/usr/bin/env bats
# Causes in running programs, and in every view. unit/command/causes_test.c has each rule.
# shellcheck disable=SC2016 # $names in single quotes are jq's

load ../../lib/common
load ../../causes/causes

teardown() {
    [[ -z ${pid-} ]] || { kill -9 "$pid" && wait "$pid"; } 2>/dev/null || true
}

stored() {
    local name
    for name; do cp -r "$TESTS/recordings/causes/$name" .; done
}

# is_diagnosed NAME: only for programs that are many times slower than any neighbour could make them.
is_diagnosed() {
    build_cause "$1"
    profile -- "./$1"
    jq -r .advice report.json
    [[ $(grade_cause "$1" <report.json) == right ]]
}

# bats test_tags=slow
@test "a stride is found in counted code, and random branches in code that is left alone" {
    need gfortran
    is_diagnosed column
    holds '.causes[0].message | contains("steps 16.4 kB at a time")'
    holds '.loops[0].bound == "stride"'
    is_diagnosed select
}

# bats test_tags=slow
@test "Clang records no flags, so its code shows that it is not optimised" {
    need clang++
    is_diagnosed debug_build
}

@test "the table opens with the causes, and JSON has them in the same order" {
    stored two_chain_divide
    mv two_chain_divide records
    report
    holds '[.causes[].cause] == ["latency", "divide"], .advice == ([.causes[].message] | join(" "))'
    holds '.causes[1] | .function == "scale", (.file | endswith("/two_chain_divide.c")), .line == 32,
        .saving > 0.1, .saving < .share, .share < 0.25'
    "$TACHO" report records >table
    says table "0% kernel. $(jq -r .advice report.json)"
}

@test "a comparison names each side's first cause" {
    stored column healthy_add
    "$TACHO" compare column healthy_add >table
    says table "First cause in A: stride at column.f90:18, 87% to save; in B: none found."
    "$TACHO" compare --format json column healthy_add >report.json
    holds '.a.causes[0].cause == "stride", .b.causes == []'
}

@test "an admin can list the jobs on a reference BLAS, and those built without optimisation" {
    stored reference_blas unoptimised healthy_add
    "$TACHO" report --by job reference_blas unoptimised healthy_add >table
    says table "Jobs by first cause: slow-blas 1, unoptimised 1."
    grep -E ' prog .* slow-blas$' table
    "$TACHO" report --by job --format json reference_blas unoptimised healthy_add >report.json
    holds '.jobs[] | select(.cause == "slow-blas") | .saving > 0.8, .causes[0].line == 14'
    "$TACHO" report --by job --format csv unoptimised | grep -E ',unoptimised,0\.8[0-9]*'
    "$TACHO" report --by job --format prometheus unoptimised |
        grep -E '^tacho_job_cause_ratio\{.*cause="unoptimised"\} 0\.9'
}

@test "top names the cause of a job that is still running" {
    sed '/define STEPS/s/$/ * 1000L/; s/int step/long step/' "$(cause_source unoptimised)" >endless.c
    cc -g -O0 endless.c -o endless
    LD_PRELOAD=$LIBTACHO TACHO_OUTPUT=records ./endless 3>&- &
    pid=$!
    for _ in {1..40}; do
        "$TACHO" top --format json --interval 0.3 records >report.json || continue
        [[ $(jq -r '.runs[0].causes[0].cause' report.json) != unoptimised ]] || break
    done
    holds '.runs[0].causes[0] | .cause == "unoptimised", .function == "smooth"'
    "$TACHO" top --once --interval 0.3 records >table
    says table "So far, "
    says table "Build with -O2"
}
