#!/usr/bin/env bats
# A job inherits the environment that it was submitted from, and still gets its own directory and run.

load ../../lib/common

JOB=$TOP/scripts/batch/tacho-job
PATH=$(dirname "$TACHO"):$PATH

# The ways in. Each runs a command under tacho.
by_command() {
    "$TACHO" run -q -- "$@"
}

by_library() {
    LD_PRELOAD=$LIBTACHO "$@"
}

by_wrapper() {
    "$JOB" "$@" 2>/dev/null
}

by_prolog() {
    local exports
    mapfile -t exports < <(sed "s|^library=.*|library=$LIBTACHO|" "$BUILD/scripts/batch/slurm-task-prolog" |
        SLURM_SUBMIT_DIR=$PWD sh)
    env -C / "${exports[@]#export }" TACHO_EXCLUDE= "$@"
}

# submit WAY [ARGUMENT...]: leaves in ./submitted the variables that a job would inherit from there.
submit() {
    "$@" printenv | grep -E '^(TACHO_|LD_PRELOAD=)' >submitted
}

# in_job DIRECTORY VARIABLES WAY: runs uname there, with the variables of ./submitted and these.
in_job() (
    local inherited variables
    mapfile -t inherited <submitted
    read -ra variables <<<"$2"
    mkdir -p "$1"
    cd "$1" || return
    export "${inherited[@]?}" "${variables[@]?}" TACHO_EXCLUDE=bash,sh,env,sed,dirname,realpath,date,tacho
    "${@:3}" uname >/dev/null
)

# uname_is_in DIRECTORY RUN_IS: the second says whether its run is the submitter's: same or new.
uname_is_in() {
    "$TACHO" report --format json "$1" >report.json
    # shellcheck disable=SC2016 # jq's variables
    holds '[.processes[] | select(.command == "uname") | if .run == $run then "same" else "new" end]
        | unique == [$wanted]' --arg run "$(sed -n 's/^TACHO_RUN=//p' submitted)" --arg wanted "$2"
}

# bats test_tags=slow
@test "a job that a job submitted has its own directory and run, by every way in" {
    local first second
    for first in by_command by_library by_wrapper by_prolog; do
        SLURM_JOB_ID=101 submit $first
        for second in command by_command by_wrapper by_prolog; do
            in_job $first/$second SLURM_JOB_ID=102 $second
            uname_is_in $first/$second/tacho-102 new
        done
    done
}

@test "the steps of a job keep its directory and run, also on a node that is not told the job" {
    local way
    SLURM_JOB_ID=101 submit by_prolog
    for way in command by_command by_prolog; do
        in_job elsewhere 'SLURM_JOB_ID=101 SLURM_STEP_ID=0 SLURM_PROCID=0' $way
    done
    in_job elsewhere PMIX_RANK=1 command
    rmdir elsewhere
    uname_is_in tacho-101 same
}

@test "each batch job and array element from a profiled login shell has its own directory" {
    submit by_library
    in_job jobs 'SLURM_JOB_ID=1 SLURM_SUBMIT_HOST=login ENVIRONMENT=BATCH' command
    in_job jobs 'SLURM_JOB_ID=2 SLURM_STEP_ID=0 SLURM_PROCID=0 ENVIRONMENT=BATCH' by_command
    in_job jobs 'SLURM_JOB_ID=3 SLURM_SUBMIT_HOST=login ENVIRONMENT=BATCH' by_prolog
    in_job jobs 'PBS_JOBID=4[1].head' command
    in_job jobs 'FLUX_ENCLOSING_ID=f5' command
    for job in 1 2 3 '4[1].head' f5; do
        uname_is_in "jobs/tacho-$job" new
    done
    LSB_JOBID=6 LSB_JOBINDEX=1 submit by_library
    in_job jobs 'LSB_JOBID=6 LSB_JOBINDEX=2' command
    uname_is_in 'jobs/tacho-6[2]' new
}

@test "a job that a profiled srun, salloc or flux run waits for stays in its run" {
    submit by_command
    in_job jobs 'SLURM_JOB_ID=1 SLURM_STEP_ID=0 SLURM_PROCID=0' by_prolog
    in_job jobs 'SLURM_JOB_ID=2 SLURM_STEP_ID=0 SLURM_PROCID=0' by_command
    in_job jobs 'SLURM_JOB_ID=3 SLURM_SUBMIT_HOST=login' command
    in_job jobs 'FLUX_JOB_ID=f4 FLUX_TASK_RANK=0' command
    rmdir jobs
    uname_is_in tacho-* same
}

# bats test_tags=slow
@test "a directory that the user chose holds for submitted jobs too" {
    local way
    for way in command by_command by_wrapper by_prolog; do
        SLURM_JOB_ID=101 TACHO_OUTPUT=before-$way submit by_library
        in_job jobs SLURM_JOB_ID=102 $way
        uname_is_in before-$way new
        SLURM_JOB_ID=101 submit by_prolog
        in_job jobs "SLURM_JOB_ID=102 TACHO_OUTPUT=$PWD/between-$way" $way
        uname_is_in between-$way new
    done
    in_job jobs SLURM_JOB_ID=102 "$TACHO" run -q -o "$PWD/tacho-101"
    uname_is_in tacho-101 new
    SLURM_JOB_ID=101 submit "$JOB" -o option
    in_job jobs SLURM_JOB_ID=102 command
    uname_is_in option new
    rmdir jobs
}

@test "a run's name that the user chose holds for submitted jobs too" {
    local way
    SLURM_JOB_ID=101 TACHO_RUN=mine submit by_library
    for way in command by_prolog; do
        in_job $way SLURM_JOB_ID=102 $way
        uname_is_in $way/tacho-102 same
    done
}

@test "the temporary directory that one job fell back on is not the next job's" {
    local way
    for way in by_command by_library; do
        SLURM_JOB_ID=101 TMPDIR=$PWD TACHO_OUTPUT=/dev/null/none submit $way
        in_job $way SLURM_JOB_ID=102 command
        uname_is_in $way/tacho-102 new
    done
}
