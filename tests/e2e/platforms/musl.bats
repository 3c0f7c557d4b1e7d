#!/usr/bin/env bats
# Programs that are linked dynamically with musl inherit LD_PRELOAD, and must run as they do alone.
# shellcheck disable=SC2016 # another shell expands what is in single quotes

load ../../lib/common
load ../../lib/jobs

# Hosts that build with musl, and between them call most of the functions that the library exports.
SAMPLE=(
    aio_thread altstack_query c11_threads clone_private_memory clone_shared_memory
    close_loop_by_syscall close_range_all closefrom_all daemonise dlopen_libm dup2_all dup3_all
    errno_preserved exec_at exec_chain fork_from_threads fork_without_handlers handlers_by_sigaction
    mq_notify_thread own_malloc own_posix_timers raw_fork seccomp_strict
    setuid_with_threads sigev_thread_timer thread_cancel
)

GREETING='thread, child 5, mapped 1'

setup_file() {
    need musl-gcc
    FIXTURE_CC=musl-gcc fixtures_on_path musl_guest
    LOADER=$(readelf -l "$BATS_FILE_TMPDIR/musl_guest" | grep -oP 'interpreter: \K[^]]+')
    export LOADER
}

# greets LAUNCHER...: the guest must behave as it does alone.
greets() {
    ends_with 3 "$@"
    [[ $(<out) == "$GREETING" && ! -s err ]] || ! cat out err
}

# symbols NM_OPTION FILE: the names of its dynamic symbols, but for weak imports.
symbols() {
    nm -D "$@" | awk '$(NF - 1) != "w" { sub(/@.*/, "", $NF); print $NF }' | sort -u
}

# compile_for_musl ARGUMENT...: the kernel's headers come from the system.
compile_for_musl() {
    musl-gcc -O1 -D_GNU_SOURCE -fno-builtin -I"$TESTS/support" -idirafter /usr/include \
        -idirafter "/usr/include/$(cc -dumpmachine)" -Wl,-rpath,"$PWD" "$@"
}

# outcome COMMAND...: prints all that it says, and its status.
outcome() {
    local status=0
    limited 60 "$@" </dev/null 2>&1 || status=$?
    echo "status $status"
}

@test "the library needs no symbol and no library that musl lacks" {
    symbols --undefined-only "$LIBTACHO" >imports
    symbols --defined-only "$LOADER" >offered
    grep -qx getauxval imports
    diff /dev/null <(comm -23 imports offered)
    # musl takes this name for its own.
    [[ $(readelf --dynamic "$LIBTACHO" | grep -oP 'Shared library: \[\K[^]]+') == libc.so.6 ]]
}

@test "a musl target gets a message, and runs" {
    local command
    for command in musl_guest "$LOADER $(command -v musl_guest)"; do
        # shellcheck disable=SC2086 # one command has two words
        ends_with 3 "$TACHO" run -o records -- $command
        named_once "cannot be profiled: its C library is musl"
        [[ $(<out) == "$GREETING" && $(wc -l <err) == 1 && ! -e records ]]
    done
}

@test "a musl child runs unchanged, and only the debug log mentions it" {
    greets "$TACHO" run -q -o records -- bash -c 'musl_guest; exit $?'
    greets env LD_PRELOAD="$LIBTACHO" TACHO_DISABLE=1 musl_guest
    greets env LD_PRELOAD="$LIBTACHO" TACHO_OUTPUT=unused TACHO_SYMBOLS='*' TACHO_FLOPS=code musl_guest
    [[ ! -e unused ]]
    ends_with 3 env LD_PRELOAD="$LIBTACHO" TACHO_DEBUG=1 musl_guest
    named_once "musl_guest is not profiled, because it uses musl"
}

@test "a glibc child of a musl program is profiled" {
    ends_with 3 "$TACHO" run -o records -- musl_guest perl -e "$BUSY_PERL"
    [[ $(<out) == "thread, child 0, mapped 1" ]]
    says err perl
    report
    holds '(.processes | length) == 1, .total.cpu_s > 0.1'
}

@test "a program in a container with only musl runs unchanged" {
    need unshare busybox
    mkdir -p "root${LOADER%/*}"
    cp "$LOADER" "root$LOADER"
    cp "$LIBTACHO" "$(command -v musl_guest)" "$(command -v busybox)" root
    local enter=(unshare --map-root-user --root=root /busybox env LD_PRELOAD=/libtacho.so)
    greets "${enter[@]}" /musl_guest
    # musl passes over a preload that it cannot open.
    ends_with 3 "${enter[@]}" TACHO_DEBUG=1 /musl_guest
    says err "because it uses musl"
}

@test "a wrapper with a large-file name works where musl has only the plain one" {
    local names
    names=$(symbols --defined-only "$LIBTACHO" | grep '64$' | paste -sd '|')
    perl -0777 -pe "s/(?<=\\0)(?=($names)\\0)./X/g" "$LOADER" >newer_musl
    chmod +x newer_musl
    run -1 cmp -s "$LOADER" newer_musl
    greets env LD_PRELOAD="$LIBTACHO" ./newer_musl "$(command -v musl_guest)"
}

@test "a musl program that finds our _dl_find_object gets right answers" {
    FIXTURE_CC=musl-gcc fixture library -shared -fPIC -DENTRY=plugin_step -o plugin.so
    for kind in -pie -no-pie; do
        FIXTURE_CC=musl-gcc fixture find_object "$kind"
        [[ $(LD_PRELOAD=$LIBTACHO ./find_object ./plugin.so | xargs) == "program libc plugin" ]]
    done
}

@test "the wrappers that no host calls on musl pass their calls on" {
    FIXTURE_CC=musl-gcc fixture wrapped_calls
    ./wrapped_calls >bare
    says bare "aio_write(&request), &request): 10"
    outcome env LD_PRELOAD="$LIBTACHO" ./wrapped_calls | diff <(cat bare - <<<"status 0") -
}

# bats test_tags=slow
@test "hosts are unchanged on musl" {
    local support=$TESTS/support name
    compile_for_musl -c -fPIC "$support"/{host,scenario}.c
    ar rcs support.a host.o scenario.o
    for name in plugin threaded_plugin; do
        compile_for_musl -shared -fPIC "$support/$name.c" support.a -o "libhost_$name.so"
    done
    for name in "${SAMPLE[@]}"; do
        echo "$name"
        compile_for_musl "$TESTS/hosts/$name.c" support.a -o "$name"
        outcome "./$name" >bare
        says bare "status 0"
        outcome env LD_PRELOAD="$LIBTACHO" "./$name" | diff bare -
    done
}
