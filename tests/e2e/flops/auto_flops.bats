#!/usr/bin/env bats
# With no option, FLOPs are counted wherever they are, and once.
# shellcheck disable=SC2016 # $names in single quotes are jq's

load ../../lib/common

setup_file() {
    fixtures_on_path reloader
    fixture mixed_work -O2 -lopenblas -o "$BATS_FILE_TMPDIR/mixed_work"
}

# counts KIND SHARE [RUN_OPTION...]: the total is within that share of the truth. The log is in ./err.
counts() {
    TACHO_DEBUG=1 profile "${@:3}" -- mixed_work "$1" 2>err
    holds '.total.flops | near($truth; $share)' --argjson truth "$(<out)" --argjson share "$2"
}

@test "a program with only BLAS calls, or only integers, is never copied" {
    OPENBLAS_NUM_THREADS=2 counts products 0.0001
    run ! grep copied err
    TACHO_DEBUG=1 profile -- mixed_work integers 2>err
    run ! grep copied err
    holds '.total.flops == null'
}

# bats test_tags=slow
@test "a thread's own loop is counted beside another's BLAS calls" {
    OPENBLAS_NUM_THREADS=1 counts beside 0.01
    holds '.total.flops_source == "blas+code", .total.flops_bound == null,
        (.processes[0].threads[1].flops | near(1.2e9; 0.05))'
}

# bats test_tags=slow
@test "a kernel that runs inside and outside hooked calls is counted once" {
    OPENBLAS_NUM_THREADS=1 counts shared 0.03
    says err copied
}

# On a busy machine the workers mostly spin, so the kernel is found late. Counting their part twice
# would give 1.22.
# bats test_tags=slow,alone
@test "the same on the library's workers" {
    OPENBLAS_NUM_THREADS=2 counts shared 0.15
    holds '.total.flops < 1.02 * $truth' --argjson truth "$(<out)"
    says err copied
}

@test "a worker's part of a call is counted once, though another thread's call ends as it begins" {
    fixture pooled_blas -O2 -shared -fPIC -o libpooled.so
    fixture racing_callers -O2 "$PWD/libpooled.so"
    profile -- ./racing_callers
    holds '.total.flops | . <= $truth and . > 0.9 * $truth' --argjson truth "$(<out)"
}

@test "loops of short instructions are counted in a program at a fixed address" {
    fixture short_calls -O2 -no-pie -rdynamic "$PROGRAMS/flops/short_instructions.S"
    for loop in after_long_instruction short_throughout; do
        profile -- ./short_calls $loop
        holds '.total.flops | near($truth; 0.05)' --argjson truth "$(<out)"
    done
    profile -- ./short_calls hemmed_in
    holds 'any(.findings[].message; contains("too short to hold a jump"))'
}

# The first has 6 GB of them, and the second nearly all that its code can reach.
@test "a program with huge static arrays is counted and hooked" {
    for flags in '-DELEMENTS=400000000 -mcmodel=medium' -DELEMENTS=133000000; do
        # shellcheck disable=SC2086 # several words
        fixture huge_arrays $flags
        ./huge_arrays >bare || skip "this machine does not let a program map that much"
        profile -s relax -- ./huge_arrays
        holds '(.total.flops | near($truth; 0.05)), region("relax").calls == 400000' --argjson truth "$(<bare)"
    done
}

@test "x87 arithmetic is counted, also beside counters that do not see it" {
    OPENBLAS_NUM_THREADS=1 counts x87 0.06
    need_simpmu
    TACHO_DEBUG=1 "$SIMPMU" --cpu icx -- "$TACHO" run -q -o simulated -- mixed_work x87 2>err
    says err "FLOPs come from counters, and from counted code for the rest"
    says err copied
}

@test "threads that live less than a tick are found and counted" {
    OPENBLAS_NUM_THREADS=1 counts threads 0.1
}

# bats test_tags=slow
@test "auto withdraws from a tiny function and says so, while --flops code counts it" {
    TACHO_DEBUG=1 profile -- mixed_work tiny 2>err
    says err "cost too much to count"
    holds '.total.flops_bound == "lower", (message("flops-lower-bound") | contains("--flops code"))'
    counts tiny 0.1 --flops code
}

@test "--flops light copies nothing" {
    TACHO_DEBUG=1 profile --flops light -- mixed_work x87 2>err
    run ! grep copied err
    holds '.total.flops == null'
}

@test "a known generator's code is counted in brief calls, through rewriting and freeing" {
    fixture generator_library -shared -fPIC -o libmkl_imitation.so
    profile -- reloader ./libmkl_imitation.so
    [[ $(<out) == 300001000 ]]
    holds '.total.flops | near(6e8; 0.12)'
}

@test "an unknown generator's brief calls are a lower bound" {
    fixture generator_library -shared -fPIC -o libunknown.so
    profile -- reloader ./libunknown.so
    [[ $(<out) == 300001000 ]]
    holds '.total.flops == null or .total.flops_bound == "lower"'
}

# left_alone HOST REASON: the report gives that reason for its missing FLOPs.
left_alone() {
    "$BUILD/tests/hosts/$1" >bare || skip "$(tail -n 1 bare)"
    profile -- "$BUILD/tests/hosts/$1"
    holds 'any(.findings[].message; contains("not safe to copy, because") and contains($reason))' --arg reason "$2"
}

@test "the report says why code was left alone" {
    left_alone jump_over_prefix "it jumps into or reads its own instructions"
    left_alone thread_pointer_by_wrfsbase "the program sets its own thread pointer"
}

@test "the report says when a hook was taken out" {
    profile -s version,diverted -- "$BUILD/tests/hosts/rewrites_hooked_entry"
    holds 'message("symbol-refused") | contains("took the hook out, because the program changed the code")'
}

# Outside a function, most of the loop's time would go to allocating its numbers.
@test "node runs untouched, and the report says what is left out" {
    need node
    TACHO_DEBUG=1 profile -- node -e \
        '(x => { for (let i = 0; i < 1e8; i++) x = x / 3 * 1.5 + 1.5; console.log(Math.round(x)) })(1)' 2>err
    [[ $(<out) == 3 ]]
    run ! grep copied err
    holds '.total.flops == null, (message("no-flops") | contains("node"))'
}
