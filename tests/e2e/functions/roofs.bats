#!/usr/bin/env bats
# tacho report --roofs, on a stored record. Measured roofs are in check.bats, and the drawing in html.bats.
# shellcheck disable=SC2016 # $names in single quotes are jq's

load ../../lib/common

# saved_check [FILTER]: prints a check of the CPU of ./records.
saved_check() {
    "$TACHO" report --format json records | jq '{ schema: 1, healthy: true, host: "node7",
        cpu_model: .processes[0].cpu_model, measures: {},
        roofs: { gflops: { scalar: 10, "128": 20, "256": 40, "512": null },
                 gb_per_s: { l1: 200, l2: 80, l3: 30, memory: 12, memory_share: 4 } } } | '"${1:-.}"
}

refuses() {
    ends_with 1 "$TACHO" report --roofs "$1" records
    says err "$1 $2"
    says err "tacho check --format json"
    [[ ! -s out ]]
}

@test "a saved check reads the same from a pipe, and with a byte order mark or CRLF" {
    ln -s "$TESTS/recordings/code-v2" records
    report
    holds '.roofs == null'
    report --roofs <(saved_check)
    holds '.roofs | .host == "node7", .gflops["512"] == null, .gb_per_s.l2 == 80'
    holds 'found("unsuited-roofs") | not'
    { printf '\xef\xbb\xbf' && saved_check | sed 's/$/\r/'; } >windows.json
    "$TACHO" report --format json --roofs windows.json records | cmp - report.json
}

@test "a file that gives no roofs is refused, with the reason" {
    ln -s "$TESTS/recordings/code-v2" records
    report
    refuses report.json "is not a saved check"
    refuses absent "cannot be read: No such file"
    refuses records "cannot be read: Is a directory"
    saved_check | sed -n 1,5p >short
    refuses short "is not JSON in UTF-8 (line 6"
    saved_check 'del(.roofs)' >older
    refuses older "has no roofs, as it is from an older tacho"
    saved_check '.roofs.gb_per_s.l2 = "80"' >quoted
    refuses quoted "has a value that is not a rate, at roofs.gb_per_s.l2"
    saved_check '.roofs[][] = null' >empty
    refuses empty "has no roof that was measured"
}

@test "the roofs of another CPU or a slow node get a warning, and so does a format without roofs" {
    ln -s "$TESTS/recordings/code-v2" records
    report --roofs <(saved_check '.cpu_model = "Other 9000"')
    holds 'message("unsuited-roofs") | contains("node7 has \"Other 9000\"")'
    report --roofs <(saved_check '.healthy = false')
    holds 'message("unsuited-roofs") | contains("found node7 slow")'
    ends_with 0 "$TACHO" report --roofs <(saved_check) records
    says out "Shares of the roofs are n/a"
    ends_with 0 "$TACHO" report --format csv --roofs <(saved_check) records
    says err "adds nothing to csv"
    "$TACHO" report --format csv records | cmp - out
}
