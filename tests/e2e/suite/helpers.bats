#!/usr/bin/env bats
# No check may pass without having been made, and none may depend on the caller's environment.
# shellcheck disable=SC2016 # jq and the inner shells have their own $names

load ../../lib/common

write_report() {
    echo '{ "one": 1, "unknown": null, "none": [], "rows": [{ "x": [1] }, { "x": [] }], "processes": [],
        "regions": [{ "name": "a", "calls": 2 }], "findings": [{ "code": "c", "message": "a, b" }] }' >report.json
}

# refuses CLAIMS REASON
refuses() {
    run -1 holds "$1"
    [[ ${lines[0]} == *"$2"* ]]
}

# inner_test SCRIPT [VARIABLE=VALUE...]: runs it as the one test of a file of its own.
inner_test() {
    printf 'load %q\n@%s inner {\n%s\n}\n' "$TESTS/lib/common" test "$1" >inner.bats
    env -u BATS_FILE_IS_ISOLATED "${@:2}" bats inner.bats 3>&-
}

@test "true claims hold, however they are written" {
    write_report
    holds '.one == 1, .unknown == null, (.one == null | not), [.none[]] == [], (found("d") | not)'
    holds 'def twice: 2 * .; .regions[] | select(.name == "a") | .calls as $n | $n == (1 | twice), $n + 1 > 2'
    holds 'message("c") == "a, \("b|" | .[:1])", if .one <= 1 then true, .one >= 1 else false end'
    holds 'all(.rows[]; has("x")), ([1, 2] | add | near(3.1; 0.05))'
}

@test "a false claim fails beside true ones" {
    write_report
    local claim
    for claim in '.one < 1' '.one > 1' '.one <= 0' '.one >= 2' '.one == 2' '.one == null' .one \
        '(.one | near(1.2; 0.1))' 'all(1, 2; . == 1)' '(found("c") | not)'; do
        refuses "true, $claim" "the claims gave [true,"
    done
}

@test "a claim about nothing fails beside true ones" {
    write_report
    refuses 'true, region("b").calls == 1' 'region(b)'
    refuses 'message("d") | contains("x") | not' 'message(d)'
    refuses 'true, .none[] == 1' 'nothing comes of: .none[] == 1'
    refuses 'true, (threads[] | .complete)' 'nothing comes of: threads[]'
    refuses '.rows[] | .x[] | . == 1' 'nothing comes of: .x[]'
    refuses '("a", "b") as $name | .regions[] | select(.name == $name) | .calls == 2' 'select(.name == $name)'
    refuses 'all(.none[]; false)' 'the values of all'
    refuses '.rows | all(.x[] == 1)' 'the claim of all'
    refuses '.none | add != 1' 'nothing comes of: add'
}

@test "a claim about null fails, unless it says so" {
    write_report
    refuses '.unknown < 1' 'null does not compare with 1'
    refuses '1 >= .unknown' 'null does not compare with 1'
    refuses '"0" > 1' 'does not compare'
    refuses '.unknown + 1 == 1' 'a value is null'
    refuses '[.one, .unknown] | add == 1' 'a value is null'
    refuses '.unknown | near(0; 1)' 'a value is null'
    refuses '.unknown | not' 'neither true nor false'
    refuses '.unknown == .misspelt' 'both sides'
    refuses '.misspelt == null' 'no member misspelt'
    refuses '.none[0].x == null' 'no member x'
}

@test "an empty or missing file passes no check" {
    touch empty
    echo text >text
    json=empty run -1 holds true
    json=missing run -1 holds true
    omits text other
    run -1 omits text ext
    run -1 omits empty other
    run -1 omits missing other
    run -1 says text other
    run -1 says text ''
}

# bats test_tags=slow
@test "a failure anywhere in a test fails it" {
    local failure
    inner_test true
    for failure in '[[ a == b ]]' '((0))' 'false | cat' 'x=$(false; true)'; do
        run -1 inner_test "$failure; true"
        [[ ${lines[1]} == "not ok 1 inner" ]]
    done
}

# Bash goes on after `! COMMAND` and after a failure before &&. `run !` also accepts a missing file or
# command, and jq 1.6's -e an empty file. A pipe that is closed early may fail its writer.
@test "no test is written in a way that hides a failure" {
    local hiding='^ *! |run ! |jq -e|^ {4,8}[^ ({].* && [^]|]*$| \| (grep -[a-zA-Z]*q|head)'
    local allowed="&& (return|break|continue)\$|'.*&&.*'|PIPESTATUS"
    printf '    %s\n' '! grep a b' 'run ! grep a b' 'jq -e .a b' 'test a && test b' 'a | grep -q b' >bad
    grep -E "$hiding" bad | grep -vE "$allowed" | cmp - bad
    grep -rhE --include='*.bats' --exclude=helpers.bats "$hiding" "$TESTS"/{e2e,accuracy} >suspects
    omits suspects -vE "$allowed"
}

@test "tests and unit tests get one environment, but keep the documented settings" {
    local hostile=(OPENBLAS_NUM_THREADS=2 OMP_NUM_THREADS=7 COLUMNS=20 TACHO_DISABLE=1 PAPI_VERBOSE=1 SLURM_JOB_ID=1
        LD_PRELOAD=libm.so.6 LC_ALL=C LANG=C TZ=EST5 TERM=dumb NO_COLOR=1 TMPDIR="$PWD" CDPATH=/ PYTHONPATH=/
        'BASH_FUNC_jq%%=() { true; }')
    local settings=(MPI_PREFIX=a HOSTS=b TACHO_PAPI_LIBRARY=c OLD_GLIBC_CACHE=d https_proxy=e)
    local show="{ umask; env | grep -vE '^(BATS_|(OLD)?PWD=|SHLVL=|_=)' | sort; } >>$PWD/\$HOSTS"
    inner_test "$show" "${settings[@]}"
    env "${settings[@]}" "$TESTS/lib/isolate" bash -c "$show"
    mv b plain
    umask 077
    inner_test "$show" "${settings[@]}" "${hostile[@]}"
    env "${settings[@]}" "${hostile[@]}" "$TESTS/lib/isolate" bash -c "$show"
    diff plain b
    [[ $(printf '%s\n' "${settings[@]}" | grep -cxFf - b) == 10 ]]
}

# bats test_tags=slow
@test "a failed claim is tried again only after a stall that the records show" {
    local write="mkdir records; $BUILD/tests/browser/write-run records"
    local stalled="$write stalled; report" second='holds "$BATS_TEST_TRY_NUMBER == 2"'

    run -0 inner_test "$stalled; $second"
    [[ $output == *"# repeated: inner: thread "*" stalled for "*" ms, and this failed: 1 == 2"* ]]
    run -1 inner_test "$stalled; holds false"
    run -1 inner_test "$stalled; ((BATS_TEST_TRY_NUMBER == 2))"
    run -1 inner_test "$write solves; report; $second"
}
