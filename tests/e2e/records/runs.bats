#!/usr/bin/env bats
# Several runs in one directory: repeats, and which run a report takes.
# shellcheck disable=SC2016 # the inner shells and jq have their own $names

load ../../lib/common

setup_file() {
    fixtures_on_path stages
}

# bats test_tags=slow
@test "repeats give a median and a spread, and are not summed" {
    echo 0.3 0.1 0.5 | tr ' ' '\n' >lengths
    ends_with 0 "$TACHO" run --repeat 3 -o records -- \
        sh -c 'length=$(head -n 1 lengths); sed -i 1d lengths; echo "$length"; sleep "$length"'
    [[ $(xargs <out) == "0.3 0.1 0.5" ]]
    says err "3 runs: median"
    report
    holds '.repeats | (.runs | length) == 3, .min_s >= 0.1, .median_s >= 0.3, .max_s >= 0.5'
    holds '.repeats | [.runs[].wall_s] == [.min_s, .median_s, .max_s]'
    holds '.total.wall_s == .repeats.median_s, ([.processes[].run] | unique) == [.repeats.runs[1].run]'
    holds 'found("mixed-runs") | not'
    report --to 0.05
    holds '.total.wall_s == 0.05, .repeats.median_s >= 0.3'
    "$TACHO" compare --format json records records >report.json
    holds '.change | .verdict == "same", .ratio == 1, .noise > 0'
}

@test "each repeat reads a file from its start, and a used pipe ends them" {
    echo input >file
    ends_with 0 "$TACHO" run -q --repeat 2 -o records -- cat <file
    [[ $(xargs <out) == "input input" && ! -s err ]]
    mkfifo pipe
    exec 8<>pipe
    echo input >&8
    ends_with 0 "$TACHO" run -q --repeat 2 -o records -- true <&8
    [[ ! -s err ]]
    ends_with 0 "$TACHO" run -q --repeat 2 -o records -- head -n 1 <&8
    says err "stopping after run 1 of 2: the command has used up a pipe"
}

@test "a failed repeat ends the series, is left out of the median, and fails the gate" {
    ends_with 4 "$TACHO" run --repeat 5 -o records -- sh -c 'echo >>count; [ $(wc -l <count) -lt 3 ] || exit 4'
    says err "stopping after run 3 of 5: the command failed"
    report
    holds '(.repeats.runs | length) == 2, (message("failed-repeat") | contains(".repeat3"))'
    ends_with 1 "$TACHO" compare --fail-over 10% records records
}

@test "a signal ends the repeats, even if the command takes it well" {
    "$TACHO" run -q --repeat 9 -o records -- \
        sh -c 'trap "exit 0" TERM; echo >>count; while :; do sleep 0.05; done' 2>err &
    await count
    kill $!
    wait $!
    [[ $(wc -l <count) == 1 ]]
    says err "a signal came"
}

@test "a rank cannot repeat itself, but a launch can be repeated" {
    PMIX_RANK=0 ends_with 2 "$TACHO" run --repeat 2 -- true
    says err "before the launcher"
    "$TACHO" run -q --repeat 2 -o records -- \
        sh -c 'for rank in 0 1; do PMIX_RANK=$rank "$TACHO" run -- sleep 0.01; done'
    report
    holds '.job.ranks == 2, (.repeats.runs | length) == 2'
}

@test "a directory's report is of its latest series, and another is chosen by name" {
    "$TACHO" run -q --repeat 3 -o records -- sleep 0.01
    "$TACHO" run -q --repeat 2 -o records -- sleep 0.02
    report
    holds '.processes[].command == "sleep 0.02", (.repeats.runs | length) == 2'
    report --run "$(jq -r '.findings[].message | capture("such as (?<run>.*)[.]$").run' report.json)"
    holds '.processes[].command == "sleep 0.01", (.repeats.runs | length) == 3'
    report --run "$(jq -r '.repeats.runs[0].run' report.json)"
    holds '(.processes | length) == 1, .repeats == null'
}

@test "a batch job's launches are reported together, but two of one program are not compared as one" {
    export SLURM_JOB_ID=42 SLURM_PROCID=0
    SLURM_STEP_ID=0 "$TACHO" run -o records -- stages 60 0
    SLURM_STEP_ID=1 "$TACHO" run -o records -- stages 20 0
    SLURM_STEP_ID=2 "$TACHO" run -o records -- true
    report
    holds '[.processes[].run] == ["42.0", "42.1", "42.2"], found("mixed-runs")'
    "$TACHO" compare --format json records records >report.json
    holds '.a.command == "stages 20 0", (message("mixed-runs") | contains("This is run 42.1."))'
}

@test "an array's elements are reported together, and a job's rerun is not" {
    PBS_JOBID='7[1].head' "$TACHO" run -q -o records -- stages 10 0
    export PBS_JOBID='7[2].head'
    "$TACHO" run -q -o records -- stages 20 0
    report
    holds '[.processes[].job] == ["7[1].head", "7[2].head"]'
    "$TACHO" run -q -o records -- stages 30 0
    report
    holds '[.processes[].command] == ["stages 30 0"]'
    holds 'message("mixed-runs") | contains("whole job with --run 7[2].head")'
    report --run 7
    holds '(.processes | length) == 3'
}

@test "with no path, a report is of the latest run here" {
    "$TACHO" run -q -o z -- sleep 0.01
    "$TACHO" run -q -- sleep 0.02
    "$TACHO" run -q -o 'an edit' -- sleep 0.03
    touch z/*
    ends_with 0 "$TACHO" report
    says out "sleep 0.03"
    says err "the latest run is in an edit"
    cd z
    "$TACHO" report | grep "sleep 0.01"
}

@test "--top sets the rows of a table" {
    profile -- stages 100 300
    ends_with 0 "$TACHO" report --top 1 records
    [[ $(grep -cE '^(prepare|solve) ' out) == 1 ]]
    ends_with 0 "$TACHO" compare --top 1 records records
    [[ $(grep -cE '  (function|wait)  ' out) == 1 ]]
    report --top 2
    holds '([.functions[].name] | sort) == ["prepare", "solve"]'
}
