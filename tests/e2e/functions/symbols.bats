#!/usr/bin/env bats
# --symbols and tacho symbols.
# shellcheck disable=SC2016 # $names in single quotes are jq's

load ../../lib/common

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    fixture library -shared -fPIC -o liblinked.so
    fixture library -shared -fPIC -DENTRY=plugin_step -o plugin.so
    fixture callers "$PWD/liblinked.so"
    fixture callers "$PWD/liblinked.so" -fno-plt -no-pie -o callers-no-plt
    fixture callers "$PWD/liblinked.so" -s -o callers-stripped
}

# hook SYMBOLS [PROGRAM]: profiles it, and checks its results.
hook() {
    cp "$BATS_FILE_TMPDIR"/{callers*,plugin.so} .
    profile -s "$1" -- "./${2:-callers}"
    [[ $(<out) == "42 252.5" ]]
}

@test "a static function in the executable has calls, time and a clock" {
    hook step_static
    holds '.regions | length == 1'
    holds 'region("step_static") | .calls == 5, .wall_s >= 0.2, (.cpu_s | near(0.2; 0.2)), .ghz > 0.2'
}

@test "a function in libc" {
    hook strtod
    holds 'region("strtod").calls == 1000'
}

# bats test_tags=slow
@test "a function in a library loaded at start, with and without a PLT" {
    hook linked_step
    holds 'region("linked_step").calls == 4'
    hook linked_step,step_static callers-no-plt
    holds 'region("linked_step").calls == 4, region("step_static").calls == 5'
}

@test "a function in a library that is loaded, unloaded and loaded again" {
    hook plugin_step
    holds 'region("plugin_step").calls == 6, (found("symbol-not-found") | not)'
}

@test "a glob gives a region for each function that it matches" {
    hook 'step_*,*_step'
    holds '[.regions[] | {(.name): .calls}] | add ==
        {step_static: 5, step_exported: 3, linked_step: 4, plugin_step: 6}'
}

@test "a function named twice is counted once" {
    hook 'step_static,step_s*,step_static'
    holds '[.regions[].calls] == [5]'
}

@test "nested regions each hold their own time" {
    hook main,step_static
    holds 'region("main").calls == 1, (region("main").cpu_s | near(0.43; 0.2)),
        (region("step_static").cpu_s | near(0.2; 0.2))'
}

# bats test_tags=slow
@test "a region covers every thread that worked while it was open" {
    fixture team
    profile -s run_team -- ./team 2 0.3
    holds 'region("run_team") | .calls == 1, (.cpu_s | near(0.9; 0.1)),
        (.threads | length == 3, all((.cpu_s | near(0.3; 0.15)) and .ghz > 0.2))'
}

@test "not found, refused and never called are three messages" {
    hook no_such_function,_setjmp,never_called
    holds '.regions == []'
    holds 'message("symbol-not-found") | test("no_such_function was not found"), (test("setjmp|never_called") | not)'
    holds 'message("symbol-refused") | test("_setjmp was refused because it returns twice")'
    holds 'message("symbol-never-called") | test("never_called was hooked but never called")'
}

@test "a near miss is answered with the name that exists" {
    hook STEP_STATIC
    holds 'message("symbol-not-found") | contains("Did you mean step_static?")'
}

@test "a stripped program's own functions are not found, and its libraries' are" {
    hook step_static,linked_step callers-stripped
    holds '(message("symbol-not-found") | test("step_static.*stripped")), region("linked_step").calls == 4'
}

@test "a symbol is not missing just because the wrapper shell lacks it" {
    fixture team
    profile -s run_team -- sh -c './team 0 0.05; ./team 0 0.05; :'
    holds 'region("run_team").calls == 2, (found("symbol-not-found") | not)'
}

@test "every function in the program and its libraries can be asked for at once" {
    hook '*'
    holds 'region("step_static").calls == 5, region("plugin_step").calls == 6'
}

@test "past the limit of open calls every call is still counted, and the limit is stated" {
    local level
    {
        echo 'int level_0(void) { return 0; }'
        for level in {1..40}; do
            echo "int level_$level(void) { return level_$((level - 1))() + 1; }"
        done
        echo 'int main(void) { return level_40() != 40; }'
    } | cc -O0 -x c -o deep -
    profile -s 'level_*' -- ./deep
    holds '(.regions | length == 41, all(.calls == 1)), (message("limit-reached") | contains("32"))'
}

@test "tacho symbols lists what a file defines, filtered by a glob" {
    ends_with 0 "$TACHO" symbols "$BATS_FILE_TMPDIR/callers" 'step_*'
    [[ $(xargs <out) == "step_exported hookable step_static hookable" ]]
    ends_with 0 "$TACHO" symbols "$BATS_FILE_TMPDIR/callers"
    says out "never_called hookable"
    says out "_start refused because"
    omits out linked_step
}

@test "tacho symbols finds a command on PATH, and says which routines give FLOPs" {
    PATH=$WORKLOADS:$PATH ends_with 0 "$TACHO" symbols linpack main
    says out "main hookable"
    ends_with 0 "$TACHO" symbols "$(cc -print-file-name=libopenblas.so)" dgesv_
    says out "dgesv_ hookable, with FLOPs"
}

@test "tacho symbols explains an empty list and an unreadable file" {
    ends_with 0 "$TACHO" symbols "$BATS_FILE_TMPDIR/callers-stripped" 'step_*'
    says err stripped
    echo text >text
    head -c 200 "$BATS_FILE_TMPDIR/callers" >truncated
    mkfifo pipe
    for file in text missing . pipe truncated; do
        ends_with 1 timeout 20 "$TACHO" symbols "$file"
        says err "cannot read $file"
    done
}
