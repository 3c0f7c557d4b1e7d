#!/usr/bin/env bats
# What people type, right and wrong, and text that must stay text.
# shellcheck disable=SC2016 # $names in single quotes are jq's

load ../../lib/common

setup_file() {
    fixtures_on_path team
}

# refused TEXT ARGUMENT...: wrong usage, explained in one line.
refused() {
    ends_with 2 "$TACHO" "${@:2}"
    says err "$1"
    [[ ! -s out && $(wc -l <err) == 1 ]]
}

# run_refused TEXT RUN_OPTION...: before the job starts or a directory is made.
run_refused() {
    refused "$1" run "${@:2}" -- touch started
    [[ $(echo *) == "err out" ]]
}

@test "help goes to stdout, with examples, and fits the screen" {
    local command
    for command in "" run report top check compare symbols events; do
        ends_with 0 "$TACHO" ${command:+"$command"} --help
        says out "Usage: tacho $command"
        says out Examples:
        (($(wc -L <out) <= 100))
    done
    ends_with 0 "$TACHO" --version
    grep -E '^tacho [0-9]+\.[0-9]+' out
    ends_with 2 "$TACHO"
    says err Usage:
}

@test "a wrong command, option or choice is refused with the nearest one" {
    refused "did you mean 'report'" reprot
    run_refused "did you mean '--symbols'" --simbols main
    run_refused "did you mean '--output'" --ouptut=records
    run_refused "did you mean '--symbols'" -symbols main
    run_refused "did you mean 'blas'" --flops blass
    run_refused "unknown option '-x'" -x
    run_refused "unknown option '-x'" --quiet -xq
    run_refused "--quiet takes no value" --quiet=yes
    refused "did you mean 'json'" report --format jsno .
    refused "did you mean '--format'" report --fromat json .
}

@test "a wrong event is refused with the nearest one" {
    need_papi
    run_refused "did you mean 'perf::TASK-CLOCK'" -e perf::TASK-CLOK
    run_refused "did you mean 'PAPI_TOT_CYC'" -e perf::TASK-CLOCK,PAPI_TOT_CYCC
    TACHO_EVENTS=PAPI_TOT_INZ run_refused "did you mean 'PAPI_TOT_INS'"
}

@test "missing and impossible values are refused" {
    local value
    for value in -1 abc 0.0001 1e99 99999999999999999999 nan 1,5 10x; do
        run_refused "--interval takes" -i "$value"
    done
    run_refused "--output needs a value" -o ''
    run_refused "--symbols needs a value" -s ''
    run_refused "--output needs a value" -o
    run_refused "--output needs a value" -o --quiet
    run_refused "--mode takes" --mode 999
    run_refused "cannot be 0" --flops code -i 0
    refused "needs a value" run -o
    refused "needs a command" run -q --
    refused "there is no run here" report
    refused "--top takes a whole number" report --top 0 .
    run_refused "--repeat takes a whole number" --repeat 2.5
    refused "takes a binary" symbols
    refused "one glob" events a b
    refused "--from takes a number" report --from soon .
    refused "--from takes a number" report --from -1 .
    refused "--total-flops takes a number" report --total-flops inf .
    refused "later than --from" report --from 2 --to 1 .
}

@test "lists past their limits are refused, and the limit is stated" {
    run_refused "at most 256" -s "$(seq -s, -f 'f%g' 257)"
    run_refused "at most 12" -e "$(seq -s, -f 'E%g' 13)"
    profile -s "$(seq -s, -f 'f%g' 255),run_team" -- team 0 0
    holds 'region("run_team").calls == 1'
}

# bats test_tags=alone
@test "values are taken as people type them" {
    "$TACHO" run --quiet --output="new dir/below/" -i ' 5 ms' --flops ' BLAS ' \
        -s ' run_team, main,' -s spin team 0 0.2
    "$TACHO" report "new dir" --format JSON --from 0s --to ' 1e3 ' >report.json
    holds '.total.samples > 25, region("run_team").calls == 1, region("main").calls == 1'
}

@test "event names are taken in any letter case, with or without their PMU" {
    need_papi
    profile -e ' Perf::task-clock , page-faults' -- team 0 0.1
    holds 'threads[0].events | .["perf::TASK-CLOCK"] > 0.09e9, has("PAGE-FAULTS")'
}

@test "the job's own options and arguments reach it untouched" {
    ends_with 0 "$TACHO" run -o records printf '[%s]' -q --help '' 'a b' --
    [[ $(<out) == '[-q][--help][][a b][--]' ]]
}

@test "a bad variable under LD_PRELOAD alone is a finding, and the job runs" {
    LD_PRELOAD=$LIBTACHO TACHO_OUTPUT=records TACHO_INTERVAL=soon TACHO_FLOPS=many team 0 0.1
    report
    holds '.total.samples > 0, (message("bad-setting") | test("TACHO_INTERVAL") and test("TACHO_FLOPS"))'
}

@test "127 and 126 mean what they mean in a shell, and leave nothing behind" {
    mkdir -m 0 "$BATS_FILE_TMPDIR/closed"
    PATH=$PATH:$BATS_FILE_TMPDIR/closed ends_with 127 "$TACHO" run no-such-command
    says err "no-such-command: not found"
    rmdir "$BATS_FILE_TMPDIR/closed"
    touch plain
    PATH=$PATH:$PWD ends_with 126 "$TACHO" run plain
    ends_with 126 "$TACHO" run ./plain
    ends_with 126 "$TACHO" run "$PWD"
    echo '#!/no/such/interpreter' >script
    chmod +x script
    ends_with 127 "$TACHO" run ./script
    says err "/no/such/interpreter"
    [[ $(echo *) == "err out plain script" && $(wc -l <err) == 1 ]]
}

@test "125 when the library is missing, and it is found wherever the two are moved" {
    mkdir 'odd place'
    cp "$TACHO" 'odd place'
    ends_with 125 'odd place/tacho' run -- touch started
    says err libtacho.so
    [[ $(echo *) == "err odd place out" ]]
    cp "$LIBTACHO" 'odd place'
    'odd place/tacho' run -q -o records -- team 0 0
    report
}

@test "1 for input that cannot be read, and for output that cannot be written" {
    ends_with 1 "$TACHO" report missing
    says err "cannot read missing"
    mkdir empty
    ends_with 1 "$TACHO" report empty
    says err "no usable records"
    profile -- team 0 0
    run -1 sh -c '"$TACHO" report records >/dev/full'
    [[ $output == *"cannot write the output"* ]]
}

@test "each run gets a new directory, which the report names" {
    "$TACHO" run -q -- team 0 0
    ends_with 0 "$TACHO" run -- team 0 0
    local directories=(tacho-*)
    ((${#directories[@]} == 2))
    "$TACHO" report "$(sed -n 's/^Records: //p' err)"
}

@test "a record that is named twice is counted once" {
    profile -- team 0 0
    report records/*.tacho ./records/
    holds '.processes | length == 1'
}

@test "odd bytes in commands and thread names stay text in every format" {
    local format name=$'a\e[2J\xff"\n,<b>\\'
    profile -- team 1 0.05 "$name" $'\e]0;title\a\r\xc3\xc2\x9b</script><img src=x>' 'é日本'
    holds 'threads[0].name == "a\u001b[2J\\xff\"\n,<b>\\", (.processes[0].command | endswith("é日本"))'
    for format in table json csv html trace; do
        ends_with 0 "$TACHO" report --format "$format" records
        mv out "$format"
        iconv -f UTF-8 -t UTF-8 "$format" >/dev/null
        LC_ALL=C omits "$format" $'[\e\a\r]'
    done
    LC_ALL=C omits table $'\xc2\x9b'
    LC_ALL=C omits csv $'\xc2\x9b'
    omits html -F '<img'
    json=trace holds '.traceEvents | length > 0'
    # Without its quoted cells, every CSV line has as many commas as the first.
    [[ $(sed -z 's/"[^"]*"//g' csv | tr -cd ',\n' | sort -u | wc -l) == 1 ]]
}

@test "odd bytes in an error message stay text" {
    refused '\x1b[2J\x0a\xff' run $'--\e[2J\n\xff'
}

@test "no CSV cell starts a spreadsheet formula" {
    local name
    for name in '=1+1' '+1+1' '-1+1' '@SUM(1)' ' =1+1' $'\t=1+1' $'\r=1+1' 'a,=1+1'; do
        "$TACHO" run -q -o records -- bash -c 'exec -a "$0" team 0 0.01 "$0"' "$name"
    done
    "$TACHO" report --format csv records/*.tacho >report.csv
    grep -F ",'=1+1," report.csv
    grep -F ",'@SUM(1)," report.csv
    sed -E 's/"([^",]*)[^"]*"/\1/g' report.csv >starts
    omits starts -E '(^|,)[[:space:]]*[-=+@]'
}

# bats test_tags=slow
@test "output does not depend on the locale" {
    localedef -i de_DE -f ISO-8859-1 "$PWD/comma" || missing locales
    local format german=(env "LOCPATH=$PWD" LC_ALL=comma)
    [[ $("${german[@]}" printf %.1f 1) == 1,0 ]]
    "${german[@]}" "$TACHO" run -q -o records -i 2.5 -- team 1 0.1 'größe'
    for format in table json csv; do
        LC_ALL=C "$TACHO" report --format "$format" --from 0.01 records >plain
        "${german[@]}" "$TACHO" report --format "$format" --from 0.01 records | diff plain -
        says plain 'größe'
    done
}

@test "tacho events lists only what counts, filtered by a glob" {
    need_papi
    ends_with 0 "$TACHO" events '*task*'
    omits out -vi task
    (($(wc -L <out) <= 100))
    profile -e "$(cut -d' ' -f1 out | sed -n 1,4p)" -- team 0 0.05
    holds '(found("event-missing") | not), (threads[0].events | length > 0)'
}

@test "a spelling is suggested only when it is near" {
    local word
    for word in reprot rnu comp; do
        refused "did you mean" "$word"
    done
    for word in diff profile x; do
        refused "The choices are: run, report" "$word"
        omits err "did you mean"
    done
    refused "see 'tacho report --help'" report --verbose .
    omits err "did you mean"
}
