#!/usr/bin/env bats
# The runner behind scripts/test must not lose a failure.
# shellcheck disable=SC2016 # the inner shell expands these

load ../../lib/common

# suite SCRIPT...: runs each script as a part, two at a time. The parts are named 1, 2 and so on.
suite() {
    bash -euc 'source "$0"; suite_begin logs; n=0
        for script; do suite_start 2 $((++n)) bash -c "$script"; done
        suite_end' "$TESTS/lib/suite.bash" "$@" 3>&-
}

@test "parts run side by side, and each one's results stay together" {
    mkfifo first second
    PART_LIMIT_S=60 ends_with 0 suite 'echo ok a; echo >first; read -r <second; echo ok b' \
        'read -r <first; echo ok c; echo >second; echo "ok d # skip why"' 'echo 1..0'
    says out "ok a ok b"
    says out "ok c ok d"
    [[ $(tail -n 1 out) == "3 passed, 0 failed, 1 skipped" ]]
}

@test "a part that fails, crashes, says nothing or is lost is a failure" {
    ends_with 1 suite 'echo not ok a' 'printf "ok b"; kill -KILL $$' : \
        'kill -KILL $(ps -o ppid= -p $PPID)'
    says out "FAILED logs/1.tap: a"
    says out "2 ended with status 137"
    says out "3 gave no result"
    says out "4 was lost"
    [[ $(tail -n 1 out) == "1 passed, 4 failed, 0 skipped" ]]
}

@test "the summary has the start of a failure's output, and no other" {
    ends_with 1 suite 'echo not ok a; echo "# why"; echo ok b; echo "# aside"' 'echo not ok c; seq -f "# %g" 99'
    says out "FAILED logs/1.tap: a # why FAILED logs/2.tap: c # 1 # 2"
    says out "# 12 1 passed"
}

@test "the summary names a test that was repeated" {
    ends_with 0 suite 'echo "# repeated: a: why"; echo ok a'
    says out "repeated logs/1.tap: a: why 1 passed"
}

@test "a part that hangs is a failure" {
    PART_LIMIT_S=0.2 ends_with 1 suite 'sleep 60'
    says out "1 did not end within 0.2 s"
}

@test "a missing program fails a test" {
    run -1 need sh no-such-program sh
    [[ $output == "no-such-program is missing"* ]]
}

@test "scripts/test and scripts/lint refuse an unknown option" {
    run -2 "$TOP/scripts/test" --fast
    run -2 "$TOP/scripts/lint" --quick more
}

@test "no two files would share a log" {
    find "$TESTS" -name node_modules -prune -o -name '*.bats' -printf '%f\n' | sort >names
    uniq names | diff names -
}
