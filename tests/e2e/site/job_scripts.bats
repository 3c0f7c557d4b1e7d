#!/usr/bin/env bats
# tacho-job, the task prolog and the modulefile. tests/slurm/run tries them under a real Slurm.

load ../../lib/common

JOB=$TOP/scripts/batch/tacho-job
CONFIGURED=$BUILD/scripts/batch
PATH=$(dirname "$TACHO"):$PATH

@test "tacho-job refuses wrong usage" {
    run -2 "$JOB"
    run -2 "$JOB" -o
    run -2 "$JOB" --flops nonsense true
}

@test "tacho-job passes on stdin, stdout and the status, and writes the reports" {
    PBS_JOBID=7.head run -3 --separate-stderr "$JOB" -i 5 sh -c 'cat; exit 3' <<<text
    [ "$output" = text ]
    grep -q GHz tacho-7.head/report.txt
    json=tacho-7.head/report.json holds '.processes[0].command == "sh -c cat; exit 3"'
}

@test "tacho-job names its directory after a Flux batch job" {
    FLUX_ENCLOSING_ID=ƒ9Tq "$JOB" true
    grep -q GHz tacho-f9Tq/report.txt
}

@test "tacho-job names an array's element as its scheduler's variable does" {
    local job
    SLURM_JOB_ID=45 SLURM_ARRAY_JOB_ID=42 SLURM_ARRAY_TASK_ID=3 "$JOB" true
    [ "$(jq -r '.processes[0].job' tacho-45/report.json)" = 42_3 ]
    PBS_JOBID='8[3].head' "$JOB" true
    LSB_JOBID=9 LSB_JOBINDEX=4 "$JOB" true
    JOB_ID=7 SGE_TASK_ID=2 "$JOB" true
    for job in '8[3].head' '9[4]' 7.2; do
        [ "$(jq -r '.processes[0].job' "tacho-$job/report.json")" = "$job" ]
    done
}

@test "tacho-job passes on SIGTERM, then collects and reports" {
    TACHO_SCRATCH=$PWD/scratch "$JOB" -o records \
        perl -e "$BUSY_PERL open F, '>ready'; syswrite F, 1; sleep 60" 3>&- &
    local wrapper=$! status=0
    await ready
    kill -TERM $wrapper
    wait $wrapper || status=$?
    [ $status -eq 143 ]
    cp records/report.json .
    holds '.processes[0] | (.complete | not), .cpu_s > 0.1'
}

@test "the task prolog keeps the user's settings, and lets them opt out" {
    touch libtacho.so
    sed "s|^library=.*|library=$PWD/libtacho.so|" "$CONFIGURED/slurm-task-prolog" >prolog
    export SLURM_JOB_ID=42 SLURM_SUBMIT_DIR='/a b'
    run -0 sh prolog
    [ "${lines[0]}" = "export LD_PRELOAD=$PWD/libtacho.so" ]
    [ "${lines[1]}" = "export TACHO_OUTPUT=/a b/tacho-42" ]
    run -0 env LD_PRELOAD=libm.so.6 TACHO_OUTPUT=/mine sh prolog
    [ "${lines[0]}" = "export LD_PRELOAD=libm.so.6:$PWD/libtacho.so" ]
    [[ $output != *TACHO_OUTPUT* ]]
    run -0 env TACHO_DISABLE=1 sh prolog
    [ -z "$output" ]
    rm libtacho.so
    run -0 sh prolog
    [ -z "$output" ]
}

@test "the task prolog counts no code, unless the site or the user asks" {
    sed "s|^library=.*|library=$LIBTACHO|" "$CONFIGURED/slurm-task-prolog" >prolog
    run -0 sh prolog
    [ "${lines[-1]}" = "export TACHO_FLOPS=light" ]
    env "${lines[@]#export }" TACHO_OUTPUT=records "$WORKLOADS/kernels-O2-double" nbody 0.2
    report
    holds '.total.samples > 0, (.total.flops_source | . == null or . == "counters"),
        (found("bad-setting") | not)'

    sed -i 's/^site_flops=.*/site_flops=auto/' prolog
    run -0 sh prolog
    [ "${lines[-1]}" = "export TACHO_FLOPS=auto" ]
    run -0 env TACHO_FLOPS=off sh prolog
    [ "${lines[-1]}" = "export TACHO_FLOPS=off" ]
}

@test "the modulefile loads, and profiles nothing by itself" {
    need modulecmd
    run -0 modulecmd sh load "$CONFIGURED/$("$TACHO" --version | awk 'NR == 1 { print $2 }')"
    [[ $output == *TACHO_LIBRARY=*/libtacho.so* && $output != *LD_PRELOAD* ]]
}
