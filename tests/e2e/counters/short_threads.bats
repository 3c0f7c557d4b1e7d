#!/usr/bin/env bats
# Threads that come and go take over each other's state and event sets, and must inherit nothing.

load ../../lib/common

# counts_own_faults EVENTS: a thread has a few faults more than its name says, for its stack.
counts_own_faults() {
    need_papi
    fixture page_faults
    profile -e "$1" -- ./page_faults
    # shellcheck disable=SC2016 # the variable is jq's
    holds '[threads[] | select(.name != "page_faults")] | length == 108,
        (.[] | (.events["perf::PAGE-FAULTS"] - (.name | tonumber)) as $more | $more >= 0, $more < 50)'
}

@test "each thread counts its own event, from zero, in a forked child too" {
    counts_own_faults perf::PAGE-FAULTS
}

@test "each thread counts its own group of events" {
    counts_own_faults perf::TASK-CLOCK,perf::PAGE-FAULTS,perf::MINOR-FAULTS
    holds 'threads[].events | .["perf::TASK-CLOCK"] > 0,
        .["perf::MINOR-FAULTS"] <= .["perf::PAGE-FAULTS"]'
}

@test "the table of events says how many threads it leaves out" {
    need_papi
    fixture team
    profile -e perf::TASK-CLOCK -- ./team 10 0.03
    "$TACHO" report records >table
    says table "Busy threads folded: 3. See --all."
}

@test "a brief thread has the name that it gave itself" {
    local way
    fixture named_thread
    for way in pthread prctl syscall; do
        profile -- ./named_thread "$way" 0
        holds "[threads[].name] | sort == [\"named_thread\", \"$way\"]"
    done
    profile -- ./named_thread proc 0.003
    holds '[threads[].name] | sort == ["named_thread", "proc"]'
}

# bats test_tags=slow
@test "brief threads leave no timers to pile up" {
    (ulimit -i 1500 && profile -- "$WORKLOADS/costs" threads)
    holds '(threads | length == 3001), (found("no-samples") | not)'
}
