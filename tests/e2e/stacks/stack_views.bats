#!/usr/bin/env bats
# What a report makes of the stacks: its tables, its choices of samples, and its files for other tools.
# shellcheck disable=SC2016 # $names in single quotes are jq's

load ../../lib/common
load ../../lib/simulation
load ../../lib/stacks

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    export PATH=$PWD:$PATH
    caller_fixture call_paths
    unstalled profile -- call_paths four_ways two_threads
}

# One run serves most tests. Its main thread takes 1.4 s, and its helper 0.3 s of the last 0.4 s.
use_shared_run() {
    cp -r "$BATS_FILE_TMPDIR/records" .
    report --all
    stacks
}

# line_of TEXT: its number in call_paths.c.
line_of() {
    grep -nF "$1" "$PROGRAMS/stacks/call_paths.c" | cut -d : -f 1
}

@test "--tree has total and own time, and the places of calls" {
    use_shared_run
    "$TACHO" report --tree records | tee out
    grep -E '^├ four_ways +(5[5-9]|6[0-2]) +(0\.9|1\.0).. +0\.0.. +call_paths.c:[0-9]+$' out
    grep -E "└ inlined .* inlined, call_paths.c:$(line_of 'the call site')$" out
    says out '100% of the stacks are whole'
    omits out __libc_start_main
    (($(wc -l <out) <= 40 && $(wc -L <out) <= 100))
    "$TACHO" report --tree --all records >out
    says out __libc_start_main
}

@test "--callers shares a function's time among its callers, and suggests a name that it lacks" {
    use_shared_run
    "$TACHO" report --callers ' work ' records >out
    [[ $(awk '/^(├|└)/ { print $2 }' out | xargs) == 'direct inlined order handler' ]]
    grep -E '^├ direct +(4[4-9]|5[01]) ' out
    "$TACHO" report --callers inlined records >out
    says out outer
    ends_with 2 "$TACHO" report --callers wrok records
    says err "no sampled stack has a function 'wrok'"
    says err 'Did you mean work'
}

@test "an inlined function has a row, with its place and its total" {
    use_shared_run
    stacks_hold 'named("inlined") | .inlined, (.total_s | near(0.6; 0.1)), .own_s < 0.01,
        (.file | endswith("call_paths.c"))'
    stacks_hold '.stacks.cpu_s as $all | (seconds("") | near($all; 1e-3)),
        ([.functions[].own_s] | add | near($all; 1e-3)), (.total.cpu_s | near($all; 0.03))'
}

@test "a window, a thread and --by choose and divide the stacks" {
    use_shared_run
    stacks --to "$(jq '.end_s / 5' report.json)"
    stacks_hold 'share("four_ways;direct;") > 0.9'
    stacks --thread helper
    stacks_hold 'share("helper;outer;") > 0.95, (seconds("") | near(0.3; 0.15))'
    stacks --thread "$(jq '.processes[0].pid' report.json)"
    stacks_hold 'seconds("helper") == 0, (seconds("") | near(1.4; 0.05))'
    stacks --by thread
    stacks_hold '(seconds("^helper \\d+;.*outer") | near(0.3; 0.15)), seconds("^call_paths \\d+;") > 1.3'
}

@test "so do a rank and a phase" {
    mkdir records
    "$BUILD/tests/tools/write-job" records 3
    report
    stacks --rank 1
    stacks_hold 'seconds("") == 640, seconds(";solve;") == 512'
    stacks --phase compute
    stacks_hold 'share(";solve;") > 0.98, (seconds("") | near(3 * 512; 0.02))'
    stacks --phase ' Compute 1' --by rank
    stacks_hold 'share("^rank 2.*;solve;") | near(1 / 3; 0.03)'
}

@test "a choice that makes no sense is refused with its reason" {
    use_shared_run
    refused() {
        ends_with 2 "$TACHO" report "${@:2}" records
        says err "$1"
    }
    refused 'not both' --tree --callers work
    refused 'are tables' --tree --format json
    refused 'choose stacks; add --tree' --rank 0
    refused 'takes a whole number' --tree --rank 0.5
    refused 'no sample is of that rank, thread or phase' --tree --thread nobody
    refused 'compute phase' --tree --phase 9
    refused '--by job has no stacks' --format folded --by job
}

@test "a record of an earlier release gives each sample its own function, marked as cut" {
    cp -r "$TESTS/recordings/regions-v2" records
    report
    stacks
    stacks_hold 'share("^\\[cut: not recorded\\];[^;]*$") == 1, .stacks == null,
        all(.functions[]; .total_s == null)'
}

# bats test_tags=slow
@test "Go's pprof reads the profile, with its totals and the lines of calls" {
    need go
    use_shared_run
    "$TACHO" report --format pprof records >profile.pb.gz
    go tool pprof -top -cum -unit us profile.pb.gz >out
    local name
    for name in main direct inlined handler; do
        stacks_hold 'named($name).total_s | near($us / 1e6; 1e-3)' --arg name $name \
            --argjson us "$(awk -v name=$name '$NF == name { print $4 + 0 }' out)"
    done
    go tool pprof -list '^outer$' profile.pb.gz >out
    grep -E '[0-9]ms +[0-9]+: +inlined\(\)' out
}

# bats test_tags=slow
@test "speedscope's own importer reads both formats, and finds the same stacks" {
    need node "${CHROMIUM:-chromium}"
    use_shared_run
    local file
    mv folded profile.txt
    "$TACHO" report --format pprof records >profile.pb.gz
    for file in profile.txt profile.pb.gz; do
        node "$TESTS/browser/speedscope.js" $file >folded
        stacks_hold '.stacks.cpu_s as $all | (named("inlined").total_s / $all) as $inlined |
            (share("outer;inlined;work") | near($inlined; 0.01)), share("main;four_ways;direct;work") > 0.2'
    done
}

@test "the trace has each thread's functions, within their callers" {
    use_shared_run
    "$TACHO" report --format trace records >trace.json
    json=trace.json holds 'def slice($name): first(.traceEvents[] | select(.cat == "function" and .name == $name));
        def within($outer): .tid == $outer.tid, .ts >= $outer.ts, .ts + .dur <= $outer.ts + $outer.dur;
        slice("four_ways") as $outer | (slice("direct"), slice("inlined"), slice("handler") | within($outer)),
        slice("direct").dur > 350000, slice("direct").ts < slice("handler").ts, slice("helper").tid != $outer.tid'
}

# bats test_tags=slow
@test "a record with little room keeps few samples, and the stacks of all" {
    (ulimit -f 64 && "$TACHO" run -q -o records -- call_paths four_ways)
    report --all
    stacks
    stacks_hold '.total.samples < 0.8 * .stacks.samples, (named("direct").total_s | near(0.4; 0.1)),
        (named("work").cpu_s | near(1; 0.05)), (seconds("handler") | near(0.1; 0.3))'
}

@test "inlined frames and their places outlast the program's file" {
    cp "$BATS_FILE_TMPDIR/call_paths" program
    profile -- ./program two_threads
    "$TACHO" report --tree --all records >before
    rm program
    "$TACHO" report --tree --all records | diff before -
    says before 'inlined, call_paths.c'
}

# bats test_tags=slow
@test "the default table gives time in libraries to their callers, by what it is" {
    caller_fixture library_users -lm
    profile -- ./library_users
    holds '[.library_times[:4][] | [.function, .activity, .call]] | .[0] == ["write_dump", "formatting", "sprintf"],
        (.[1:] | map(.[:2]) | sort) == [["forces", "libm"], ["make_lists", "allocation"], ["save_state", "copying"]]'
    holds '.library_times[0] | (.share | near(0.5; 0.1)), (.file | endswith("library_users.c")), .line > 0'
    holds '.advice | test("% of the run is spent formatting text \\(sprintf\\) in write_dump \\(library_users.c:19\\)")'
    "$TACHO" report records >out
    grep -E '^save_state +1[0-9] .* copying or filling memory \(memcpy\)' out
    omits out -e __printf -e _int_malloc
}

# bats test_tags=slow
@test "a C++ program that is all main shows what was inlined there" {
    c++ -O2 -g -o all_inlined "$PROGRAMS/stacks/all_inlined.cpp"
    profile_stacks -- ./all_inlined
    stacks_hold '(share("main;Grid::relax") | near(0.75; 0.1)), (share("main;Grid::norm") | near(0.25; 0.2))'
    "$TACHO" report records >out
    says out 'the loop at all_inlined.cpp:16 in Grid::relax()'
    grep -E '^  loop Grid::norm[^ ]* +2[0-9] ' out
}

@test "each caller has exactly the FLOPs of its BLAS calls, however short they are" {
    caller_fixture blas_callers -lopenblas
    profile_stacks --flops blas -- ./blas_callers
    stacks_hold '. as $report | $own | to_entries[] | .key as $name | .value as $flops | $report | named($name) |
        (.total_flops | near($flops; 1e-9)), .total_flops_bound == null' --argjson own "$(<out)"
}

# bats test_tags=slow
@test "FLOPs of counted code are shared among its callers, and marked so" {
    fixture in_turn -O3 -g
    profile_stacks --flops code -- ./in_turn 3000 0
    stacks_hold '.total.flops as $all | named("main") | (.total_flops | near($all; 0.01)),
        .total_flops_bound == "estimate"'
    "$TACHO" report --tree records >out
    says out '~ means about'
}

# bats test_tags=slow
@test "so are those of a simulated PMU, under BLAS calls that nothing hooks" {
    caller_fixture blas_callers -lopenblas
    OPENBLAS_NUM_THREADS=1 simulate '--cpu skx' -- ./blas_callers
    report --all
    stacks
    stacks_hold '.total.flops_source == "counters", .regions == [], .stacks.whole_share > 0.97,
        (.total.flops as $all | named("main") | (.total_flops | near($all; 0.1)), .total_flops_bound == "estimate"),
        named("factor").total_flops > 2 * named("even_step").total_flops'
}
