# What Python's frames cost, and whether their shares are py-spy's. It comes from conda-forge.
#
# The cost is that of --flops light over the same with a copy of the library that cannot find Python.
# Whole processes are timed, py-spy's own among them. The shares are of several runs under each
# tool, since a step's own moves by some points from run to run.

benchmark python 510 "Python's frames: their cost beside py-spy's, and their shares against its"

SURVEY_STEPS=(label_rows fit_sites integrate diffuse correlate smooth)

# For sh -c, with the file for its stacks and the command. py-spy may fail as its child ends.
# shellcheck disable=SC2016
PY_SPY='py-spy record --format raw -o "$0" -- "$@" 2>/dev/null; test -s "$0"'

# step_shares <FOLDED: prints each step's percentage of all the steps.
step_shares() {
    awk -v steps="${SURVEY_STEPS[*]}" '
        BEGIN { count = split(steps, names) }
        { for (i = 1; i <= count; i++) if ($0 ~ ";" names[i] "[ ;]") { sums[i] += $NF; all += $NF } }
        END { for (i = 1; i <= count; i++) print 100 * sums[i] / all }'
}

# frames_cost TITLE COMMAND...
frames_cost() {
    share_a_core "$1, CPU ms" 7 "bare tacho-native tacho-light py-spy" process_cpu_ms "${@:2}"
    compare "tacho-light py-spy" / bare
    compare tacho-light / tacho-native ..1.005
}

bench_python() {
    local prefix python survey=$APP_SOURCES/python_survey.py
    prefix=$(realpath -m "${PY_SPY_PREFIX:-$BUILD/conda/py-spy}")
    conda_environment "$prefix" python=3.12 numpy scipy pandas py-spy
    python=$prefix/bin/python
    export PATH=$PATH:$prefix/bin OPENBLAS_NUM_THREADS=1

    echo "numpy, scipy and pandas: the gaps between ${#SURVEY_STEPS[@]} functions' shares"
    for _ in $(rounds 7); do
        profile "$python" "$survey"
        "$TACHO" report --format folded records >>ours
        sh -c "$PY_SPY" stacks "$python" "$survey" >/dev/null
        cat stacks >>theirs
    done
    paste <(step_shares <ours) <(step_shares <theirs) | awk '{ print ($1 > $2 ? $1 - $2 : $2 - $1) }' |
        range "tacho and py-spy, points" 1 ..5

    LC_ALL=C sed 's/Py_GetVersion/No_GetVersion/' "$BUILD/preload/libtacho.so" >"$SCRATCH/native.so"
    frames_cost "numpy, scipy and pandas" "$python" "$survey"
    frames_cost "two threads under 60 calls each" "$python" "$ROOT/tests/programs/python/ways.py" deep_turns
    frames_cost "a million small products" "$python" -c '
import numpy
def multiply(a):
    for _ in range(1_000_000): a @ a
multiply(numpy.ones((30, 30)))'
}
