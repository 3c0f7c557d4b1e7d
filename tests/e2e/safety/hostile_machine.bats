#!/usr/bin/env bats
# A machine that is short of something never harms the job: tacho measures what it can, and names
# the cause once.
# shellcheck disable=SC2016 # other programs expand what is in single quotes

load ../../lib/common

setup_file() {
    fixtures_on_path team without_perf
}

setup() {
    ulimit -c 0
    cd "$BATS_TEST_TMPDIR" || return
    export TMPDIR=$PWD/tmp
    mkdir tmp
}

# team_ran THREADS: each printed its line to ./out.
team_ran() {
    json=out holds "length == $1" --slurp
}

# limited ULIMIT_OPTIONS COMMAND...: its output goes through pipes, which no limit touches.
limited() {
    { bash -c "ulimit $1"' && exec "$@"' bash "${@:2}" | cat >out; } 2>&1 | cat >err || ! cat err
}

# with_mounts SCRIPT: runs it as the root of a mount namespace of its own.
with_mounts() {
    unshare -rm mount -t tmpfs tmpfs tmp || skip "cannot mount in a private namespace"
    ends_with 0 unshare -rm bash -ec "$1"
}

# on_small_disk SIZE SCRIPT: ./disk is that small while the script runs.
on_small_disk() {
    mkdir disk
    with_mounts "mount -t tmpfs -o size=$1 tmpfs disk; $2"
}

@test "a disk that is full at the start: records go elsewhere" {
    on_small_disk 64k 'cat /dev/zero >disk/filler 2>/dev/null || :
        "$TACHO" run -o disk/records -- sh -c "team 1 0.05; team 0 0.05"'
    team_ran 3
    named_once "No space left on device"
    mv tmp records
    report
    holds '.total.cpu_s > 0.14'
}

@test "a full disk and nowhere else to go, with LD_PRELOAD alone" {
    on_small_disk 64k 'cat /dev/zero >disk/filler 2>/dev/null || :
        TMPDIR=$PWD/disk TACHO_OUTPUT=disk/records LD_PRELOAD=$LIBTACHO sh -c "team 1 0.05; team 0 0.05"'
    team_ran 3
    named_once "No space left on device"
}

# bats test_tags=slow
@test "a disk that fills during the run: totals go on" {
    on_small_disk 8k '"$TACHO" run -i 1 -o disk/records -- team 1 0.8; cp -r disk/records .'
    team_ran 2
    named_once "The disk filled up"
    report
    holds 'threads | length == 2, all(.cpu_s | near(0.8; 0.05))'
}

@test "a read-only directory" {
    on_small_disk 64k,ro '"$TACHO" run -o disk -- team 0 0.05; cd disk; "$TACHO" run -- team 0 0.05 2>../second'
    team_ran 2
    named_once "Read-only file system"
    says second "they go to $TMPDIR/tacho-"
}

@test "a directory without write permission" {
    ((EUID != 0)) || skip "root may write anywhere"
    mkdir -m 555 locked
    ends_with 0 "$TACHO" run -o locked -- team 0 0.05
    named_once "Permission denied"
    says err THREAD
}

@test "an output path that is a file is left alone" {
    echo precious >file
    ends_with 0 "$TACHO" run -o file -- team 0 0.05
    named_once "Not a directory"
    [[ $(<file) == precious ]]
}

@test "a directory that vanishes during the run" {
    ends_with 5 "$TACHO" run -o records -- bash -c 'rm -r records; team 1 0.05; exit 5'
    team_ran 2
    named_once "records are missing"
    says err THREAD
    ends_with 0 "$TACHO" run -o records -- rm -r records
    named_once "records are missing"
}

@test "a current directory that has vanished" {
    mkdir gone
    ends_with 0 bash -c 'cd gone; rmdir ../gone; exec "$TACHO" run -- team 0 0.05'
    team_ran 1
    named_once "they go to"
}

@test "ulimit -f 0" {
    limited "-f 0" "$TACHO" run -o records -- sh -c 'team 1 0.05; team 0 0'
    team_ran 3
    named_once "ulimit -f"
    limited "-f 0" env LD_PRELOAD="$LIBTACHO" sh -c 'team 1 0.05; team 0 0'
    team_ran 3
    named_once "File too large"
}

@test "ulimit -f 0 with stderr on a file: the warning does not kill the job" {
    bash -c 'ulimit -f 0; exec "$TACHO" run -o records -- true' 2>err
    bash -c 'ulimit -f 0; LD_PRELOAD=$LIBTACHO exec env true' 2>err
}

# bats test_tags=slow
@test "a small ulimit -f: totals go on" {
    limited "-f 6" "$TACHO" run -i 1 -o records -- team 1 0.6
    team_ran 2
    named_once "ulimit -f"
    report
    holds 'threads | length == 2, all(.cpu_s | near(0.6; 0.05))'
}

# bats test_tags=slow
@test "ulimit -n: threads without counters are still measured" {
    need_papi
    limited "-n 24" "$TACHO" run -o records -e perf::TASK-CLOCK -- team 31 0.025
    team_ran 32
    named_once "ulimit -n"
    report
    holds 'threads | length == 32, all(.cpu_s > 0.02)'
}

@test "ulimit -n with a single descriptor to spare" {
    limited "-n 4" "$TACHO" run -o records -- team 1 0.05 3>&-
    team_ran 2
}

@test "PAPI with too few descriptors to start" {
    need_papi
    limited "-n 4" "$TACHO" run -q -o records -e perf::TASK-CLOCK -- team 1 0.05 3>&-
    team_ran 2
    [ ! -s err ]
    report
    holds 'message("no-papi") | contains("ulimit -n")'
    limited "-n 4" "$TACHO" run -q -o more -e perf::TASK-CLOCK -- cat report.json 3>&-
}

@test "PAPI and libpfm write nothing to the program's output" {
    need_papi
    export PAPI_VERBOSE=1 LIBPFM_VERBOSE=1 PAPI_USER_EVENTS_FILE=missing
    export TACHO_OUTPUT=records TACHO_EVENTS=perf::TASK-CLOCK
    ends_with 0 env LD_PRELOAD="$LIBTACHO" team 1 0.05
    [ ! -s err ]
    ends_with 0 env LD_PRELOAD="$LIBTACHO" LIBPFM_DEBUG_STDOUT=1 team 1 0.05
    team_ran 2
}

@test "ulimit -d: PAPI runs out of memory at its start, or in a later thread" {
    local kilobytes
    need_papi
    for kilobytes in $(seq 2000 250 5000); do
        rm -rf records
        limited "-d $kilobytes" env LD_PRELOAD="$LIBTACHO" TACHO_OUTPUT=records \
            TACHO_EVENTS=perf::TASK-CLOCK true
        [ ! -s err ]
    done
    fixture memory_used_up
    profile -e perf::TASK-CLOCK -- ./memory_used_up
    holds 'message("event-missing") | contains("ran out of memory")'
}

# bats test_tags=slow
@test "valgrind's memcheck finds no fault in us, and the record grows under it" {
    need valgrind
    [[ $HOSTTYPE == x86_64 ]] || skip "only on x86-64 is a program profiled under Valgrind"
    # Memcheck marks every byte of each new thread's stack, which takes a minute at the usual size.
    ulimit -s 512
    profile -i 0 -e perf::TASK-CLOCK -- valgrind -q --error-exitcode=9 "$BUILD/tests/hosts/many_short_threads"
    holds '(threads | length > 500), (found("limit-reached") | not)'
}

# bats test_tags=slow
@test "no samples are taken under Valgrind, so memcheck is silent on threads" {
    need valgrind
    ends_with 0 "$TACHO" run -q -o records -- valgrind -q --error-exitcode=9 team 3 0.3
    team_ran 4
    [ ! -s err ]
    [[ $HOSTTYPE == x86_64 ]] || return 0
    report
    holds '(threads | map(select(.cpu_s > 0.25)) | length >= 4 and all(.samples == 0))'
    holds 'message("no-samples") | contains("Valgrind"), (contains("--interval") | not)'
    profile -i 1 -s run_team -- valgrind -q --error-exitcode=9 team 3 0.1
    holds 'region("run_team").calls == 1'
}

@test "a small process costs little address space, PAPI included" {
    local size=(awk '/^VmSize/ { print $2 }' /proc/self/status)
    profile --flops off -e perf::TASK-CLOCK -- "${size[@]}"
    (($(<out) - $("${size[@]}") < 12000))
}

# bats test_tags=slow
@test "ulimit -v" {
    local kilobytes
    for kilobytes in 12000 20000 24000 60000 200000; do
        rm -rf records
        limited "-v $kilobytes" "$TACHO" run -o records -s run_team -e perf::TASK-CLOCK -- team 3 0.05
        team_ran 4
        report
        holds 'threads | length == 4, all(.cpu_s > 0.04)'
    done
}

# bats test_tags=slow
@test "past the limit of live threads the job goes on, and the limit is stated" {
    team 8300 0 >out || skip "this machine allows too few threads"
    profile -- team 8300 0
    team_ran 8301
    holds '(threads | length >= 8192), (message("limit-reached") | contains("8192"))'
}

@test "perf_event_open is refused" {
    ends_with 0 without_perf "$TACHO" run -o records -- sh -c 'team 1 0.1; team 0 0.1'
    team_ran 3
    named_once no-pmu:
    report
    holds '.total | .ghz_source == "probe", .ghz > 0.2'
    holds 'message("no-pmu") | test("perf_event_paranoid|forbidden")'
    ends_with 0 without_perf "$TACHO" run -o more -e perf::TASK-CLOCK -- team 0 0.1
    team_ran 1
}

@test "with no PMU and no PAPI, the report says that --events counted nothing" {
    TACHO_PAPI_LIBRARY=$PWD/missing.so ends_with 0 without_perf "$TACHO" run -o records \
        -e perf::TASK-CLOCK -- team 0 0.1
    says err "no-papi: The counts for --events are n/a: PAPI cannot be used"
    named_once "IPC and unhalted"
}

@test "perf_event_paranoid 3 is named, with the remedy" {
    echo 3 >three
    with_mounts 'mount --bind three /proc/sys/kernel/perf_event_paranoid
        without_perf "$TACHO" run -o records -- team 1 0.1'
    team_ran 2
    named_once "perf_event_paranoid is 3"
    says err "sysctl kernel.perf_event_paranoid=2"
}

@test "a CPU that libpfm does not know" {
    need_simpmu
    ends_with 0 "$SIMPMU" -- env -u LIBPFM_FORCE_PMU \
        LIBPFM_DISABLED_PMUS=amd64,ix86arch,snb,ivb,hsw,bdw,skl,skx,clx,icl,icx,spr,emr,gnr,adl \
        "$TACHO" run -o records -- sh -c 'team 1 0.1; team 0 0.1'
    team_ran 3
    report
    holds '.total.ghz > 0.2, .total.flops == null, found("no-flops")'
    holds '.total.ghz_source != "probe" or (message("no-papi") | contains("libpfm does not know this CPU"))'
}

# bats test_tags=slow
@test "a missing or wrong libpapi" {
    local library
    for library in "$PWD/missing.so" libm.so.6; do
        rm -rf records
        TACHO_PAPI_LIBRARY=$library ends_with 0 "$TACHO" run -o records -e perf::TASK-CLOCK -- \
            sh -c 'team 1 0.1; team 0 0.1'
        team_ran 3
        named_once "PAPI cannot be used"
        report
        holds '.total | .ghz_source == "probe", .ghz > 0.2'
        TACHO_PAPI_LIBRARY=$library ends_with 1 "$TACHO" events
        says err TACHO_PAPI_LIBRARY
    done
}

# bats test_tags=slow
@test "a kernel that could interrupt a sleep is sampled by user time, and its code is still counted" {
    fixture in_turn -O3
    TACHO_DEBUG=1 setarch --uname-2.6 "$TACHO" run -q --flops code -o records -- ./in_turn 2000 0 fork 2>err
    says err "samples follow user time"
    report
    holds '.processes[0] | .samples > 10, (.flops | near(2001 * 2048000; 0.2))'
    holds '.processes[1].flops == 2001 * 2048000'
}

# with_nohz_full CORES COMMAND: runs it where sysfs lists those cores, and reports on ./records.
with_nohz_full() {
    rm -rf records
    with_mounts "mount -t tmpfs tmpfs /sys/devices/system/cpu
        echo '$1' >/sys/devices/system/cpu/nohz_full; $2"
    report
}

# bats test_tags=slow
@test "an old kernel with nohz_full cores is sampled only if the user gives an interval" {
    local run='"$TACHO" run -q -o records' old='setarch --uname-2.6'
    with_nohz_full 1-3 "$old $run -- team 1 0.1"
    holds '.total.samples == 0, .total.cpu_s > 0.19'
    holds 'message("no-samples") | contains("nohz_full"), (contains("--interval 0") | not)'
    with_nohz_full 1-3 "$old $run -i 4 -- team 1 0.1"
    holds '.total.samples > 10, (found("no-samples") | not)'
    with_nohz_full '          (null)' "$old $run -- team 1 0.1"
    holds '.total.samples > 4'
    (($(uname -r | cut -d . -f 1) >= 6)) || return 0
    with_nohz_full 1-3 "$run -- team 1 0.1"
    holds '.total.samples > 4'
}
