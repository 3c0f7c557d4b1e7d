#!/usr/bin/env bats
# Launchers and batch systems, imitated by their variables.
# shellcheck disable=SC2016 # jq has its own $names

load ../../lib/common

# is_seen_as RANK DIRECTORY RUN VARIABLE=VALUE...: by the command and by the library alone.
# RUN may be "any".
is_seen_as() {
    local rank=$1 directory=$2 name=$3
    shift 3
    env "$@" "$TACHO" run -q -- true
    env "$@" LD_PRELOAD="$LIBTACHO" true
    mv "$directory" records
    report_every_run
    holds '(.processes | length) == 2, (.processes[].run | $name == "any" or . == $name),
        [[.processes[].rank] | max] == [$rank]' --argjson rank "$rank" --arg name "$name"
    rm -r records
}

rank_commands_are() {
    holds '[.processes[] | select(.rank != null).command | split(" ")[0]] == $wanted' \
        --argjson wanted "$1"
}

@test "each MPI launcher's rank and launch are recognised" {
    is_seen_as 3 tacho-77 77 OMPI_COMM_WORLD_RANK=3 OMPI_MCA_ess_base_jobid=77
    is_seen_as 3 tacho-prterun-n1-9_1 prterun-n1-9_1 OMPI_COMM_WORLD_RANK=3 \
        PMIX_NAMESPACE=prterun-n1-9@1
    is_seen_as 4 tacho-9d26-7c 9d26-7c PMI_RANK=4 I_MPI_HYDRA_UUID=9d26-7c
    is_seen_as 5 tacho-812 812 MV2_COMM_WORLD_RANK=5 MPIRUN_ID=812
    is_seen_as 5 tacho-813 813 MVP_COMM_WORLD_RANK=5 PMI_ID=5 MPIRUN_ID=813
    is_seen_as 6 tacho-ns ns PMIX_RANK=6 PMIX_NAMESPACE=ns
    is_seen_as 7 tacho-ab-cd ab-cd PALS_RANKID=7 PALS_APID=ab-cd
}

@test "Slurm, PBS, LSF and Grid Engine jobs get one directory each" {
    is_seen_as 2 tacho-42 42.1 SLURM_JOB_ID=42 SLURM_STEP_ID=1 SLURM_PROCID=2
    is_seen_as 2 tacho-42 42.1 SLURM_JOB_ID=42 SLURM_STEP_ID=1 PMIX_RANK=2 \
        PMIX_NAMESPACE=slurm.pmix.42.1
    is_seen_as 1 tacho-9 9.ns LSB_JOBID=9 LSB_JOBINDEX=0 PMIX_RANK=1 PMIX_NAMESPACE=ns
    is_seen_as 1 tacho-7 7.ns JOB_ID=7 SGE_TASK_ID=undefined PMIX_RANK=1 PMIX_NAMESPACE=ns
    is_seen_as 1 tacho-ns ns JOB_ID=7 PMIX_RANK=1 PMIX_NAMESPACE=ns
}

@test "an array's element is named as its scheduler writes it" {
    local rank=(PMIX_RANK=1 PMIX_NAMESPACE=ns)
    is_seen_as 1 'tacho-8[3].head' '8[3].head.ns' 'PBS_JOBID=8[3].head' "${rank[@]}"
    is_seen_as 1 'tacho-9[4]' '9[4].ns' LSB_JOBID=9 LSB_JOBINDEX=4 "${rank[@]}"
    is_seen_as 1 tacho-7.2 7.2.ns JOB_ID=7 SGE_TASK_ID=2 "${rank[@]}"
    is_seen_as 2 tacho-45 45.1 SLURM_JOB_ID=45 SLURM_ARRAY_JOB_ID=42 SLURM_ARRAY_TASK_ID=0 \
        SLURM_STEP_ID=1 SLURM_PROCID=2 PMIX_RANK=2 PMIX_NAMESPACE=slurm.pmix.45.1
}

# chooses NAME JOB...
chooses() {
    report --run "$1"
    holds '[.processes[].job] | join(" ") == $jobs' --arg jobs "${*:2}"
}

@test "--run takes an array or its element in each of the scheduler's spellings" {
    local index long name
    long='5[1].'$(printf 'server.%.0s' {1..8})org
    for index in 1 12; do
        PBS_JOBID="27[$index].head" "$TACHO" run -q -o records -- true
        LSB_JOBID=2 LSB_JOBINDEX=$index "$TACHO" run -q -o records -- true
        SLURM_JOB_ID=10$index SLURM_ARRAY_JOB_ID=42 SLURM_ARRAY_TASK_ID=$index SLURM_STEP_ID=0 \
            SLURM_PROCID=0 "$TACHO" run -o records -- true
    done
    for name in '27[1].head' '27[1]'; do
        chooses "$name" '27[1].head'
    done
    chooses '27[].head' '27[1].head' '27[12].head'
    chooses '2[1]' '2[1]'
    chooses 2 '2[1]' '2[12]'
    for name in 42_1 42_1.0 101 101.0; do
        chooses $name 42_1
    done
    chooses 42 42_1 42_12
    run -1 report --run 42.1
    PBS_JOBID=$long "$TACHO" run -q -o records -- true
    report --run "$long"
    holds '[.processes[].job[:5]] == ["5[1]."]'
}

@test "a job that inherits the name of a Slurm array's element is still a job of its own" {
    local id
    for id in 99 100; do
        SLURM_JOB_ID=$id SLURM_ARRAY_JOB_ID=42 SLURM_ARRAY_TASK_ID=3 SLURM_STEP_ID=0 SLURM_PROCID=0 \
            "$TACHO" run -o records -- true
    done
    report
    holds 'found("mixed-runs"), ([.processes[].run] == ["99.0", "100.0"])'
    report --by job
    holds '([.jobs[].job] | sort) == ["100", "42_3"]'
}

# lacks RANKS VARIABLE=VALUE...: of a launch that has only the one rank.
lacks() {
    rm -rf records
    env "${@:2}" "$TACHO" run -o records -- true
    report
    holds '.job.missing_ranks == $ranks, found("missing-ranks") == ($ranks > 0)' --argjson ranks "$1"
}

@test "each launcher's own count of ranks shows those that are missing" {
    local step=(SLURM_JOB_ID=42 SLURM_STEP_ID=0 SLURM_PROCID=0 SLURM_NTASKS=9 SLURM_STEP_NUM_TASKS=4)
    lacks 3 "${step[@]}"
    lacks 3 "${step[@]}" PMIX_RANK=0 PMIX_NAMESPACE=slurm.pmix.42.0
    lacks 0 "${step[@]}" SLURM_PTY_PORT=1
    lacks 0 "${step[@]}" PMIX_RANK=0 PMIX_NAMESPACE=ns
    lacks 0 "${step[@]}" OMPI_COMM_WORLD_RANK=0 OMPI_COMM_WORLD_SIZE=1 PMIX_NAMESPACE=ns
    lacks 1 OMPI_COMM_WORLD_RANK=0 OMPI_COMM_WORLD_SIZE=2
    lacks 1 MV2_COMM_WORLD_RANK=0 MV2_COMM_WORLD_SIZE=2
    lacks 1 MVP_COMM_WORLD_RANK=0 MVP_COMM_WORLD_SIZE=2
    lacks 1 PMI_RANK=0 PMI_SIZE=2
    lacks 1 FLUX_JOB_ID=f2 FLUX_TASK_RANK=0 FLUX_JOB_SIZE=2
}

@test "Flux's jobs get one directory each, with or without its PMI" {
    local task=(FLUX_JOB_ID=ƒ2Ab FLUX_TASK_RANK=3)
    is_seen_as 3 tacho-f2Ab f2Ab "${task[@]}"
    is_seen_as 3 tacho-f2Ab f2Ab "${task[@]}" PMI_RANK=3
    is_seen_as 3 tacho-f2Ab f2Ab "${task[@]}" PMIX_RANK=3 PMIX_NAMESPACE=ƒ2Ab
    is_seen_as 3 tacho-f2Ac f2Ac FLUX_JOB_ID=f2Ac FLUX_TASK_RANK=3 PMI_RANK=3
}

@test "a Flux job is a launch of the batch job around it" {
    local task=(FLUX_JOB_ID=ƒ2Ab FLUX_TASK_RANK=3 PMI_RANK=3)
    is_seen_as null tacho-f9Tq any FLUX_ENCLOSING_ID=ƒ9Tq
    is_seen_as 3 tacho-f9Tq f9Tq.f2Ab "${task[@]}" FLUX_ENCLOSING_ID=ƒ9Tq
    is_seen_as 3 tacho-42 42.f2Ab "${task[@]}" SLURM_JOB_ID=42 SLURM_STEP_ID=0 SLURM_PROCID=1
    is_seen_as 9 tacho-f2Ab f2Ab.ns "${task[@]}" OMPI_COMM_WORLD_RANK=9 PMIX_NAMESPACE=ns
}

@test "a batch script and an interactive shell are not ranks" {
    local job=(SLURM_JOB_ID=42 SLURM_PROCID=0)
    is_seen_as null tacho-42 any "${job[@]}"
    is_seen_as null tacho-42 any "${job[@]}" SLURM_STEP_ID=4294967290
    is_seen_as null tacho-42 any "${job[@]}" SLURM_STEP_ID=0 SLURM_PTY_PORT=1 \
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
    is_seen_as null tacho-.._x_y any 'PBS_JOBID=../x y' PMI_RANK=-1 PMIX_RANK=99999999999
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
PMI_RANK=2 MV2_COMM_WORLD_RANK=2 "$TACHO" run -- true
PMI_RANK=3 MVP_COMM_WORLD_RANK=3 "$TACHO" run -- true
END
    sh proxy --control-port head:4001
    sh proxy --control-port head:4002
    [ "$(echo tacho-*)" = "tacho-head_4001 tacho-head_4002" ]
    mv tacho-head_4002 records
    report
    holds '([.processes[].rank] | sort) == [0, 1, 2, 3]'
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
    PMIX_RANK=0 profile -- bash -c "uname; timeout 60 env A=1 perl -e '$BUSY_PERL'; uname"
    rank_commands_are '["perl"]'
}

@test "a rank's busier child does not pass for it, even behind an excluded shell" {
    local parent="BEGIN { system(\"perl -e '$BUSY_PERL'; :\") }"
    PMIX_RANK=0 profile -- awk "$parent"
    rank_commands_are '["awk"]'
    PMIX_RANK=0 TACHO_EXCLUDE=sh profile -- awk "$parent"
    holds '(.processes | length) == 2'
    rank_commands_are '["awk"]'
}

# bats test_tags=slow
@test "a monitor beside the rank does not pass for it, under an excluded shell" {
    PMIX_RANK=0 TACHO_EXCLUDE=sh profile -- sh -c "sleep 1 & sleep 0.1; perl -e '$BUSY_PERL'; wait"
    rank_commands_are '["perl"]'
}

@test "a rank that is only a script is its shell" {
    PMIX_RANK=0 profile -- sh -c '(:); :'
    holds '.processes[0].rank == 0, .job.ranks == 1'
}

# bats test_tags=slow
@test "--by host and --by rank add up to the ranks' CPU time" {
    for rank in 0 1 10; do
        PMIX_RANK=$rank PMIX_NAMESPACE=ns "$TACHO" run -o records -- perl -e "$BUSY_PERL"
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
