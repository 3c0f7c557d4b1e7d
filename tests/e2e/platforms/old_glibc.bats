#!/usr/bin/env bats
# The library that was built here, in programs on Red Hat's builds of older versions of glibc.
# This is a sample: old-glibc/run checks every host in every mode.
# shellcheck disable=SC2016 # another shell expands what is in single quotes

load ../../lib/common
load ../../old-glibc/hosts

# The hosts that depend most on the version of glibc.
SAMPLE='^(closefrom_all|exception_from_signal|exec_at|fork_from_threads|looks_for_newer'
SAMPLE+='|plugin_|setuid_with_threads|weak_pthread_create)'

need_old_glibc() {
    [[ $HOSTTYPE == x86_64 ]] || skip "the older C libraries are for x86-64"
    command -v micromamba >/dev/null || ! echo "micromamba is missing; see docs/developing.md" >&2
}

# old_fixture VERSION NAME [CC_ARGUMENT...]: as fixture, but it links only what it is told to.
old_fixture() {
    compile_for "$1" "$PROGRAMS"/*/"$2.c" -o "$2" "${@:3}"
}

# check_sample VERSION MODE...
check_sample() {
    local version=$1 sources mode
    shift
    need_old_glibc
    mapfile -t sources < <(old_host_sources "$version" "$SAMPLE")
    build_old_hosts "$version" "$PWD/hosts" "${sources[@]}"
    for mode; do
        check_old_hosts "$version" "$PWD/hosts" "$mode" "${sources[@]}"
    done
}

# follows_libraries VERSION: reloader does not link libpthread, so tacho has to load that.
follows_libraries() {
    need_old_glibc
    old_fixture "$1" reloader -ldl
    old_fixture "$1" look_alike -shared -fPIC -o add.so
    # This one's ELF header does not lie at its bias.
    old_fixture "$1" look_alike -shared -fPIC -DOPERATOR=- -Wl,-Ttext-segment=0x10000000 -o subtract.so
    profile -s 'appl?' --flops code -- ./reloader ./add.so ./subtract.so ./add.so
    [[ $(xargs <out) == "50000001 -50000001 50000001" ]]
    holds 'region("apply").calls == 6, (.total.flops | . > 1.1e8 and . <= 150000003),
        (.functions[0] | .name == "apply" and .module == "add.so")'
}

@test "the library needs nothing that the C library of glibc 2.17 lacks" {
    need readelf
    readelf --version-info "$LIBTACHO" | grep -oP 'Name: \KGLIBC_\S+(?= +Flags)' | sort -Vu >versions
    cat versions
    [[ $(sort -V versions - <<<GLIBC_2.17 | tail -n 1) == GLIBC_2.17 ]]
    grep -q . versions
    readelf --dynamic "$LIBTACHO" | grep -oP 'Shared library: \[\K[^]]+' >libraries
    grep -qx libc.so.6 libraries
    omits libraries -vE '^(libc\.so|ld-linux)'
}

@test "the library exports only the C library's names, each timed one at a version that it has there" {
    nm -D --defined-only "$LIBTACHO" | awk '$2 != "A" { print $3 }' | sort >exports
    nm -D --defined-only "$(cc -print-file-name=libc.so.6)" |
        awk '{ sub(/@@/, "@", $3); print $3; sub(/@.*/, "", $3); print $3 }' | sort -u >offered
    grep -q '^read@GLIBC' exports
    comm -23 exports offered | diff - <(printf '%s\n' __asan_default_options __gmon_start__)
}

# bats test_tags=slow
@test "a program in a container with only glibc 2.17 runs unchanged" {
    need_old_glibc
    need busybox unshare
    old_fixture 2.17 library -shared -fPIC -o liblinked.so
    old_fixture 2.17 library -shared -fPIC -DENTRY=plugin_step -o plugin.so
    old_fixture 2.17 callers -L. -llinked -ldl -Wl,-rpath,"$PWD",--dynamic-linker=/lib64/ld-linux-x86-64.so.2
    cp "$LIBTACHO" .
    "$TESTS/old-glibc/with" 2.17 run sh -ec './callers >bare
        LD_PRELOAD=$PWD/libtacho.so TACHO_OUTPUT=records ./callers >out 2>err'
    cmp bare out
    [[ -s bare && ! -s err ]]
    report
    holds '.total.samples > 0'
}

# bats test_tags=slow
@test "hosts are unchanged on glibc 2.28" {
    need_papi
    check_sample 2.28 code papi
}

# bats test_tags=slow
@test "hosts are unchanged on glibc 2.34" {
    check_sample 2.34 code
}

# librt stands in for a PAPI that links libpthread, which conda-forge's does not.
# bats test_tags=slow
@test "a tool that brings a second libpthread leaves the program its threads on glibc 2.28" {
    local sources source
    need_old_glibc
    mapfile -t sources < <(old_host_sources 2.28 '^(plugin_thread_variable|setuid_with_threads)$')
    ((${#sources[@]} == 2))
    build_old_hosts 2.28 "$PWD" "${sources[@]}"
    for source in "${sources[@]}"; do
        timeout -s KILL 30 env LD_PRELOAD="$LIBTACHO" LD_DEBUG=files TACHO_OUTPUT=records \
            TACHO_EVENTS=perf::TASK-CLOCK TACHO_PAPI_LIBRARY=librt.so.1 "./$(basename "$source" .c)" 2>err
        says err "file=librt.so.1 [1]; generating link map"
    done
}

# bats test_tags=slow
@test "libraries that come and go are hooked, counted and named on glibc 2.28" {
    follows_libraries 2.28
}

# bats test_tags=slow
@test "a program that brings glibc 2.28 without libpthread runs unprofiled" {
    need_old_glibc
    mkdir own
    cp "$("$TESTS/old-glibc/with" 2.28 root)"/lib64/{ld-linux-x86-64.so.2,libc.so.6,libdl.so.2,libm.so.6} own
    old_fixture 2.28 reloader -ldl
    old_fixture 2.28 look_alike -shared -fPIC -o add.so
    TACHO_DEBUG=1 LD_PRELOAD=$LIBTACHO own/ld-linux-x86-64.so.2 --inhibit-rpath '' \
        --library-path own ./reloader ./add.so >out 2>err
    [[ $(<out) == 50000001 ]]
    says err "there is no libpthread.so.0 beside the C library"
}

# bats test_tags=slow
@test "an error is put in words on glibc 2.28" {
    need_old_glibc
    old_fixture 2.28 reloader -ldl
    touch file
    TMPDIR=$PWD TACHO_OUTPUT=file LD_PRELOAD=$LIBTACHO ./reloader 2>err
    says err "Not a directory"
}

@test "a preload after ours is found through the older kind of hash table" {
    fixture team
    fixture other_preload -shared -fPIC -Wl,--hash-style=sysv -o other.so
    LD_PRELOAD=$LIBTACHO:$PWD/other.so TACHO_OUTPUT=records ./team 2 0 >out
    says out "the other preload saw 2 threads"
}

@test "closefrom spares the counters on a kernel without close_range" {
    need_papi
    fixture without_perf -DREFUSED_CALL=436 -DREFUSAL=ENOSYS -o old_kernel
    ./old_kernel "$TACHO" run -o records -e perf::TASK-CLOCK -- "$BUILD/tests/hosts/closefrom_all" >out
    report
    holds 'threads[] | .events["perf::TASK-CLOCK"] > 0.8e9 * .cpu_s'
}
