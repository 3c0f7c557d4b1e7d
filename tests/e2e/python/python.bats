#!/usr/bin/env bats
# Python's frames, and what a report makes of them. PYTHON names another interpreter than the
# system's: see tests/python/run.
# shellcheck disable=SC2016 # $names in single quotes are jq's

load ../../lib/common
load ../../lib/stacks

PYTHON=${PYTHON:-/usr/bin/python3}
SCRIPTS=$PROGRAMS/python
export OPENBLAS_NUM_THREADS=1

teardown() {
    [[ -z ${pid-} ]] || { kill -9 "$pid" && wait "$pid"; } 2>/dev/null || true
}

# setting NAME: of the interpreter's build.
setting() {
    "$PYTHON" -c 'import sys, sysconfig; print(sysconfig.get_config_var(sys.argv[1]) or "")' "$1"
}

# line_of TEXT [SCRIPT]: prints the number of the line that is marked with it.
line_of() {
    grep -n "# $1\$" "$SCRIPTS/${2:-ways.py}" | cut -d : -f 1
}

# python_holds CLAIMS [JQ_OPTION...]: like holds.
python_holds() {
    holds 'def python($name): some(.functions[] | select(.language == "python" and .name == $name); $name);
        def line($number): some(.lines[] | select(.line == $number); "line \($number)");
        '"$1" "${@:2}"
}

@test "the layout is that of the interpreter's own headers" {
    local headers
    headers=$(setting INCLUDEPY)
    fixture check_layout -w -I "$headers" -I "$headers/internal/mimalloc" -I "$TOP/preload" \
        "$TOP/preload/python/layouts.c"
    ./check_layout
}

# bats test_tags=slow
@test "Python's frames are in order with the native ones, however a function is reached" {
    profile_stacks -- "$PYTHON" "$SCRIPTS/ways.py" by_{built_in,library,generator,coroutine,class,thread,worker,recursion}
    stacks_hold '(";<module>;by_built_in;key", ";by_library;.*;ffi_call;.*;qsort[^;]*;.*;order",
        ";by_generator;produce", ";by_coroutine;.*;task", ";by_class;(Größe.)?__init__;(Größe.)?計算",
        ";start_thread;.*;in_thread", ";by_worker;.*;in_worker",
        ";<module>;by_recursion;descend;.*;\\[frames left out\\];.*;descend") as $way |
        seconds($way + ";spin($|;)") | near(0.25; 0.25)'
    stacks_hold 'seconds("<module>.*_PyEval_EvalFrame") == 0, .stacks.cpu_s as $all |
        ([.functions[].own_s // 0] | add | near($all; 1e-3))'
    "$TACHO" report --callers spin records >out
    grep -E "└ by_built_in .* ways.py:$(line_of 'the line of by_built_in')$" out
}

@test "a function that takes the address of one that was freed has its own name" {
    profile_stacks -- "$PYTHON" "$SCRIPTS/ways.py" by_new_code
    stacks_hold 'seconds(";made_other;") > 0.1, seconds(";made_first;") > 0.1'
}

@test "the default report has the user's functions, and the interpreter as the cause, with its line" {
    cp "$SCRIPTS/ways.py" .
    profile -- "$PYTHON" ways.py by_class by_generator by_built_in
    python_holds 'any(.causes[]; .cause == "interpreter" and .function == "spin" and .line == $line and .saving > .share / 2),
        (python("spin") | .bound == "interpreter", (.interpreter_s | near(0.75; 0.2)), (.file | endswith("/ways.py"))),
        (python("by_class").total_s | near(0.25; 0.25))' --argjson line "$(line_of 'the line of spin')"
    "$TACHO" report records | tee out
    grep -E "^spin .* ways.py:$(line_of 'the line of spin')$" out
    [[ $(grep -c '^\[imports\]' out) == 1 ]]
    omits out -E '_Py|importlib|_find_and_load'
    (($(wc -l <out) <= 40))

    "$TACHO" report --source spin records >out
    grep -E '^ +15 +[0-9.]+ .* for _ in range' out
    "$TACHO" report --format pprof records | gunzip >out
    says out by_generator
    rm ways.py
    "$TACHO" report --format html records >out
    says out '"label":"by_generator"'
    "$TACHO" report --source spin records >out
    says out 'This file cannot be read here'
}

@test "a long built-in is native, and not the interpreter's fault" {
    profile -- "$PYTHON" "$SCRIPTS/ways.py" sort_numbers
    python_holds '(python("sort_numbers") | line($line) | .calls == "built-ins", .native_s > 0.7 * .cpu_s),
        ([.causes[] | select(.cause == "interpreter" and .share > 0.3)] == [])' \
        --argjson line "$(line_of 'the line of sort_numbers')"
}

@test "each line has its own waits" {
    profile -- "$PYTHON" "$SCRIPTS/ways.py" nap
    python_holds '(python("nap") | (line($first).asleep_s | near(0.1; 0.3)), (line($first + 1).asleep_s | near(0.3; 0.2))),
        (.waits[0] | .function == "nap", .line == $first + 1, .kind == "timer" or .kind == "pipe")' \
        --argjson first "$(line_of 'the first line of nap')"
}

@test "lines that call BLAS through the same native frames each have their exact FLOPs" {
    profile --flops blas -- "$PYTHON" "$SCRIPTS/products.py" multiply
    python_holds 'python("multiply") | .total_flops == 30 * (2 * 64e6 + 101 * 2 * 8e3),
        (line($large) | .flops == 30 * 2 * 64e6, (.calls | test("dgemm")), .interpreter_s < 0.1 * .cpu_s),
        line($large + 2).flops == 3000 * 2 * 8e3, line($large + 3).flops == 30 * 2 * 8e3' \
        --argjson large "$(line_of 'the large product' products.py)"
    "$TACHO" report --source multiply records >out
    grep -A 1 -E ' 3\.840 .* large @ large' out | grep '↳ .*dgemm'

    profile --flops off -- "$PYTHON" "$SCRIPTS/products.py" multiply
    python_holds 'python("multiply") | line($large).calls | test("dgemm")' \
        --argjson large "$(line_of 'the large product' products.py)"

    profile --flops blas -- "$PYTHON" "$SCRIPTS/products.py" in_thread
    python_holds 'python("multiply") | line($large).flops | near(30 * 2 * 64e6; 0.2)' \
        --argjson large "$(line_of 'the large product' products.py)"
}

# bats test_tags=alone
@test "threads that take turns at the GIL are told so, on one CPU too" {
    [[ -z $(setting Py_GIL_DISABLED | tr -d 0) ]] || skip "this build has no GIL"
    need_two_cpus
    for cpus in "$(taskset -cp $$ | sed 's/.* //')" "$(first_cpu)"; do
        profile -- taskset -c "$cpus" "$PYTHON" "$SCRIPTS/ways.py" take_turns
        holds '(message("gil") | test("^2 threads took turns at .* in spin")),
            any(.waits[]; .kind == "gil" and .function == "spin"),
            (found("shared-core"), found("mostly-serial"), found("few-cpus") | not)'
    done
}

# bats test_tags=alone
@test "workers that each start a full pool of BLAS threads are told so" {
    need_two_cpus
    local cpus
    cpus=$(first_cpu),$(last_cpu)
    OPENBLAS_NUM_THREADS=2 profile -- taskset -c "$cpus" "$PYTHON" "$SCRIPTS/products.py" in_workers
    holds '(message("crowded-pools") | test("^3 processes .* 6 threads on 2 CPUs.* OPENBLAS_NUM_THREADS=1")),
        (found("shared-core"), found("run-queue-wait") | not)'
    profile -- taskset -c "$cpus" "$PYTHON" "$SCRIPTS/products.py" in_workers
    holds 'found("crowded-pools") | not'
}

@test "-s on a Python name says what to use instead" {
    profile -s by_class -- "$PYTHON" "$SCRIPTS/ways.py" by_class
    holds 'message("symbol-not-found") | test("by_class is a Python function.*--source by_class")'
}

@test "compare finds the Python function that changed" {
    "$TACHO" run -q -o before -- "$PYTHON" "$SCRIPTS/ways.py" by_class
    "$TACHO" run -q -o after -- "$PYTHON" "$SCRIPTS/ways.py" by_class sort_numbers
    "$TACHO" compare --format json before after >report.json
    holds '.functions[0] | .name == "sort_numbers", .change_s > 0.5'
}

@test "top shows the Python function that runs, and the line that waits" {
    mkfifo input
    exec 5<>input
    LD_PRELOAD=$LIBTACHO TACHO_OUTPUT=records "$PYTHON" "$SCRIPTS/ways.py" until_told <input >stages 3>&- &
    pid=$!
    await stages
    "$TACHO" top --format json --interval 0.5 records >report.json
    holds '.runs[0].processes[0].function == "spin"'
    : >stages
    touch told
    await stages
    "$TACHO" top --format json --interval 0.5 records >report.json
    holds '.runs[0].processes[0].threads[0].blocked | .function == "until_told", .line == $line' \
        --argjson line "$(line_of 'the line of until_told')"
}

@test "a program that embeds Python has its own frames around the script's" {
    local folder
    folder=$(setting LIBDIR)
    fixture embedding -g -fno-optimize-sibling-calls -isystem "$(setting INCLUDEPY)" -L "$folder" \
        -Wl,-rpath,"$folder" "-lpython$(setting LDVERSION)"
    PYTHONHOME=$(setting base) PYTHONPATH=$SCRIPTS profile_stacks -- ./embedding
    stacks_hold '(seconds(";main;run_script;<module>;outer;host_work;spin($|;)") | near(0.5; 0.2)),
        (.functions[] | select(.name == "spin" and .language == "python").total_s | near(0.25; 0.25))'
}

@test "a command's script and -m stand for the package that they start" {
    mkdir -p bin lib/site-packages/tool
    cp "$SCRIPTS/ways.py" lib/site-packages/tool
    echo 'from tool.ways import by_class; by_class()' | tee bin/tool >lib/site-packages/tool/__main__.py
    for command in "$PWD/bin/tool" "-m tool"; do
        # shellcheck disable=SC2086 # it is several words
        PYTHONPATH=$PWD/lib/site-packages profile -- "$PYTHON" $command
        "$TACHO" report records >out
        grep -E '^spin ' out
    done
}

@test "a build that tacho does not know has native frames, and one line that says so" {
    [[ $(ldd "$PYTHON") != *libpython* ]] || skip "this interpreter is a library"
    LC_ALL=C sed 's/\x00PyCode_Type\x00/\x00PyCode_Tipe\x00/' "$PYTHON" >python3
    chmod +x python3
    PYTHONHOME=$(setting base) profile_stacks -- ./python3 -c 'for _ in range(20000000): pass'
    stacks_hold '(message("unknown-python") | test("^Python.s frames are n/a for this build of Python 3.[0-9]+: [^:]*$")),
        share("_PyEval_EvalFrameDefault") > 0.8, all(.functions[]; .language | is_null),
        any(.causes[]; .cause == "interpreter")'
}

# bats test_tags=slow
@test "Python ends as it does alone while its daemon threads are at work" {
    for _ in 1 2 3 4 5; do
        ends_with 0 "$TACHO" run -q -o records -- "$PYTHON" "$SCRIPTS/daemons.py"
        says out "done"
    done
}
