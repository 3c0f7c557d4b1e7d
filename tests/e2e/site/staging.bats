#!/usr/bin/env bats
# Records that are kept on the node until their process ends, and tacho-collect.
# shellcheck disable=SC2016 # Perl has its own $names

load ../../lib/common

COLLECT=$TOP/scripts/batch/tacho-collect

staged() {
    find scratch -type f -name '*.tacho' | wc -l
}

# killed_run OUTPUT
killed_run() {
    run -137 env TACHO_SCRATCH="$PWD/scratch" "$TACHO" run -q -o "$1" -- perl -e "$BUSY_PERL kill 9, \$\$"
}

@test "a staged record is on the node while it is written, and delivered at exit" {
    TACHO_SCRATCH=$PWD/scratch profile --mode 640 -- find records scratch -name '*.tacho'
    [[ $(<out) == "scratch/tacho-$EUID$(pwd -P)/records/"*.tacho ]]
    [ "$(staged)" -eq 0 ]
    [ "$(stat -c %a records/*.tacho)" = 640 ]
    holds '(.processes | length) == 1, .processes[0].complete, (found("damaged-record") | not)'
}

@test "forked and replaced processes are delivered too" {
    TACHO_SCRATCH=$PWD/scratch profile -- sh -c '(:); exec uname'
    [ "$(staged)" -eq 0 ]
    holds '(.processes | length) == 3, .processes[].complete'
}

# bats test_tags=slow
@test "recording goes on in a staged record after an exec has failed" {
    TACHO_SCRATCH=$PWD/scratch profile -i 1 -- perl -e 'exec "./missing"; until ((times)[0] >= 0.8) { 1 for 1 .. 5e5 }'
    holds '.processes[0] | .complete, .cpu_s > 0.7'
    holds 'found("limit-reached") | not'
}

# bats test_tags=slow
@test "a staged record outlives a failed exec or sandbox, and a kill after it" {
    local failure
    fixture failed_ending
    for failure in exec probe filter; do
        rm -rf records
        run -137 env TACHO_SCRATCH="$PWD/scratch" "$TACHO" run -q -o records -- ./failed_ending "$failure"
        [ -z "$(ls records)" ]
        [ "$(staged)" -eq 1 ]
        "$COLLECT" scratch
        report
        holds '(.processes | length) == 1, found("incomplete"), (found("limit-reached") | not),
            (threads | length) == 1001, .total.cpu_s > 0.19'
    done
}

@test "an exec that succeeds after others have failed leaves one record of each image" {
    TACHO_SCRATCH=$PWD/scratch profile -- perl -e 'exec "./missing" for 1 .. 3; exec "true"'
    [ "$(staged)" -eq 0 ]
    holds '(.processes | length) == 2, .processes[].complete'
    TACHO_SCRATCH=$PWD/scratch profile -- perl -e 'exec "./missing"; %ENV = (); exec "/bin/true"'
    [ "$(staged)" -eq 0 ]
    holds '(.processes | length) == 1, .processes[].complete'
}

# mapped_in TYPE PATTERN [VARIABLE=VALUE...]: prints the directory of a running process's record, if
# the paths that match the pattern are on that type of file system. Leaves ./err and ./records.
mapped_in() {
    [[ -e remote.so ]] || cc -shared -fPIC -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -o remote.so \
        "$PROGRAMS/mocks/remote_statfs.c"
    mkdir -p local
    rm -rf records
    env TMPDIR="$PWD/local" REMOTE_TYPE="$1" REMOTE_PATHS="$2" LD_PRELOAD="$PWD/remote.so" "${@:3}" \
        "$TACHO" run -q -o records -- sed -n '/\.tacho$/ { s|[^/]*\(.*\)/.*|\1|p; q }' /proc/self/maps 2>err
}

@test "staging is automatic unless the file system is known to be safe to map" {
    local -A unsafe=([nfs]=0x6969 [lustre]=0x0bd00bd0 [weka]=0x18031977 [fuse_and_virtiofs]=0x65735546
        [9p]=0x01021997 [btrfs]=0x9123683e [zfs]=0x2fc12fc1 [unheard_of]=0x12345678 [statfs_fails]='')
    local -A in_place=([ext4]=0xef53 [xfs]=0x58465342 [tmpfs]=0x01021994 [ramfs]=0x858458f6
        [overlay]=0x794c7630)
    local type
    cd -P .
    for type in "${unsafe[@]}"; do
        [ "$(mapped_in "$type" '*/records')" = "$PWD/local/tacho-$EUID$PWD/records" ]
        report
        holds '.processes[0].complete'
    done
    for type in "${in_place[@]}"; do
        [ "$(mapped_in "$type" '*/records')" = "$PWD/records" ]
    done
    [ "$(mapped_in 0x6969 '*/records' TACHO_SCRATCH=off)" = "$PWD/records" ]
}

@test "a temporary directory that is not local, or cannot be used, is passed over" {
    local place
    cd -P .
    touch file
    [ "$(mapped_in 0x18031977 '*/@(records|local)')" = "/tmp/tacho-$EUID$PWD/records" ]
    [ "$(mapped_in 0x18031977 '*/records' TMPDIR="$PWD/file")" = "/tmp/tacho-$EUID$PWD/records" ]
    [ "$(mapped_in 0x18031977 '*/@(records|local|tmp)')" = "/dev/shm/tacho-$EUID$PWD/records" ]
    for place in /tmp /dev/shm; do
        (cd "$place/tacho-$EUID" && rmdir -p --ignore-fail-on-non-empty "${OLDPWD#/}/records")
    done
    [ ! -s err ]
    [ "$(mapped_in 0x18031977 '*')" = "$PWD/records" ]
    says err "cannot use node-local storage"
}

@test "a record that the library turns away to a temporary directory is staged too" {
    mkdir records
    TMPDIR=$PWD/records TACHO_SCRATCH=$PWD/scratch TACHO_OUTPUT=/dev/null/none LD_PRELOAD=$LIBTACHO \
        find records scratch -name '*.tacho' >out
    [[ $(<out) == scratch/* ]]
    report
    holds '.processes[0].complete'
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

# bats test_tags=slow
@test "tacho run reports on a killed command from its staged record" {
    run -137 env TACHO_SCRATCH="$PWD/scratch" "$TACHO" run -o records -- perl -e "$BUSY_PERL kill 9, \$\$"
    [[ $output == *GHz*incomplete* ]]
}

# bats test_tags=slow
@test "tacho-collect delivers what killed processes left, each to its own directory" {
    killed_run records
    killed_run 'other [place]'
    [ -z "$(ls records)" ]
    run -0 "$COLLECT" scratch
    [ "${#lines[@]}" -eq 2 ]
    [ "$(staged)" -eq 0 ]
    "$TACHO" report 'other [place]'
    [ "$(stat -c %a records/* | uniq)" = 600 ]
    [ "$(du -k records | cut -f1)" -lt 1000 ]
    report
    holds '(.processes | length) == 1, found("incomplete"),
        (.processes[0] | (.complete | not), .cpu_s > 0.1, .ghz > 0.2)'
}

@test "tacho-collect leaves a running process's record alone" {
    TACHO_SCRATCH=$PWD/scratch profile -- "$COLLECT" scratch
    [ ! -s out ]
    holds '.processes[].complete'
}

# bats test_tags=slow
@test "tacho-collect keeps a record that it cannot deliver, and -o takes it elsewhere" {
    killed_run gone
    rmdir gone
    run -1 "$COLLECT" scratch
    [[ $output == *"stays where it is"* ]]
    "$COLLECT" -o records scratch
    report
    holds '.total.cpu_s > 0.1'
}

@test "tacho-collect refuses wrong usage" {
    run -2 "$COLLECT" --frobnicate
    run -2 "$COLLECT" -o
    run -2 "$COLLECT" missing
}
