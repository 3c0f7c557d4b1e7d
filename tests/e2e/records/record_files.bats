#!/usr/bin/env bats
# Record files among others: permissions, links, earlier runs and damage.
# shellcheck disable=SC2016 # $names in single quotes are jq's

load ../../lib/common

setup_file() {
    fixtures_on_path team spoiled_record
    export TMPDIR=$BATS_FILE_TMPDIR # takes the records that are turned away
}

@test "records are private whatever the umask, unless --mode says otherwise" {
    umask 0
    profile -- team 0 0
    [[ $(stat -c %a records records/* | uniq | xargs) == "700 600" ]]
    umask 077
    profile --mode 640 -- team 0 0
    [[ $(stat -c %a records records/* | uniq | xargs) == "750 640" ]]
}

@test "a program outlives the truncation or overwriting of its record, and the report names it" {
    local harm next
    for harm in empty shorten overwrite; do
        for next in exit exec failed_exec fork start_thread end_thread; do
            rm -rf records
            ends_with 0 "$TACHO" run -i 0 -o records -- spoiled_record $harm $next
            says err damaged-record
        done
    done
    TACHO_SCRATCH=$PWD/scratch ends_with 0 "$TACHO" run -q -i 0 -o staged -- spoiled_record empty exit
    rmdir staged
}

@test "samples go on harmlessly after the record is truncated or overwritten" {
    local harm
    for harm in empty shorten overwrite; do
        ends_with 0 "$TACHO" run -q -i 1 -o records -- spoiled_record $harm compute
    done
}

@test "a link planted under a batch job's directory name is not followed" {
    mkdir elsewhere
    ln -s elsewhere tacho-77
    SLURM_JOB_ID=77 ends_with 0 "$TACHO" run -- team 0 0
    named_once "cannot write records"
    SLURM_JOB_ID=77 LD_PRELOAD=$LIBTACHO team 0 0
    rmdir elsewhere
}

@test "another user's link in a shared directory is not followed" {
    ((EUID == 0)) || skip "needs root, to make another user's files"
    mkdir -m 1777 shared
    mkdir elsewhere
    ln -s ../elsewhere shared/link
    chown -h 65534 shared/link
    local output
    for output in shared/link shared/link/ shared/link/. shared/link/below; do
        ends_with 0 "$TACHO" run -o "$output" -- team 0 0
        named_once "cannot write records"
    done
    rmdir elsewhere
}

@test "the user's own link is followed" {
    mkdir records
    ln -s records link
    "$TACHO" run -q -o link -- team 0 0
    report
}

@test "the reader follows no link that it finds, and waits on no pipe" {
    "$TACHO" run -q -o private -- team 2 0
    profile -- team 0 0
    ln -s "$PWD"/private/*.tacho records/link.tacho
    ln -s "$PWD/private" records/directory
    mkfifo records/pipe.tacho
    report
    holds '(threads | length == 1), (message("damaged-record") | test("link.tacho") and test("pipe.tacho"))'
}

@test "a subdirectory that cannot be searched is named" {
    local unprivileged=()
    ((EUID != 0)) || unprivileged=(setpriv --bounding-set '-dac_override,-dac_read_search')
    "${unprivileged[@]}" true || skip "root cannot give up its rights here"
    profile -- team 0 0
    mkdir -m 000 records/closed
    mkdir -m 400 records/listable
    touch records/notes.txt
    "${unprivileged[@]}" "$TACHO" report --format json records >report.json
    rmdir records/closed records/listable
    holds '(threads | length == 1), (message("damaged-record") | (test("notes") | not),
        test("closed is left out: Permission denied"), test("listable is left out: Permission denied"))'
}

@test "earlier records are neither overwritten nor silently mixed in" {
    profile -- team 0 0.05 earlier
    cksum records/*.tacho >before
    ends_with 0 "$TACHO" run -o records -- team 0 0.05 later
    says err later
    omits err earlier
    cut -d' ' -f3 before | xargs cksum | diff before -
    report
    holds '[threads[].name] == ["later"], found("mixed-runs")'
    report --run "$(jq -r '.findings[].message | capture("such as (?<run>.*)[.]$").run' report.json)"
    holds '[threads[].name] == ["earlier"], (found("mixed-runs") | not)'
}

@test "two runs in one batch job are kept apart too" {
    export SLURM_JOB_ID=77 SLURM_STEP_ID=0
    "$TACHO" run -q -- team 0 0.05 earlier
    ends_with 0 "$TACHO" run -- team 0 0.05 later
    says err later
    omits err earlier
}

@test "truncated, corrupt, foreign, newer and empty files are named, and the rest is reported" {
    profile -- team 1 0.1
    local good name
    good=$(echo records/*.tacho)
    head -c 2000 "$good" >records/truncated.tacho
    cp "$good" records/corrupt.tacho
    printf 'garbage!' | dd of=records/corrupt.tacho bs=1 seek=2000 conv=notrunc status=none
    cp "$good" records/newer.tacho
    printf '\177' | dd of=records/newer.tacho bs=1 seek=8 conv=notrunc status=none
    seq 2000 >records/foreign.tacho
    touch records/empty.tacho
    report
    holds 'threads | length == 2'
    for name in truncated corrupt newer foreign empty; do
        holds 'message("damaged-record") | contains($name + ".tacho")' --arg name "$name"
        ends_with 1 "$TACHO" report "records/$name.tacho"
        says err damaged-record
    done
    holds 'message("damaged-record") | contains("a newer tacho wrote it")'
}

# bats test_tags=slow
@test "a large job's report is the same from several reading threads as from one" {
    local format
    need_two_cpus
    mkdir records
    "$BUILD/tests/tools/write-job" records 40 >slow-host
    truncate -s 2000 records/node0007.*
    for format in table json html; do
        "$TACHO" report --format $format records >several
        taskset -c "$(last_cpu)" "$TACHO" report --format $format records | cmp - several
        grep -q 'node0007.* is left out' several
    done
}
