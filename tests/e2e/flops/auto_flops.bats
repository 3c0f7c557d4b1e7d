#!/usr/bin/env bats
# With no option, FLOPs are counted wherever they are, and once. accuracy/counts.bats has more kinds.
# shellcheck disable=SC2016 # $names in single quotes are jq's

load ../../lib/common

setup_file() {
    fixtures_on_path reloader
    fixture mixed_work -O2 -lopenblas -o "$BATS_FILE_TMPDIR/mixed_work"
}

@test "a program with only BLAS calls, or only integers, is never copied" {
    OPENBLAS_NUM_THREADS=2 TACHO_DEBUG=1 profile -- mixed_work products 2>err
    holds '.total.flops | near($truth; 1e-9)' --argjson truth "$(<out)"
    omits err copied
    TACHO_DEBUG=1 profile -- mixed_work integers 2>err
    omits err copied
    holds '.total.flops == null'
}

# bats test_tags=slow
@test "a worker's part of a call is counted once, though another thread's call ends as it begins" {
    fixture pooled_blas -O2 -shared -fPIC -o libpooled.so
    fixture racing_callers -O2 "$PWD/libpooled.so"
    profile -- ./racing_callers
    holds '.total.flops | . <= $truth and . > 0.9 * $truth' --argjson truth "$(<out)"
}

# bats test_tags=slow
@test "auto counts a tiny function in turns and says so, while --flops code is exact" {
    profile -- mixed_work tiny
    holds '(.total | .flops_bound == "estimate", .flops_error > 0, (.flops | near($truth; 0.25))),
        .functions[0].flops_bound == "estimate", (message("flops-estimate") | test("good to [0-9]+%.*--flops code"))' \
        --argjson truth "$(<out)"
    profile_twice --flops code -- mixed_work tiny
    holds '.total.flops | near($truth; 0.1)' --argjson truth "$(<out)"
    second_pass_is_exact
}

# bats test_tags=slow
@test "tiny BLAS calls bypass their hook in turns and are counted once, unless they are to be timed" {
    export OPENBLAS_NUM_THREADS=1
    fixture tiny_products -O2 -lopenblas
    profile -- ./tiny_products
    holds '(.total | .flops_bound == "estimate", (.flops | near($truth; 0.02))), (region("dgemm_").calls | near(6e6; 0.001))' \
        --argjson truth "$(<out)"
    profile -s dgemm_ -- ./tiny_products
    holds 'region("dgemm_") | .calls == 6e6, .flops == $truth' --argjson truth "$(<out)"
}

# bats test_tags=slow
@test "--flops light copies nothing" {
    TACHO_DEBUG=1 profile --flops light -- mixed_work x87 2>err
    omits err copied
    holds '.total.flops == null'
}

@test "a known generator's code is counted in brief calls, through rewriting and freeing" {
    fixture generator_library -shared -fPIC -o libmkl_imitation.so
    profile -- reloader ./libmkl_imitation.so
    [[ $(<out) == 300001000 ]]
    holds '.total.flops | near(6e8; 0.12)'
}

# bats test_tags=slow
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
# bats test_tags=slow
@test "node runs untouched, and the report says what is left out" {
    need node
    TACHO_DEBUG=1 profile -- node -e \
        '(x => { for (let i = 0; i < 1e8; i++) x = x / 3 * 1.5 + 1.5; console.log(Math.round(x)) })(1)' 2>err
    [[ $(<out) == 3 ]]
    omits err copied
    holds '.total.flops == null, (message("no-flops") | contains("node"))'
}
