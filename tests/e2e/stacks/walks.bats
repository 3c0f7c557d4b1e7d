#!/usr/bin/env bats
# Every sample has its stack, or says why it was cut. Nothing here is built with frame pointers.
# shellcheck disable=SC2016 # $names in single quotes are jq's

load ../../lib/common
load ../../lib/stacks

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    caller_fixture call_paths
    export PATH=$PWD:$PATH
}

has_the_four_ways() {
    stacks_hold '.stacks.whole_share > 0.999, share("^_start;.*;main;") > 0.97,
        (share("main;four_ways;direct;work") | near(0.4; 0.1)),
        (share("four_ways;outer;inlined;work") | near(0.3; 0.1)),
        (share("four_ways;sorted;.*order;work") | near(0.2; 0.15)),
        (share("four_ways;signalled;.*\\[signal\\];handler;work") | near(0.1; 0.3)),
        (named("direct") | (.total_s | near(0.4; 0.1)), .own_s < 0.01)'
}

# bats test_tags=slow
@test "one function is reached directly, inlined, through the C library and from a handler" {
    profile_stacks -- call_paths four_ways
    has_the_four_ways
}

# bats test_tags=slow
@test "hooks and counted copies leave no frame of their own, and hide none" {
    profile_stacks --flops code -s direct,outer,order,handler,work -- call_paths four_ways
    holds 'region("work").calls == 4'
    has_the_four_ways
    omits folded -i -e tacho -e 'generated code'
}

@test "a walk leaves a signal stack, and a handler that holds samples back still has its time" {
    profile_stacks -- call_paths signal_stack
    stacks_hold 'def handler: "signalled;.*\\[signal\\];handler";
        (seconds("main;signal_stack;\(handler)$") | near(0.1; 0.3)),
        (seconds("main;signal_stack;\(handler);work") | near(0.1; 0.3)), named("handler").own_s > 0.07'
}

@test "a coroutine's stack begins with its function" {
    profile_stacks -- call_paths coroutine
    stacks_hold 'share("^[^;]*;sorted;.*order;work") > 0.9, .stacks.whole_share > 0.97'
}

@test "a walk leaves the vdso" {
    profile_stacks -- call_paths clock_reader
    stacks_hold 'share("main;clock_reader") > 0.95, .stacks.whole_share > 0.999,
        (.library_times[0] | .activity == "clock", .call == "clock_gettime", .share > 0.5)'
}

@test "deep recursion keeps both its ends" {
    profile_stacks -- call_paths recursion
    stacks_hold 'def deep: "descend;(descend;)+\\[frames left out\\];(descend;)+";
        seconds("main;recursion;first_descent;\(deep)sorted;.*work") > 0.17,
        seconds("main;recursion;second_descent;\(deep)direct;work") > 0.25,
        seconds("first_descent.*direct|second_descent.*sorted") == 0,
        (named("descend").total_s | near(0.6; 0.1))'
}

@test "a damaged stack is shown as cut, with the frames that are sound" {
    [[ $HOSTTYPE == x86_64 ]] || skip "the fixture knows x86-64's frames"
    profile_stacks -- call_paths damaged
    stacks_hold 'share("^\\[cut: damaged stack\\];damaged;work") > 0.9, .stacks.cut["damaged-stack"] > 0.9'
    "$TACHO" report --tree records >out
    says out '100% are cut by a stack that does not hold what its unwind table says'
}

@test "a kernel with no unwind table has its caller, and not one that has returned" {
    [[ $HOSTTYPE == x86_64 ]] || skip "the fixture is x86-64 code"
    caller_fixture bare_code
    profile_stacks -- ./bare_code kernel
    stacks_hold 'share("main;driver;kernel$") > 0.9, share("decoy;.*kernel") == 0'
    profile_stacks -- ./bare_code dispatched
    stacks_hold 'share("main;dispatcher;kernel$") > 0.9'
}

@test "so it has when it was reached by a jump" {
    [[ $HOSTTYPE == x86_64 ]] || skip "the fixture is x86-64 code"
    caller_fixture bare_code -foptimize-sibling-calls
    profile_stacks -- ./bare_code kernel
    stacks_hold 'share(";main;.*kernel$") > 0.9, share("decoy;.*kernel") == 0'
}

@test "generated code has its caller, with a frame pointer or without" {
    [[ $HOSTTYPE == x86_64 ]] || skip "the fixture is x86-64 code"
    local kind
    caller_fixture bare_code
    for kind in framed frameless; do
        profile_stacks -- ./bare_code $kind
        stacks_hold 'share("main;run_generated;generated code$") > 0.9'
    done
}

# in_both_teams THREADS
in_both_teams() {
    stacks_hold "(seconds(\"main;predict;sweep;.*work\") | near(0.4 * $1; 0.1)),
        (seconds(\"main;correct;sweep;.*work\") | near(0.2 * $1; 0.15)),
        (named(\"predict\").total_s > 0.36 * $1)"
}

# bats test_tags=slow
@test "OpenMP's workers are under the call that gave them the work, with libgomp and libomp" {
    local library
    caller_fixture two_teams -fopenmp
    clang -O2 -g -fopenmp -fno-inline -fno-optimize-sibling-calls -w -o llvm_teams "$PROGRAMS/stacks/two_teams.c"
    for library in two_teams llvm_teams; do
        OMP_WAIT_POLICY=passive profile_stacks -- ./$library
        in_both_teams 2
        OMP_WAIT_POLICY=passive profile_stacks -- ./$library resting-master
        in_both_teams 1
    done
}

# Without hooks, only its own samples show where the master is, and it has none while it is queued.
# bats test_tags=slow,alone
@test "so are OpenBLAS's, with hooks or without" {
    need_two_cpus
    local mode
    caller_fixture blas_callers -lopenblas
    for mode in blas off; do
        OPENBLAS_NUM_THREADS=2 profile --flops $mode -- ./blas_callers
        stacks --thread "$(jq '.processes[0].threads[1].tid' report.json)"
        stacks_hold 'seconds("main;factor;multiply;.*kernel") > 0.9 * seconds("kernel"), seconds("kernel") > 0.02'
    done
}

# bats test_tags=slow
@test "the stacks of LAMMPS, R and numpy are whole, and LAMMPS's output takes what its timer says" {
    need lmp Rscript
    export OMPI_MCA_btl=self OMPI_MCA_oob_tcp_if_include=lo OPENBLAS_NUM_THREADS=1
    profile_stacks -- lmp -in "$PROGRAMS/stacks/text_dump.lammps" -log none
    stacks_hold '.stacks.whole_share > 0.97, (seconds("Dump::write") / $output_share /
            seconds("Verlet::run") | near(1; 0.15)),
        (.library_times[0] | .activity == "formatting", (.function | test("Dump")))' \
        --argjson output_share "$(awk '$1 == "Output" { print $NF / 100 }' out)"
    profile_stacks -- Rscript -e 'f <- function(n) if (n < 2) n else f(n - 1) + f(n - 2); x <- f(25); x <- svd(matrix(runif(250000), 500))'
    stacks_hold '.stacks.whole_share > 0.97, share("run_Rmainloop;.*dgesdd;") > 0.05'
    profile_stacks -- /usr/bin/python3 -c 'import numpy as n; n.linalg.svd(n.random.rand(700, 700))'
    stacks_hold '.stacks.whole_share > 0.97, share("<module>;.*dgesdd;") > 0.2'
}
