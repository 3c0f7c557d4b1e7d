#!/usr/bin/env bats
# Launchers and batch systems, imitated by their variables; staging; the scripts in scripts/batch.
# shellcheck disable=SC2016,SC2030,SC2031 # jq has its own $names, and each test is a subshell

load common

SCRIPTS=$BATS_TEST_DIRNAME/../scripts/batch
CONFIGURED=$BUILD/scripts/batch
PATH=$(dirname "$TACHO"):$PATH
BURN='1 while (times)[0] < 0.15;'

# The suite may itself run in a batch job.
unset "${!SLURM_@}" "${!PBS_@}" "${!LSB_@}" "${!PMI@}" "${!PALS_@}" "${!OMPI_COMM_@}"

# is_seen_as RANK DIRECTORY RUN VARIABLE=VALUE...: by the command and by the library alone.
is_seen_as() {
    local rank=$1 directory=$2 name=$3
    shift 3
    env "$@" "$TACHO" run -q -- true
    env "$@" LD_PRELOAD="$LIBTACHO" true
    mv "$directory" records
    report
    holds '(.processes | length) == 2, (.processes[].run | test($name)),
        ([.processes[].rank] | max) == $rank' --argjson rank "$rank" --arg name "^$name\$"
    rm -r records
}

rank_commands_are() {
    holds '[.processes[] | select(.rank != null).command | split(" ")[0]] == $wanted' \
        --argjson wanted "$1"
}

staged() {
    find scratch -type f -name '*.tacho' | wc -l
}

# killed_run OUTPUT
killed_run() {
    run -137 env TACHO_SCRATCH="$PWD/scratch" "$TACHO" run -q -o "$1" -- perl -e "$BURN kill 9, \$\$"
}

wait_for_file() {
    for _ in {1..300}; do
        [ ! -e "$1" ] || return 0
        sleep 0.1
    done
    return 1
}

@test "each MPI launcher's rank and launch are recognised" {
    is_seen_as 3 tacho-77 77 OMPI_COMM_WORLD_RANK=3 OMPI_MCA_ess_base_jobid=77
    is_seen_as 3 tacho-prterun-n1-9_1 prterun-n1-9_1 OMPI_COMM_WORLD_RANK=3 \
        PMIX_NAMESPACE=prterun-n1-9@1
    is_seen_as 4 tacho-9d26-7c 9d26-7c PMI_RANK=4 I_MPI_HYDRA_UUID=9d26-7c
    is_seen_as 5 tacho-812 812 MV2_COMM_WORLD_RANK=5 MPIRUN_ID=812
    is_seen_as 6 tacho-ns ns PMIX_RANK=6 PMIX_NAMESPACE=ns
    is_seen_as 7 tacho-ab-cd ab-cd PALS_RANKID=7 PALS_APID=ab-cd
}

@test "Slurm, PBS and LSF jobs get one directory each" {
    is_seen_as 2 tacho-42 42.1 SLURM_JOB_ID=42 SLURM_STEP_ID=1 SLURM_PROCID=2
    is_seen_as 2 tacho-42 42.1 SLURM_JOB_ID=42 SLURM_STEP_ID=1 PMIX_RANK=2 \
        PMIX_NAMESPACE=slurm.pmix.42.1
    is_seen_as 1 tacho-8_3_.head 8_3_.head.ns 'PBS_JOBID=8[3].head' PMIX_RANK=1 PMIX_NAMESPACE=ns
    is_seen_as 1 tacho-9 9.ns LSB_JOBID=9 LSB_JOBINDEX=0 PMIX_RANK=1 PMIX_NAMESPACE=ns
    is_seen_as 1 tacho-9.4 9.4.ns LSB_JOBID=9 LSB_JOBINDEX=4 PMIX_RANK=1 PMIX_NAMESPACE=ns
}

@test "a batch script and an interactive shell are not ranks" {
    local job=(SLURM_JOB_ID=42 SLURM_PROCID=0)
    is_seen_as null tacho-42 '.*' "${job[@]}"
    is_seen_as null tacho-42 '.*' "${job[@]}" SLURM_STEP_ID=4294967290
    is_seen_as null tacho-42 '.*' "${job[@]}" SLURM_STEP_ID=0 SLURM_PTY_PORT=1 \
        SLURM_STEP_NUM_TASKS=1
}

@test "an MPI rank wins over the rank that srun gave its daemon" {
    local daemon=(SLURM_JOB_ID=42 SLURM_STEP_ID=0 SLURM_PROCID=1 PMIX_RANK=1 PMIX_NAMESPACE=ns)
    is_seen_as 9 tacho-42 42.id "${daemon[@]}" PMI_RANK=9 I_MPI_HYDRA_UUID=id
    is_seen_as 9 tacho-42 42.ns "${daemon[@]}" PMI_RANK=1 OMPI_COMM_WORLD_RANK=9
}

@test "an MPI daemon that srun started is not a rank" {
    cp /bin/sh orted
    SLURM_JOB_ID=42 SLURM_STEP_ID=0 SLURM_PROCID=0 profile -- ./orted -c \
        'OMPI_COMM_WORLD_RANK=0 PMIX_NAMESPACE=ns uname; :'
    rank_commands_are '["uname"]'
}

@test "a malformed rank is ignored, and a job's name stays inside the directory's" {
    is_seen_as null tacho-.._x_y '.*' 'PBS_JOBID=../x y' PMI_RANK=-1 PMIX_RANK=99999999999
}

@test "launches whose long names differ only at the end are not mixed" {
    local host pid rank
    host=$(printf 'node%.0s' {1..20})
    for pid in 100 101; do
        for rank in 0 1; do
            PMIX_RANK=$rank PMIX_NAMESPACE=prterun-$host-$pid@1 "$TACHO" run -- true
        done
    done
    [ "$(find tacho-* -type d | wc -l)" -eq 2 ]
}

@test "Hydra's launches are told apart by the address that their proxy was given" {
    cat >proxy <<'END'
PMI_RANK=0 "$TACHO" run -- true
PMI_RANK=1 sh -c '"$TACHO" run -- true; :'
END
    sh proxy --control-port head:4001
    sh proxy --control-port head:4002
    [ "$(echo tacho-*)" = "tacho-head_4001 tacho-head_4002" ]
    mv tacho-head_4002 records
    report
    holds '([.processes[].rank] | sort) == [0, 1]'
}

@test "the steps of a job share its directory, and --run picks one" {
    export SLURM_JOB_ID=42
    for step in 0 1; do
        for rank in 0 1; do
            SLURM_STEP_ID=$step SLURM_PROCID=$rank "$TACHO" run -- sleep 0.0$step
        done
    done
    mv tacho-42 records
    report
    holds 'message("mixed-runs") | contains("42.1")'
    report --run 42.1
    holds '.job.ranks == 2, (.processes[].command == "sleep 0.01"), (found("mixed-runs") | not)'
}

@test "the rank is the program under its wrappers, not they or their helpers" {
    PMIX_RANK=0 profile -- bash -c "uname; timeout 60 env A=1 perl -e '$BURN'; uname"
    rank_commands_are '["perl"]'
}

@test "a rank's busier child does not pass for it, even behind an excluded shell" {
    local parent="BEGIN { system(\"perl -e '$BURN'; :\") }"
    PMIX_RANK=0 profile -- awk "$parent"
    rank_commands_are '["awk"]'
    PMIX_RANK=0 TACHO_EXCLUDE=sh profile -- awk "$parent"
    holds '(.processes | length) == 2'
    rank_commands_are '["awk"]'
}

@test "a monitor beside the rank does not pass for it, under an excluded shell" {
    PMIX_RANK=0 TACHO_EXCLUDE=sh profile -- sh -c "sleep 1 & sleep 0.1; perl -e '$BURN'; wait"
    rank_commands_are '["perl"]'
}

@test "a rank that is only a script is its shell" {
    PMIX_RANK=0 profile -- sh -c '(:); :'
    holds '.processes[0].rank == 0, .job.ranks == 1'
}

@test "--by host and --by rank add up to the ranks' CPU time" {
    for rank in 0 1 10; do
        PMIX_RANK=$rank PMIX_NAMESPACE=ns "$TACHO" run -o records -- perl -e "$BURN"
    done
    report --by rank
    holds '[.groups[].name] == ["rank 0", "rank 1", "rank 10"], (.groups[].cpu_s > 0.1)'
    for grouping in host socket core; do
        report --by $grouping
        holds '.total.cpu_s as $all | ([.groups[].cpu_s] | add | near($all; 0.01)),
            ([.groups[].busy_threads] | add) == 3'
    done
    report --by host
    holds '[.groups[].name] == [$host]' --arg host "$(uname -n)"
}

@test "a staged record is on the node while it is written, and delivered at exit" {
    TACHO_SCRATCH=$PWD/scratch profile --mode 640 -- find records scratch -name '*.tacho'
    [[ $(<out) == "scratch/tacho-$EUID$(pwd -P)/records/"*.tacho ]]
    [ "$(staged)" -eq 0 ]
    [ "$(stat -c %a records/*)" = 640 ]
    holds '(.processes | length) == 1, .processes[0].complete, (found("damaged-record") | not)'
}

@test "forked and replaced processes are delivered too" {
    TACHO_SCRATCH=$PWD/scratch profile -- sh -c '(:); exec uname'
    [ "$(staged)" -eq 0 ]
    holds '(.processes | length) == 3, .processes[].complete'
}

@test "recording goes on in a staged record after an exec has failed" {
    TACHO_SCRATCH=$PWD/scratch profile -i 1 -- perl -e 'exec "./missing"; 1 while (times)[0] < 0.8'
    holds '.processes[0] | .complete, .cpu_s > 0.7'
    holds 'found("limit-reached") | not'
}

@test "staging is automatic on NFS and Lustre, and TACHO_SCRATCH=off prevents it" {
    mkdir local
    export TMPDIR=$PWD/local
    cc -shared -fPIC -D_FILE_OFFSET_BITS=64 -o remote.so "$BATS_TEST_DIRNAME/mocks/remote_statfs.c"
    for type in 0x6969 0x0bd00bd0; do
        REMOTE_TYPE=$type LD_PRELOAD=$PWD/remote.so profile -- find records local -name '*.tacho'
        [[ $(<out) == local/* ]]
        holds '.processes[0].complete'
    done
    TACHO_SCRATCH=off REMOTE_TYPE=0x6969 LD_PRELOAD=$PWD/remote.so \
        profile -- find records local -name '*.tacho'
    [[ $(<out) == records/* ]]
}

@test "scratch space that cannot be used is named, and nothing is lost" {
    touch file
    run -0 env TACHO_SCRATCH="$PWD/file" "$TACHO" run -q -o records -- true
    [[ $output == *TACHO_SCRATCH*"Not a directory"* ]]
    report
    holds '.processes[0].complete'
    run -2 env TACHO_SCRATCH=relative "$TACHO" run -- true
    [[ $output == *"absolute path"* ]]
}

@test "staging does not follow a link in the place of its directory, or '..' out of it" {
    mkdir scratch elsewhere
    ln -s "$PWD/elsewhere" "scratch/tacho-$EUID"
    TACHO_SCRATCH=$PWD/scratch profile -- true
    [ -z "$(ls elsewhere)" ]
    rm "scratch/tacho-$EUID"
    killed_run "/../..$PWD/records"
    [ "$(find "scratch/tacho-$EUID$(pwd -P)/records" -type f | wc -l)" -eq 1 ]
}

@test "tacho run reports on a killed command from its staged record" {
    run -137 env TACHO_SCRATCH="$PWD/scratch" "$TACHO" run -o records -- perl -e "$BURN kill 9, \$\$"
    [[ $output == *GHz*incomplete* ]]
}

@test "tacho-collect delivers what killed processes left, each to its own directory" {
    killed_run records
    killed_run 'other [place]'
    [ -z "$(ls records)" ]
    run -0 "$SCRIPTS/tacho-collect" scratch
    [ "${#lines[@]}" -eq 2 ]
    [ "$(staged)" -eq 0 ]
    "$TACHO" report 'other [place]'
    [ "$(du -k records | cut -f1)" -lt 1000 ]
    report
    holds '(.processes | length) == 1, found("incomplete"),
        (.processes[0] | (.complete | not), .cpu_s > 0.1, .ghz > 0.2)'
}

@test "tacho-collect leaves a running process's record alone" {
    TACHO_SCRATCH=$PWD/scratch profile -- "$SCRIPTS/tacho-collect" scratch
    [ ! -s out ]
    holds '.processes[].complete'
}

@test "tacho-collect keeps a record that it cannot deliver, and -o takes it elsewhere" {
    killed_run gone
    rmdir gone
    run -1 "$SCRIPTS/tacho-collect" scratch
    [[ $output == *"stays where it is"* ]]
    "$SCRIPTS/tacho-collect" -o records scratch
    report
    holds '.total.cpu_s > 0.1'
}

@test "the scripts refuse wrong usage" {
    run -2 "$SCRIPTS/tacho-collect" --frobnicate
    run -2 "$SCRIPTS/tacho-collect" -o
    run -2 "$SCRIPTS/tacho-collect" missing
    run -2 "$SCRIPTS/tacho-job"
    run -2 "$SCRIPTS/tacho-job" -o
    run -2 "$SCRIPTS/tacho-job" --flops nonsense true
}

@test "tacho-job passes on stdin, stdout and the status, and writes the reports" {
    PBS_JOBID=7.head run -3 --separate-stderr "$SCRIPTS/tacho-job" -i 5 sh -c 'cat; exit 3' <<<text
    [ "$output" = text ]
    grep -q GHz tacho-7.head/report.txt
    jq -e '.processes[0].command == "sh -c cat; exit 3"' tacho-7.head/report.json
}

@test "tacho-job passes on SIGTERM, then collects and reports" {
    TACHO_SCRATCH=$PWD/scratch "$SCRIPTS/tacho-job" -o records \
        perl -e "$BURN open F, '>ready'; sleep 60" 3>&- &
    local wrapper=$! status=0
    wait_for_file ready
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
    [ "${lines[1]}" = "export TACHO_OUTPUT=/mine" ]
    run -0 env TACHO_DISABLE=1 sh prolog
    [ -z "$output" ]
    rm libtacho.so
    run -0 sh prolog
    [ -z "$output" ]
}

@test "the modulefile loads, and profiles nothing by itself" {
    command -v modulecmd >/dev/null || skip "Environment Modules is not installed"
    run -0 modulecmd sh load "$(grep -l '^#%Module' "$CONFIGURED"/*)"
    [[ $output == *TACHO_LIBRARY=*/libtacho.so* && $output != *LD_PRELOAD* ]]
}

@test "an excluded or disabled program leaves nothing behind" {
    mkdir empty
    cd empty
    TACHO_EXCLUDE=ls,uname LD_PRELOAD=$LIBTACHO uname
    TACHO_DISABLE=1 LD_PRELOAD=$LIBTACHO uname
    TACHO_DISABLE=1 "$TACHO" run -- uname
    [ -z "$(ls -A)" ]
}
