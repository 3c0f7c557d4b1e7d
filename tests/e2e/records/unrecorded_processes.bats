#!/usr/bin/env bats
# A child's CPU time is in the report, or is said to be missing; and that is never said falsely.
# shellcheck disable=SC2016 # other programs expand what is in single quotes
# shellcheck disable=SC2030,SC2031 # each test exports for itself

load ../../lib/common

setup_file() {
    fixtures_on_path hindered_child
    fixture hindered_child -static -o "$BATS_FILE_TMPDIR/static_spin"
    fixture parent -static -o "$BATS_FILE_TMPDIR/static_parent"
}

teardown() {
    [[ -z ${open_to_all:-} ]] || rm -rf "$open_to_all"
}

# is_missing SECONDS: the finding gives about that much.
is_missing() {
    holds 'message("unrecorded-processes") | capture("At least (?<s>[0-9.]+) s").s | tonumber
        | near($wanted; 0.25)' --argjson wanted "$1"
}

nothing_is_missing() {
    holds 'found("unrecorded-processes") | not'
}

# bats test_tags=slow
@test "a child that cannot write its record is reported as missing" {
    local way
    for way in hard-limit file-size; do
        profile -- hindered_child "$way"
        is_missing 0.3
        holds 'message("unrecorded-processes") | contains("those of hindered_child")'
    done
}

# bats test_tags=slow
@test "a child with no descriptor under its soft limit is recorded, and keeps its limit" {
    profile -- hindered_child soft-limit
    holds '.total.cpu_s > 0.29'
    nothing_is_missing
}

# bats test_tags=slow
@test "static children and those without LD_PRELOAD are missing, however tacho was started" {
    local script='static_spin; env -i "$(command -v hindered_child)"; hindered_child; :'
    profile -- sh -c "$script"
    is_missing 0.6
    report --to 0.1
    is_missing 0.6
    rm -r records
    TACHO_OUTPUT=records LD_PRELOAD=$LIBTACHO sh -c "$script"
    report
    is_missing 0.6
    "$TACHO" run -o others -- sh -c 'static_spin; :' 2>err
    says err unrecorded-processes:
}

@test "missing time counts once, through ancestors, an exec and a second copy of the records" {
    profile -- sh -c 'sh -c "static_spin; exec env true"; exec true'
    is_missing 0.3
    cp -r records copies
    report copies
    is_missing 0.3
}

@test "one rank's records do not explain another's missing child" {
    PMIX_RANK=0 PMIX_NAMESPACE=ns "$TACHO" run -o records -- sh -c 'static_spin; :' 3>&- &
    PMIX_RANK=1 PMIX_NAMESPACE=ns "$TACHO" run -o records -- hindered_child
    wait $!
    report
    is_missing 0.3
}

# bats test_tags=slow
@test "a child of another user writes to a fallback directory, which the report names" {
    ((EUID == 0)) || skip "only root can become another user"
    local way fallback
    open_to_all=$(mktemp -d /tmp/tacho-test.XXXXXX)
    chmod 1777 "$open_to_all"
    install -m 755 "$LIBTACHO" "$(command -v hindered_child)" "$open_to_all"
    export TMPDIR=$open_to_all
    for way in setuid setuid-exec; do
        rm -rf records
        TACHO_OUTPUT=records TACHO_RUN=$way LD_PRELOAD=$TMPDIR/libtacho.so \
            "$TMPDIR/hindered_child" "$way"
        fallback=$TMPDIR/tacho-65534-$way
        report
        is_missing "$("$TACHO" report --format json "$fallback" | jq .total.cpu_s)"
        holds 'message("unrecorded-processes") | endswith($path)' --arg path "$fallback"
        report "$fallback"
        holds '.total.cpu_s > 0.29'
        nothing_is_missing
    done
}

@test "a fallback directory is named for a brief child too, unless it is an older run's" {
    export TMPDIR=$PWD
    profile -- sh -c 'TACHO_OUTPUT=/dev/null/records uname; :'
    holds 'message("unrecorded-processes") | contains($path)' --arg path "$PWD/tacho-$EUID-"
    touch -d yesterday tacho-*
    report
    nothing_is_missing
}

# bats test_tags=slow
@test "many short children are all explained" {
    profile -- bash -c 'for ((i = 0; i < 500; i++)); do env true; (:); done'
    nothing_is_missing
}

# bats test_tags=slow
@test "recorded children are explained through execs, unrecorded parents and any window" {
    profile -- sh -c 'env env hindered_child; static_parent hindered_child
        exec sh -c "hindered_child; :"'
    nothing_is_missing
    report --from 0.1 --to 0.2
    nothing_is_missing
}

@test "children from before the recording began are not missing" {
    sh -c 'static_spin; exec "$TACHO" run -q -o records -- true'
    report
    nothing_is_missing
}

# bats test_tags=slow
@test "a killed child and one with much memory to give back are explained" {
    local interval
    for interval in 0 16 1000; do
        profile -i "$interval" -- sh -c "perl -e '$BUSY_PERL kill KILL => \$\$'; :"
        nothing_is_missing
    done
    profile -- sh -c 'perl -MPOSIX -e "\$x = q(x); \$x x= 1e9; _exit 0"; :'
    nothing_is_missing
}

# bats test_tags=slow
@test "an excluded program and a run that was left out are not missing" {
    TACHO_EXCLUDE=hindered_child profile -- sh -c 'hindered_child; :'
    nothing_is_missing
    profile -- sh -c 'echo "$TACHO_RUN"; TACHO_RUN=inner hindered_child; :'
    report --run "$(<out)"
    nothing_is_missing
}
