#!/usr/bin/env bats
# tacho report --by job, on real runs. tests/unit/command/site_test.c has the exact figures.

load ../../lib/common

# as_site_job ID DIRECTORY COMMAND...: runs it with what the Slurm prolog exports.
as_site_job() {
    local exports
    mkdir -p "$2"
    sed "s|^library=.*|library=$LIBTACHO|" "$BUILD/scripts/batch/slurm-task-prolog" >prolog
    mapfile -t exports < <(SLURM_JOB_ID=$1 SLURM_SUBMIT_DIR=$PWD/$2 sh prolog)
    env "${exports[@]#export }" SLURM_JOB_ID="$1" "${@:3}"
}

# bats test_tags=slow
@test "each job that the prolog profiled has a row, however deep it lies" {
    as_site_job 11 records/ann SLURM_CPUS_ON_NODE=1 sh -c "perl -e '$BUSY_PERL'; perl -e '$BUSY_PERL'"
    # shellcheck disable=SC2016 # Perl's variable
    run -3 as_site_job 12 records/bob/a/b/c/d/e/f perl -e '$x = "x" x 5e7; exit 3'
    as_site_job 13 records/ann SLURM_CPUS_ON_NODE=48 perl -e 'until ((times)[0] >= 0.6) { 1 for 1 .. 5e5 }'
    report --by job
    # shellcheck disable=SC2016 # jq's variables
    holds '(.jobs | length) == 3, .hosts[0].jobs == 3, .findings == [],
        all(.jobs[]; .batch_job and .user == $user and (.command | test("^perl")) and now - .start_unix_s < 600),
        (.jobs[] | select(.job == "11") | .exit_status == 0 and .cpu_s > 0.25 and .allowed_cpus == 1 and
            .ghz > 0.2 and .mpi_share == null and (.verdicts | index("few-cpus") == null)),
        (.jobs[] | select(.job == "12") | .exit_status == 3 and .max_rss_bytes > 5e7),
        (.jobs[0] | .job == "13" and .allowed_cpus == 48 and (.verdicts | index("few-cpus")))' \
        --arg user "$(id -un)"

    ends_with 0 "$TACHO" report --by job records
    says out "3 jobs on 1 host, worst first"
    says out "tacho report --run 13 records/ann/tacho-13"
    report --run 11
    holds '(.processes | length) == 2, all(.processes[]; .job == "11")'
}

# bats test_tags=slow,alone
@test "jobs that share a program's symbols keep their own verdicts" {
    need_two_cpus
    fixture uneven_team -fopenmp
    as_site_job 1 records TACHO_INTERVAL=2 ./uneven_team 0 0.4 0.4
    as_site_job 2 records TACHO_INTERVAL=2 ./uneven_team 0 0.15 0.75
    report --by job
    holds '[.jobs[] | select(.verdicts | index("imbalance")) | .job] == ["2"],
        (.jobs[] | select(.job == "2") | message("imbalance") | test("region of sweep"))'
}

@test "Flux jobs and runs outside a job have rows, also in one directory" {
    local id
    for id in ƒ2Ab ƒ2Ac; do
        FLUX_ENCLOSING_ID=ƒ9Tq FLUX_JOB_ID=$id FLUX_TASK_RANK=0 "$TACHO" run -q -o records -- true
    done
    FLUX_JOB_ID=ƒ5Zz FLUX_TASK_RANK=0 "$TACHO" run -q -o records -- true
    "$TACHO" run -q -o records -- true
    run -1 "$TACHO" run -q -o records -- sh -c 'exec false'
    report --by job
    holds 'all(.jobs[]; .not_measured.verdicts | test("too short")),
        ([.jobs[] | select(.batch_job) | [.job, .ranks]] | sort) == [["f5Zz", 1], ["f9Tq", 2]],
        [.jobs[] | select(.batch_job | not).exit_status] == [1, 0]'
}

@test "old records give the figures and verdicts of their own reports, and say what they lack" {
    local directory
    cp -r "$TESTS/recordings" records
    rm -r records/causes
    report --by job
    # shellcheck disable=SC2016 # jq's variables
    holds 'all(.jobs[] | to_entries[] as $figure | select($figure.value == null and ($figure.key |
            IN("user", "exit_status", "allowed_cpus", "max_rss_bytes", "ghz", "gflops", "share_of_peak"))) |
            .not_measured[$figure.key]; . != null),
        (.jobs[] | select(.directory == "records/regions") | .user == null and .exit_status == null and
            (.not_measured.user | test("older tacho")))'
    for directory in records/*; do
        "$TACHO" report --format json "$directory" >own.json
        # shellcheck disable=SC2016 # jq's variables
        holds '[.jobs[] | select(.directory == $directory)] as [$job] | $own[0] as $own |
            $job.ghz == $own.total.ghz and [$job.mflops] == [$own.total.mflops] and
            ($job.verdicts | sort) == ([$own.findings[] | select(.level == "verdict").code] | unique) and
            (($job.share_of_peak // 0) - ($own.efficiency.share_of_peak // 0) | fabs) < 0.02' \
            --arg directory "$directory" --slurpfile own own.json
    done
}

@test "CSV has the rows of JSON, whatever the commands hold" {
    need python3
    "$TACHO" run -q -o records -- true $'a,"b"\n\xff'
    cp -r "$TESTS/recordings" records/old
    report --by job
    "$TACHO" report --by job --format csv records >report.csv
    python3 - <<'END'
import csv, json
rows = list(csv.DictReader(open("report.csv", encoding="utf-8")))
jobs = json.load(open("report.json", encoding="utf-8"))["jobs"]
assert len(rows) == len(jobs) > 1
for row, job in zip(rows, jobs):
    assert row["verdicts"].split() == job["verdicts"]
    for key in row.keys() - {"scope", "verdicts", "not_measured"}:
        if isinstance(job[key], (int, float)):
            assert abs(float(row[key]) - job[key]) < 1e-4, key
        else:
            assert row[key] == (job[key] or ""), key
END
}

@test "a path that cannot be read fails the review, but does not hide the other jobs" {
    ends_with 1 "$TACHO" report --by job gone "$TESTS/recordings/regions"
    says err "cannot read gone"
    says out "1 job on 1 host"
    mkdir records
    touch records/empty.tacho
    ends_with 1 "$TACHO" report --format prometheus records
    says err "records/empty.tacho is left out"
    [ ! -s out ]
}

@test "options for one job's report are refused" {
    ends_with 2 "$TACHO" report --by job --from 1 .
    says err "not for --by job"
    ends_with 2 "$TACHO" report --by job --format html .
    says err "table, json, csv and prometheus"
    ends_with 2 "$TACHO" report --by rank --format prometheus .
    ends_with 2 "$TACHO" report --by jobs .
    says err "did you mean 'job'"
}

# bats test_tags=slow,alone
@test "a check's gauges agree with its exit status" {
    run "$TACHO" check --format prometheus
    ((status < 2))
    grep -qx "tacho_check_healthy{host=\".*\"} $((!status))" <<<"$output"
    grep -qx "tacho_check_cpus{host=\"$(uname -n)\"} $(nproc)" <<<"$output"
    grep -qE '^tacho_check_clock_hertz\{.*stage="together",kernel="scalar",source=.*\} [0-9]{9,10}$' <<<"$output"
    [ -z "$(grep -v '^#' <<<"$output" | sed 's/ [^ ]*$//' | sort | uniq -d)" ]
}
