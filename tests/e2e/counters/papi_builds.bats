#!/usr/bin/env bats
# Other versions and builds of PAPI, imitated by mocks/papi.c.
# shellcheck disable=SC2016 # $names in single quotes are jq's or the inner shell's

load ../../lib/common

setup_file() {
    fixtures_on_path team
}

# mock FILE MAJOR MINOR [CC_ARGUMENT...]: fortified as distributions do, so that FD_SET is checked.
mock() {
    cc -shared -fPIC -O1 -D_FORTIFY_SOURCE=2 -o "$1" -DMAJOR="$2" -DMINOR="$3" "${@:4}" \
        "$PROGRAMS/mocks/papi.c"
}

# use_mock MAJOR MINOR [CC_ARGUMENT...]
use_mock() {
    need_papi
    mock papi.so "$@"
    export TACHO_PAPI_LIBRARY=$PWD/papi.so
}

# The task clock also runs while a hypervisor has the CPU.
threads_are_counted() {
    holds '(threads | length == $n), (threads[] | .events["perf::TASK-CLOCK"] / 1e9 > 0.8 * $least)' \
        --argjson n "$1" --argjson least "$2"
}

# hiding_papi COMMAND...: the loader takes each of the machine's own libpapi files for a wrong one.
hiding_papi() {
    local file
    mkdir hidden
    for file in libpapi.so{,.5,.5.7,.6.0,.7.{0..3}}; do
        [[ -e lib/$file ]] || touch "hidden/$file"
    done
    LD_LIBRARY_PATH=$PWD/hidden${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH} "$@"
    rm -r hidden
}

# bats test_tags=slow
@test "each version of PAPI counts, and only its perf_event component starts" {
    local version
    for version in '5 6' '6 0' '7 9'; do
        # shellcheck disable=SC2086 # two words
        use_mock $version
        rm -f started-*
        profile -e perf::TASK-CLOCK -- team 1 0.02
        threads_are_counted 2 0.02
        [ "$(echo started-*)" = started-perf_event ]
    done
}

@test "a version that is too old or too new is refused, with the reason" {
    local version
    for version in '5 5' '8 0'; do
        # shellcheck disable=SC2086 # two words
        use_mock $version
        ends_with 1 "$TACHO" events
        says err "its version is not from 5.6 to 7"
    done
}

@test "a PAPI that turns itself off gives its reason, whatever its structures are" {
    local version
    for version in '6 0' '7 2'; do
        # shellcheck disable=SC2086 # two words
        use_mock $version -DUNKNOWN_CPU
        ends_with 1 "$TACHO" events
        says err "libpfm does not know this CPU (no default PMU)"
    done
}

@test "PAPI 5 does not hang after an unknown mask" {
    use_mock 5 6
    TACHO_OUTPUT=records TACHO_EVENTS=perf::TASK-CLOCK:WRONG,perf::TASK-CLOCK \
        timeout -s KILL 60 env LD_PRELOAD="$LIBTACHO" team 1 0.02
    report
    threads_are_counted 2 0.02
    holds 'any(.findings[].message; test("WRONG.*no such event"))'
}

# bats test_tags=slow
@test "with appio, many threads and many readings are counted" {
    use_mock 6 0 -DAPPIO
    profile -e perf::TASK-CLOCK -- team 40 0.002
    threads_are_counted 41 0.002
    profile -e perf::TASK-CLOCK -s nanosleep,clock_nanosleep -- \
        perl -MTime::HiRes=nanosleep -e 'nanosleep 1e6 for 1 .. 300'
    holds '.processes[0].complete, threads[0].events["perf::TASK-CLOCK"] > 0'
}

@test "with appio, the program's files are not read, mapped or closed" {
    use_mock 6 0 -DAPPIO
    echo text >file
    profile -e perf::TASK-CLOCK -- bash -c "$BUSY_SHELL"'; cat <&3; cat <&4' 3<file 4<file
    [ "$(<out)" = $'text\ntext' ]
    [ ! -e mapped-file ]
    holds 'threads[0].events["perf::TASK-CLOCK"] > 0'
}

@test "a PAPI whose thread-local variables would need the program's malloc is refused" {
    use_mock 7 2 -DAPPIO -DTALLIES=1000
    ends_with 1 "$TACHO" events
    says err "too many thread-local variables"
}

@test "whichever soname the machine has is found, and the newest first" {
    mkdir lib
    export LD_LIBRARY_PATH=$PWD/lib
    unset TACHO_PAPI_LIBRARY
    mock lib/libpapi.so.5 5 6
    hiding_papi ends_with 0 "$TACHO" --version
    says out "PAPI 5.6"
    mock lib/libpapi.so.7.3 7 3
    hiding_papi ends_with 0 "$TACHO" --version
    says out "PAPI 7.3"
}

@test "a libpapi that is there but cannot be loaded is named" {
    unset TACHO_PAPI_LIBRARY
    hiding_papi ends_with 1 "$TACHO" events
    says err "/hidden/libpapi.so."
}
