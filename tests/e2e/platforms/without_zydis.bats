#!/usr/bin/env bats
# A tacho that was built without Zydis measures what it can, and says what it cannot and why.
# tests/install/meson.build links this one; tests/install/run configures and builds real ones.

load ../../lib/common

REASON='tacho was built without Zydis 4; use the bundle, or rebuild with Zydis 4'

setup_file() {
    [[ $HOSTTYPE == x86_64 ]] || skip "Zydis is for x86-64"
    export TACHO=$BUILD/tests/install/tacho
}

@test "without Zydis, time and the clock are measured, and FLOPs are n/a" {
    profile -- "$WORKLOADS/kernels-O2-double" nbody 0.2
    holds '.total | .ghz > 0.2 and .cpu_s > 0.1 and .flops == null'
    holds 'message("no-flops") | contains("--total-flops") and (contains("--flops code") | not)'
    "$TACHO" report records >table
    says table "Kinds of code, hooks, and FLOPs from BLAS calls or code are n/a"
    says table "$REASON"
    ends_with 0 "$TACHO" --version
    says out "Zydis n/a: $REASON"
}

@test "without Zydis, what needs it is refused with the reason and the remedy" {
    profile --flops code --symbols main -- "$WORKLOADS/kernels-O2-double" nbody 0.1
    holds '.total.flops == null and .regions == []'
    # shellcheck disable=SC2016 # jq expands this
    holds 'message("no-code-count", "symbol-refused") | contains($reason)' --arg reason "$REASON"

    profile --flops blas -- "$WORKLOADS/linpack" 300
    # shellcheck disable=SC2016 # jq expands this
    holds '.total.flops == null and (message("symbol-refused") | contains($reason))' \
        --arg reason "$REASON"

    ends_with 1 "$TACHO" symbols "$WORKLOADS/linpack"
    says err "$REASON"
}
