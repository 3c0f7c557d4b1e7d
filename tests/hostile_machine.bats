#!/usr/bin/env bats
# A machine that is short of something never harms the job: tacho measures what it can, and names
# the cause once.
# shellcheck disable=SC2016 # other programs expand what is in single quotes

load common

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    fixture team
    fixture without_perf
    export PATH=$PWD:$PATH
}

setup() {
    ulimit -c 0
    cd "$BATS_TEST_TMPDIR" || return
    export TMPDIR=$PWD/tmp
    mkdir tmp
}

# team_ran THREADS: each printed its line to ./out.
team_ran() {
    jq -es --argjson threads "$1" 'length == $threads' out
}

# named_once TEXT: in ./err.
named_once() {
    says err "$1"
    [[ $(tr -s ' \n' ' ' <err | grep -oF -- "$1" | wc -l) == 1 ]] || ! cat err
}

# limited ULIMIT_OPTIONS COMMAND...: its output goes through pipes, which no limit touches.
limited() {
    set -o pipefail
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

need_root() {
    ((EUID == 0)) || skip "needs root, to make another user's files"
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

@test "a small ulimit -f: totals go on" {
    limited "-f 6" "$TACHO" run -i 1 -o records -- team 1 0.6
    team_ran 2
    named_once "ulimit -f"
    report
    holds 'threads | length == 2, all(.cpu_s | near(0.6; 0.05))'
}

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

@test "perf_event_paranoid 3 is named, with the remedy" {
    echo 3 >three
    with_mounts 'mount --bind three /proc/sys/kernel/perf_event_paranoid
        without_perf "$TACHO" run -o records -- team 1 0.1'
    team_ran 2
    named_once "perf_event_paranoid is 3"
    says err "sysctl kernel.perf_event_paranoid=2"
}

@test "a CPU that libpfm does not know" {
    [[ $HOSTTYPE == x86_64 ]] || skip "simpmu needs x86-64"
    ends_with 0 "$SIMPMU" -- env -u LIBPFM_FORCE_PMU \
        LIBPFM_DISABLED_PMUS=amd64,ix86arch,snb,ivb,hsw,bdw,skl,skx,clx,icl,icx,spr,emr,gnr,adl \
        "$TACHO" run -o records -- sh -c 'team 1 0.1; team 0 0.1'
    team_ran 3
    report
    holds '.total.ghz > 0.2, .total.flops == null, found("no-flops")'
    holds '.total.ghz_source != "probe" or (message("no-papi") | contains("libpfm does not know this CPU"))'
}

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

@test "a static target gets a message before it starts, and runs" {
    fixture team -static
    "$TACHO" run -o records -- ./team 0 0 >both 2>&1
    [[ $(head -n 1 both) == *"statically linked"* && $(wc -l <both) == 2 && ! -e records ]]
    printf '#!%s\n' "$PWD/team" >script
    chmod +x script
    mkdir records
    ends_with 2 "$TACHO" run -o records -- ./script
    named_once "statically linked"
    [[ -d records ]]
}

@test "a setuid target gets a message, and runs" {
    local target=/usr/bin/mount
    if ((EUID == 0)); then
        target=./setuid
        install -o 65534 -m 4755 /usr/bin/uname "$target"
    fi
    [[ -u $target && $(findmnt -no OPTIONS -T "$target") != *nosuid* ]] || skip "no setuid program"
    ends_with 0 "$TACHO" run -o records -- "$target" --version
    diff out <("$target" --version)
    named_once "it is setuid"
    [[ $(wc -l <err) == 1 ]]
}

@test "a 32-bit target gets a message, and runs" {
    fixture exit_32_bit -m32 -nostdlib -static || skip "cannot build for 32-bit x86"
    local bare=0
    ./exit_32_bit || bare=$?
    run --separate-stderr "$TACHO" run -o records -- ./exit_32_bit
    # shellcheck disable=SC2154 # run sets stderr
    [[ $stderr == *"it is a 32-bit program"* ]]
    ((bare != 7 || status == 7))
}

@test "records are private whatever the umask, unless --mode says otherwise" {
    umask 0
    profile -- team 0 0
    [[ $(stat -c %a records records/* | xargs) == "700 600" ]]
    umask 077
    profile --mode 640 -- team 0 0
    [[ $(stat -c %a records records/* | xargs) == "750 640" ]]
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
    need_root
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

@test "earlier records are neither overwritten nor silently mixed in" {
    profile -- team 0 0.05 earlier
    cksum records/* >before
    ends_with 0 "$TACHO" run -o records -- team 0 0.05 later
    says err later
    run ! grep earlier err
    cut -d' ' -f3 before | xargs cksum | diff before -
    report
    holds '(.processes | length == 2), found("mixed-runs")'
    report --run "$(jq -r '.processes[0].run' report.json)"
    holds '[threads[].name] == ["earlier"], (found("mixed-runs") | not)'
}

@test "two runs in one batch job are kept apart too" {
    export SLURM_JOB_ID=77 SLURM_STEP_ID=0
    "$TACHO" run -q -- team 0 0.05 earlier
    ends_with 0 "$TACHO" run -- team 0 0.05 later
    says err later
    run ! grep earlier err
}

@test "truncated, corrupt, foreign, newer and empty files are named, and the rest is reported" {
    profile -- team 1 0.1
    local good name
    good=$(echo records/*)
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
