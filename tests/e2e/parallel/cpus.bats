#!/usr/bin/env bats
# The CPUs that a process was given, and what else a report says of who ran it and how it ended.
# shellcheck disable=SC2016 # jq has its own $names

load ../../lib/common

setup_file() {
    fixtures_on_path team
}

few_cpus_is() {
    holds '[.findings[] | select(.code == "few-cpus")] |
        map(.level) == [$level], (.[0].message | contains($text))' --arg level "$1" --arg text "$2"
}

@test "two threads under taskset get few-cpus, in place of the verdicts on waiting" {
    need_two_cpus
    profile -- taskset -c "$(last_cpu)" team 1 0.17
    few_cpus_is verdict "2 threads had only 1 CPU ($(last_cpu))"
    holds '(found("run-queue-wait"), found("shared-core") | not), .processes[-1].allowed_cpus == 1'
}

@test "asking for more threads than CPUs gets few-cpus, though nothing waits" {
    need_two_cpus
    OMP_NUM_THREADS=1,4 OPENBLAS_NUM_THREADS=2 profile -- taskset -c "$(last_cpu)" team 0 0.32
    few_cpus_is verdict 'OPENBLAS_NUM_THREADS asks for 2 threads, but team had only 1 CPU'
}

@test "a run that was merely pinned gets a note" {
    need_two_cpus
    OMP_NUM_THREADS=2x profile -- taskset -c "$(last_cpu)" team 0 0.32
    few_cpus_is note 'team had only 1 CPU'
}

@test "a program that pins its own threads keeps all its CPUs" {
    fixture team -Wl,--no-as-needed -lgomp
    OMP_PROC_BIND=true profile -- ./team 0 0
    holds '.processes[0].allowed_cpus == $cpus' --argjson cpus "$(nproc)"
}

# bats test_tags=slow
@test "each batch system's allocation is held against the threads" {
    local host settings
    host=$(uname -n)
    for settings in SLURM_CPUS_ON_NODE=8 PBS_NUM_PPN=8 'PBS_JOBID=1;NCPUS=8' 'NHOSTS=1;NSLOTS=8' \
        "LSB_MCPU_HOSTS=${host%%.*}x 3 ${host%%.*}.example 8 other 5 "; do
        IFS=';' read -ra settings <<<"$settings"
        profile -- env "${settings[@]}" team 0 0.31
        few_cpus_is verdict "at most 1 of the job's 8 CPUs (${settings[-1]%%=*})"
    done
    NCPUS=8 NHOSTS=2 NSLOTS=8 profile -- team 0 0.31
    holds 'any(.findings[].message; contains("of the job")) | not'
}

@test "a process has its job, user, memory and start" {
    local before=$EPOCHSECONDS
    SLURM_JOB_ID=77 SLURM_STEP_ID=3 SLURM_PROCID=0 profile -- bash -c '(:); :'
    holds '(.processes | length == 2), (.processes[] | .job == "77", .user == $user,
        .max_rss_bytes > 1e5, .max_rss_bytes < 1e9, .start_unix_s >= $before, .start_unix_s <= now)' \
        --arg user "$(id -un 2>/dev/null)" --argjson before "$before"
    profile -- true
    holds '.processes[0].job == null'
}

@test "exit_status is what the parent sees, and null after an exec or a signal" {
    fixture exit_with
    profile -- bash -c 'for way in exit _exit quick_exit exit_group signal; do ./exit_with $way 259; done; :'
    holds '[.processes[] | select(.command | startswith("./exit_with")).exit_status] == [3, 3, 3, 3, null]'
    holds '[.processes[] | select(.command | startswith("bash")).exit_status] | unique == [null, 0]'
}

@test "a record that is too old for them has none of these" {
    cp -r "$TESTS/recordings/regions" records
    report
    holds '.processes[0] | (.job, .user, .exit_status, .allowed_cpus | . == null), .start_unix_s > 1e9'
}
