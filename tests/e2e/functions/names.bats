#!/usr/bin/env bats
# Names as people write them, and where they come from.
# shellcheck disable=SC2016 # $names in single quotes are jq's

load ../../lib/common

# On a busy machine, a thread that spins at a barrier would take more time than the work.
export OMP_WAIT_POLICY=passive

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    c++ -O1 -g -fopenmp -o cxx "$PROGRAMS/functions/cxx_names.cpp"
    fixture one_function -g
    export PATH=$BATS_FILE_TMPDIR:$PATH
}

# calls_are JSON: the regions' calls by display name.
calls_are() {
    holds '[.regions[] | {(.display_name): .calls}] | add == $calls' --argjson calls "$1"
}

# split_off_symbols FILE DEBUG_FILE [OBJCOPY_OPTION...]
split_off_symbols() {
    mkdir -p "$(dirname "$2")"
    objcopy --only-keep-debug "$1" "$2"
    objcopy --strip-all "${@:3}" "$1"
}

@test "C++ functions are hooked and shown as in the source" {
    profile -s 'Mesh::relax(int, double),grid::Mesh::operator()' -s 'scale<double, 3> hidden' -- cxx
    calls_are '{"grid::Mesh::relax(int, double)": 2, "grid::Mesh::operator()(int, int) const": 4,
        "grid::scale<double, 3>(double)": 5, "grid::(anonymous namespace)::hidden()": 6}'
    holds 'region("_ZN4grid4Mesh5relaxEid").calls == 2, all(.findings[]; .code | startswith("symbol") | not)'
    holds '.functions[0] | .display_name == "grid::Mesh::relax(int, double)", .line == 21,
        (.file | endswith("/programs/functions/cxx_names.cpp")), (.name | startswith("_ZN4grid4Mesh5relaxEid"))'
    for format in table html trace; do
        "$TACHO" report --format "$format" records >shown
        says shown "Mesh::relax"
    done
    "$TACHO" compare records records >shown
    says shown "Mesh::relax"
}

@test "a bare name means every overload and instance, with no tacho run and behind a script" {
    LD_PRELOAD=$LIBTACHO TACHO_OUTPUT=records TACHO_SYMBOLS='relax,grid::sc*' sh -c 'cxx; :'
    report
    calls_are '{"grid::Mesh::relax(int, double)": 2, "grid::Mesh::relax(float)": 3,
        "grid::scale<double, 3>(double)": 5, "grid::scale<float, 3>(float)": 1}'
}

@test "an inlined function is still hooked by its OpenMP body, once for a team" {
    profile -s inlined -- cxx
    calls_are '{"inlined()": 7}'
    holds 'message("symbol-split") | contains("only its OpenMP constructs")'
}

# bats test_tags=slow
@test "clang's nameless OpenMP body is shown under its parent" {
    need clang++
    clang++ -O1 -g -fopenmp -o clang-cxx "$PROGRAMS/functions/cxx_names.cpp"
    profile -- ./clang-cxx
    holds 'any(.functions[]; .display_name == "grid::Mesh::relax(int, double)" and .share > 0.2 and .line == 21)'
}

@test "Fortran procedures are hooked in any letter case" {
    need gfortran
    gfortran -O0 -g -o fortran "$PROGRAMS/functions/fortran_names.f90"
    profile -s 'SOLVER::Sweep,OUTSIDE,Inside' -- ./fortran
    calls_are '{"solver::sweep": 3, "outside": 1, "inside": 2}'
    holds '.functions[0] | .name == "__solver_MOD_sweep", .display_name == "solver::sweep", .line == 4'
}

@test "calls of a function's .part are its calls" {
    FIXTURE_CC=gcc fixture split_function -O2
    nm split_function | grep 'smooth\.part\.0'
    profile -s smooth -- ./split_function
    calls_are '{"smooth": 7}'
    holds 'message("symbol-split") | contains("lower bound")'
    profile -s smooth.part.0 -- ./split_function
    calls_are '{"smooth.part.0": 7}'
}

# bats test_tags=slow
@test "a name of thousands of characters works in C and in C++" {
    local name
    name=$(printf 'long%.0s' {1..2000})
    fixture one_function "-DWORK=$name" -o c
    profile -s "$name" -- ./c
    holds 'region($name).calls == 9, .functions[0].name == $name' --arg name "$name"
    objcopy --redefine-sym "$name=_ZN4grid8000${name}El" c mangled
    profile -s "$name(long)" -- ./mangled
    calls_are "{\"grid::$name(long)\": 9}"
}

# bats test_tags=slow
@test "a C++ library that is loaded later is searched too, and named from any directory" {
    fixture library -shared -fPIC -o liblinked.so
    fixture library -shared -fPIC -DENTRY=plugin_step -o plugin.so -Wl,--defsym=_ZN4late4stepEv=plugin_step
    fixture callers "$PWD/liblinked.so"
    ends_with 0 "$TACHO" run -q -o records -s late::step -- ./callers
    [[ ! -s err ]]
    mkdir elsewhere
    (cd elsewhere && "$TACHO" report --format json ../records >../report.json)
    calls_are '{"late::step()": 6}'
    holds 'any(.functions[]; .module == "plugin.so" and (.name | startswith("+") | not))'
}

@test "a wrong name is reported before the job starts, with the nearest and the object" {
    ends_with 0 "$TACHO" run -q -o records -s Mesh::relx,main,printf -- env A=1 cxx
    [[ $(wc -l <err) == 1 ]]
    says err "Mesh::relx matches no function in $BATS_FILE_TMPDIR/cxx or"
    says err "Did you mean grid::Mesh::relax?"
    ends_with 0 "$TACHO" run -q -o records -s 'scale<int, 3>,omp_get_num_thraeds' -- cxx
    says err ", 3>("
    says err "Did you mean omp_get_num_threads, in libgomp"
}

# bats test_tags=slow
@test "behind a script a wrong name is not guessed at, and the report explains it" {
    printf '#!/bin/bash\n%s\none_function\n' "$BUSY_SHELL;$BUSY_SHELL" >script
    chmod +x script
    ends_with 0 "$TACHO" run -q -o records -s crunsh -- ./script
    [[ ! -s err ]]
    ends_with 0 "$TACHO" run -q -o other -s crunch -- sh -c one_function
    [[ ! -s err ]]
    report
    holds 'message("symbol-not-found") | test("in /.*/one_function or.*Did you mean crunch\\?")'
}

@test "a stripped program's function is not mistaken for libc's of that name" {
    fixture one_function -DWORK=advance -s -o stripped
    profile -s advance -- ./stripped
    holds 'message("symbol-never-called") | test("found in libc.*stripped, which is stripped")'
}

@test "stripped code is named by the start of its function" {
    strip -o stripped "$BATS_FILE_TMPDIR/one_function"
    profile -- ./stripped
    holds '.functions[0] | .name == $start, .share > 0.9, .file == null, .line == null' --arg start \
        "$(printf '+%#x' "0x$(nm "$BATS_FILE_TMPDIR/one_function" | awk '$3 == "crunch" { print $1 }')")"
}

# bats test_tags=slow
@test "a linked debug file gives hooks, names and lines, unless it is another build's" {
    local id
    for id in sha1 none; do
        fixture one_function -g "-Wl,--build-id=$id" -o program
        split_off_symbols program .debug/symbols --add-gnu-debuglink=.debug/symbols
        profile -s crunch -- ./program
        holds 'region("crunch").calls == 9, (.functions[0] | .name == "crunch", .line == 16)'
        rm -f records/tacho-names.json
        fixture one_function -g "-Wl,--build-id=$id" -DWORK=other -o .debug/symbols
        report
        holds '.functions[0].name | startswith("+0x")'
    done
}

@test "a debug file is found by build ID, even once the program is gone" {
    fixture one_function -g -Wl,--build-id=0xabcdef0123456789 -o program
    split_off_symbols program debug/.build-id/ab/cdef0123456789.debug
    export TACHO_DEBUG_FILES=missing:$PWD/debug
    "$TACHO" symbols program crunch | grep hookable
    profile -s crunch -- ./program
    rm program
    report
    holds 'region("crunch").calls == 9, (.functions[0] | .name == "crunch", .line == 16)'
}

@test "generated code is named from the perf map of that run only" {
    profile -- one_function 'LazyCompile: sum (a.js)'
    local map
    map=$(<out)
    cp report.json named.json
    touch -d '1 hour ago' "$map"
    report
    cp report.json saved.json
    rm records/tacho-names.json
    report
    rm "$map"
    holds '.functions[0] | .name == "?", .module == "generated code"'
    cmp named.json saved.json
    cp named.json report.json
    holds '.functions[0] | .display_name == "LazyCompile: sum (a.js)", .module == "generated code"'
}

@test "a name is cut only where the terminal has no room, and keeps its class" {
    local class=TridiagonalSystemSolverWithPivoting width
    local whole="numerics::linear_algebra::$class::eliminate(double*, int)"
    fixture one_function -o program \
        -DWORK="_ZN8numerics14linear_algebra${#class}${class}9eliminateEPdi"
    profile -- ./program
    COLUMNS=200 "$TACHO" report --top 1 records | grep -F "$whole "
    for width in 80 50; do
        COLUMNS=$width "$TACHO" report --top 1 records | grep -A 1 ^FUNCTION >table
        grep -E 'Tridiagonal[A-Za-z.]*::eliminate ' table
        (($(wc -L <table) <= width))
    done
}

@test "tacho symbols lists and takes names as in the source" {
    ends_with 0 "$TACHO" symbols cxx relax
    [[ $(tr -s ' \n' ' ' <out) == "grid::Mesh::relax(float) hookable grid::Mesh::relax(int, double) hookable " ]]
    ends_with 0 "$TACHO" symbols cxx '_ZN4grid4Mesh5*'
    says out "_ZN4grid4Mesh5relaxEf hookable"
    ends_with 0 "$TACHO" symbols cxx hiden
    says err "Did you mean grid::hidden?"
}
