#!/usr/bin/env bats
# numba's functions. PYTHON must have it: see ./run.

load ../lib/common

@test "a function that numba has compiled has its name and its FLOPs, under the line that calls it" {
    profile -- "$PYTHON" "$TESTS/apps/numba_pairs.py"
    holds '(.functions[] | select(.display_name == "squared_distances").flops | near(24e9; 0.05)),
        any(.functions[] | select(.name == "<module>").lines[]; .calls == "squared_distances")'
}
