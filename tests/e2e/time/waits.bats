#!/usr/bin/env bats
# Sleep: its call, its caller and its kind, and whose sleep makes the run longer.
# shellcheck disable=SC2016 # $names in single quotes are jq's

load ../../lib/common
load ../../lib/waits

# bats test_tags=slow
@test "each wait has its call, its kind, and the user's function and line, from the first on" {
    profile -- sleeps calls
    time_holds '($own | keys[]) as $name | asleep_in($name) | near($own[$name]; 0.15)'
    time_holds 'def first_of($name): waits_of($name)[0] | [.kind, .call];
        first_of("ask_helper") == ["pipe", "read"], first_of("run_helper") == ["child", "system"],
        first_of("nap") == ["timer", "usleep"], first_of("poll_nothing") == ["timer", "poll"],
        first_of("read_socket") == ["socket", "read"], first_of("wait_on_futex") == ["lock", "futex"],
        first_of("wait_on_condition") == ["lock", "pthread_cond_wait"],
        first_of("print_to_slow_reader") == ["pipe", "write"],
        (waits_of("ask_helper")[0] | .through == "fgets", .line == $line, (.file | endswith("sleeps.c")),
            .calls == 1, (.estimate | not))' --argjson line "$(line_of ask_helper)"
    holds '.elapsed.asleep > 0.7, (.advice | test("^[0-9]+% of the run is asleep: [0-9]+% is asleep "))'
    "$TACHO" report records >table
    grep -E "^ask_helper .* asleep on a pipe: read in fgets, sleeps.c:$(line_of ask_helper)" table
    grep -E '^Elapsed time: .*% asleep' table
}

# bats test_tags=slow
@test "a window has only the waits in it" {
    profile -- sleeps calls
    report --to 0.15
    time_holds '(asleep_in("ask_helper") | . > 0.08, . < 0.151), asleep_in("nap") == 0'
}

# bats test_tags=alone
@test "threads that take turns at a mutex lose that time, and are not said to migrate" {
    need_two_cpus
    profile -- sleeps lock
    time_holds '(asleep_in("update_shared") | near($own.update_shared; 0.15)),
        (.waits[0] | .kind == "lock", .call == "pthread_mutex_lock", .elapsed_share > 0.25),
        any(.causes[]; .cause == "lock" and .function == "update_shared"),
        (found("migrating"), found("mostly-serial") | not)'
}

# bats test_tags=alone
@test "a hooked lock has its callers' waiting, and none of the FLOPs of the thread that holds it" {
    need_two_cpus
    profile -s pthread_mutex_lock -- sleeps lock
    time_holds '.total.flops as $all | region("pthread_mutex_lock") |
        (.asleep_s | near($own.update_shared; 0.2)), (.flops // 0) < 0.01 * $all'
}

# bats test_tags=alone
@test "sleeps too short to be timed one by one are estimated, and calls that never sleep get none" {
    profile -- sleeps short
    time_holds '(asleep_in("doze") | near($own.doze; 0.15)), asleep_in("log_line") < 0.02 * $own.doze,
        threads[0].voluntary_switches as $slept | (waits_of("doze")[0] | .estimate, (.calls | near($slept; 0.3)))'
}

@test "a wait keeps its time when a handler makes a call of its own, or jumps out of it" {
    profile -- sleeps interrupted
    time_holds 'asleep_in("read_until_handler_writes") > 0.08, asleep_in("read_until_jump") > 0.08,
        all(.waits[]; .unfinished | not)'
}

@test "a thread that never wakes has its wait, but neither it nor one that polls is a loss" {
    profile -- sh -c 'sleeps idlers; :'
    time_holds '(waits_of("wait_for_work")[0] | .call == "sem_wait", .unfinished, .seconds > 0.35),
        asleep_in("watch_progress") > 0.2'
    # Until the worker gets a CPU for the first time, the sleep is all that there is.
    report --from "$(jq '.total.wall_s - ([.processes[].threads[]] | max_by(.cpu_s).wall_s)' report.json)"
    holds '.elapsed.asleep < 0.1, all(.waits[]; .elapsed_share < 0.1)'
}

# bats test_tags=alone
@test "a main thread that keeps its workers waiting is a loss, however brief the rounds" {
    need_two_cpus
    profile -- sleeps stall
    time_holds '.total.wall_s as $wall | .waits[0] | .function == "fetch_input",
        (.elapsed_share | near($own.fetch_input / $wall; 0.25))'
}

# bats test_tags=alone
@test "a sleep in OpenMP's own futex is found by the thread that it waits for" {
    need_two_cpus
    fixture uneven_barrier -g -fopenmp
    OMP_WAIT_POLICY=passive profile -- ./uneven_barrier
    time_holds '([.waits[] | select(.kind == "openmp" and (.function // "" | test("step"))).seconds] | add | near($own; 0.25)),
        .elapsed.asleep < 0.1'
}

@test "a sleep inside MPI is MPI's, and goes to the function that called that" {
    fixture late_rank -g -DAS_LIBRARY -shared -fPIC -o libmpi.so
    fixture late_rank -g -L. -lmpi -Wl,-rpath,"$PWD"
    profile -- ./late_rank
    holds '.waits[0] | .kind == "mpi", .function == "exchange", .through == "MPI_Barrier", .seconds > 0.25'
}

# bats test_tags=slow
@test "compare ranks a longer wait with the functions" {
    "$TACHO" run -q -o a -- sleeps interrupted >out
    profile -- sleeps calls
    "$TACHO" compare --format json a records >comparison.json
    json=comparison.json holds '(.waits | map(.change_s | fabs) | . == (sort | reverse)),
        (.waits[] | select(.name == "ask_helper, asleep on a pipe").change_s | . > 0.05, near($lost; 0.02))' \
        --argjson lost "$(jq '.total.wall_s * ([.waits[] | select(.function == "ask_helper" and
            .kind == "pipe").elapsed_share] | add)' report.json)"
    # On a crowded machine, another wait may have grown more.
    "$TACHO" compare a records | grep -E "^$(jq -r '.waits[0].name' comparison.json) +wait "
}

@test "with no samples no wait is timed, and the report has the sleep but says no more" {
    profile -i 0 -- sleeps interrupted
    holds 'is_null("waits"), (.elapsed.asleep_on | is_null("pipe")), threads[0].asleep_s > 0.15'
}
