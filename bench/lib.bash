# What the benchmarks share. scripts/bench sets the options, ROOT, TACHO, WORKLOADS and SCRATCH.
#
# To add one, declare it with `benchmark` and define bench_NAME. That runs in a subshell, in an empty
# directory, and prints its figures with `median`, `range`, `compare` and `holds`. A BOUND is
# LOW..HIGH, and may leave out either end. A figure that has a bound and is n/a misses it.

NAMES=() REPORTED=() CHOSEN=() LIST='  NAME          SECONDS  MEASURES'

# benchmark [--extra] NAME SECONDS DESCRIPTION: the manual has no figures from an extra one.
benchmark() {
    local mark=''
    if [[ $1 == --extra ]]; then mark='*' && shift; else REPORTED+=("$1"); fi
    NAMES+=("$1")
    LIST+=$(printf '\n  %-13s %7d  %s' "$1$mark" "$2" "$3")
}

is_among() {
    printf '%s\n' "${@:2}" | grep -Fx -- "$1" >/dev/null
}

# chosen PROGRAM...: prints those that --program leaves.
chosen() {
    local name
    for name; do
        if ((!${#CHOSEN[@]})) || is_among "$name" "${CHOSEN[@]}"; then echo "$name"; fi
    done
}

# rounds DEFAULT: prints their numbers.
rounds() {
    seq "${ROUNDS:-$1}"
}

# A file, since figures are printed in subshells.
fail() {
    echo "$BENCHMARK" >>"$SCRATCH/failed"
}

# One that fails does not stop the others. A test such as || would turn errexit off inside it.
run_benchmark() {
    local BENCHMARK=$1 start=$SECONDS status
    printf '\n== %s\n' "$1"
    mkdir "$SCRATCH/work"
    set +e
    (set -e; cd "$SCRATCH/work"; "bench_${1//-/_}")
    status=$?
    set -e
    ((status == 0)) || { echo "  $1 stopped, with status $status" && fail; }
    echo "  ($((SECONDS - start)) s)"
    rm -rf "$SCRATCH/work"
}

# need PROGRAM...: fails, and says how to get the first that is missing.
need() {
    local program remedy
    for program; do
        ! type -P "$program" >/dev/null || continue
        remedy=$(awk -v name="$program" '$3 == name { print "run scripts/install-packages", $1; exit }' \
            "$ROOT/scripts/packages")
        [[ $program != "$BUILD"/* ]] || remedy="run meson compile -C $BUILD"
        echo "  $program is missing; ${remedy:-install it}" >&2
        return 1
    done
}

# profile [RUN_OPTION... --] COMMAND...: on RANKS ranks, if set. Leaves out, records and report.json.
profile() {
    rm -rf records
    ${RANKS:+mpirun -np "$RANKS"} "$TACHO" run -q -o records "$@" >out
    "$TACHO" report --all --format json records >report.json
}

summarise() {
    sort -g | awk -v style="$1" -v label="$2" -v form="%.$3f" -v bound="${4:-}" '
        function at(share,  place, below) {
            place = 1 + share * (NR - 1)
            below = int(place)
            return value[below] + (place - below) * (value[below + 1] - value[below])
        }
        !/^-?[0-9][0-9.e+-]*$/ { absent = 1 }
        { value[NR] = $1 }
        END {
            absent = absent || !NR
            least = at(style == "median" ? 0.5 : 0)
            most = at(style == "median" ? 0.5 : 1)
            text = absent ? "n/a" : sprintf(form, least)
            if (!absent && style == "median" && NR > 1)
                text = text sprintf(" (" form " to " form ")", at(0.25), at(0.75))
            else if (!absent && text != sprintf(form, most))
                text = text sprintf(" to " form, most)
            if (split(bound, end, /\.\./)) {
                missed = absent || end[1] != "" && least < end[1] || end[2] != "" && most > end[2]
                bound = end[1] == "" ? "at most " end[2] : end[2] == "" ? "at least " end[1] : \
                        end[1] == end[2] ? "exactly " end[1] : "within " end[1] " to " end[2]
                text = sprintf("%-26s  %s: %s", text, bound, missed ? "MISSED" : "met")
            }
            printf "  %-44s %s\n", label, text
            exit missed
        }' || fail
}

# median LABEL DECIMALS [BOUND] <NUMBERS: prints it with the quartiles. The bound is on the median.
median() {
    summarise median "$@"
}

# range LABEL DECIMALS [BOUND] <NUMBERS: prints the least and the most. The bound is on them all.
range() {
    summarise range "$@"
}

# holds LABEL COMMAND...
holds() {
    local verdict=met
    "${@:2}" >/dev/null || { verdict=MISSED && fail; }
    printf '  %-44s %s\n' "$1" "$verdict"
}

# Comparing variants: the same command bare, under tacho in some mode, or under another tool.
#
# A virtual machine's speed swings with its neighbours' load, so each round runs every variant once
# and figures are compared only within a round. Round 0 warms the caches, finds which variants work
# here, and is not kept.

# under_variant [--in LAUNCHER] COMMAND...: LAUNCHER is a function, and is given words as env takes them.
under_variant() {
    local launcher=env words=("LD_PRELOAD=$BUILD/preload/libtacho.so" "TACHO_OUTPUT=$OUTPUT")
    [[ $1 != --in ]] || { launcher=$2 && shift 2; }
    case ${VARIANT%-x2} in
    bare | bare-again) words=() ;;
    tacho-event) words+=(TACHO_EVENTS=perf::TASK-CLOCK) ;;
    tacho-hook) words+=(TACHO_SYMBOLS=hypot TACHO_FLOPS=light) ;;
    tacho-light | tacho-off | tacho-code) words+=("TACHO_FLOPS=${VARIANT#tacho-}") ;;
    tacho-native) words+=(TACHO_FLOPS=light "LD_PRELOAD=$SCRATCH/native.so") ;; # see python.bash
    tacho-unsampled) words+=(TACHO_FLOPS=off TACHO_INTERVAL=60000) ;;
    tacho-excluded) words+=(TACHO_EXCLUDE=true) ;;
    tacho-disabled) words+=(TACHO_DISABLE=1) ;;
    run-*) words=("$TACHO" run -o "$OUTPUT" --flops "${VARIANT#run-}" --) ;;
    perf) words=(perf stat -o "$OUTPUT/perf") ;;
    perf-record) words=(perf record -q -N -F 62 --call-graph dwarf -o "$OUTPUT/perf" --) ;;
    py-spy) words=(sh -c "$PY_SPY" "$OUTPUT/stacks") ;;
    uftrace) words=(uftrace record --force --no-event -d "$OUTPUT/uftrace") ;;
    esac
    "$launcher" "${words[@]}" "$@"
}

# A cheap figure is worthless if the library did not do the work that the variant names. A benchmark
# may say in EXPECTED what the default must have recorded.
did_its_work() {
    local filter
    case ${VARIANT%-x2} in
    tacho | run-*) filter=${EXPECTED:-'.processes | length > 0'} ;;
    tacho-native) filter='.total.samples > 0 and all(.functions[]; .language == null)' ;;
    tacho-light) filter='.total.samples > 0' ;;
    tacho-event) filter='.processes[0].threads[0].events["perf::TASK-CLOCK"] > 0' ;;
    tacho-hook) filter='any(.regions[]; .name == "hypot" and .calls > 0)' ;;
    tacho-code) filter='.total.flops_source == "code" and .total.flops > 0' ;;
    *) return 0 ;;
    esac
    "$TACHO" report --format json "$OUTPUT" | jq -e "$filter" >/dev/null
}

# measure_once ROUND VARIANT FUNCTION...: adds to VARIANT.figures, or says in VARIANT.absent why not.
measure_once() {
    local round=$1 VARIANT=$2 OUTPUT=$PWD/variants/$2/output figure
    shift 2
    rm -rf "variants/$VARIANT"
    mkdir -p "$OUTPUT"
    if [[ $VARIANT =~ ^(perf|uftrace) ]] && ! figure=$(need "${VARIANT%%-*}" 2>&1); then
        echo "${figure#  }"
    elif ! figure=$("$@" 2>"$OUTPUT/../errors") || [[ ! $figure =~ ^-?[0-9][0-9.e+-]*$ ]]; then
        echo "it gave no figure. $(head -n 1 "$OUTPUT/../errors")"
    elif ((round > 0)); then
        echo "$figure" >>"variants/$VARIANT.figures"
    elif ! did_its_work; then
        echo "its records lack what it should measure; see tacho check and --help"
    fi >"variants/$VARIANT.absent"
}

start_on_one_core() {
    local cpu
    cpu=$(taskset --cpu-list --pid $$ | grep -oE '[0-9]+$')
    { taskset --cpu-list --pid "$cpu" "$BASHPID" >/dev/null && measure_once "$@"; } &
}

run_rounds() {
    local start=$1 title=$2 rounds=${ROUNDS:-$3} variants round turn variant
    read -ra variants <<<"$4"
    shift 4
    echo "$title; $rounds rounds"
    rm -rf variants
    for ((round = 0; round <= rounds; round++)); do
        for ((turn = 0; turn < ${#variants[@]}; turn++)); do
            variant=${variants[(round + turn) % ${#variants[@]}]}
            [[ -s variants/$variant.absent ]] || "$start" "$round" "$variant" "$@"
        done
        wait
    done
    for variant in "${variants[@]}"; do
        if [[ -s variants/$variant.absent ]]; then
            printf '  %-44s n/a: %s\n' "$variant" "$(<"variants/$variant.absent")"
        else
            figures_of "$variant" | median "$variant" 1
        fi
    done
}

# interleave TITLE ROUNDS "VARIANT..." FUNCTION [ARGUMENT]...: they take turns, in rotating order.
# The function prints one figure, and runs its command with under_variant.
interleave() {
    run_rounds measure_once "$@"
}

# The same for a figure in CPU time. The variants of a round run at once and share one core, so that
# whatever changes its speed, within milliseconds, changes it for all of them. They also evict each
# other's data, which hides any cost that tacho has in the caches.
share_a_core() {
    run_rounds start_on_one_core "$1, sharing a core" "${@:2}"
}

figures_of() {
    if [[ -s variants/$1.absent ]]; then echo n/a; else cat "variants/$1.figures"; fi
}

# by_round VARIANT /|- OTHER: prints their ratio or difference in each round.
by_round() {
    paste <(figures_of "$1") <(figures_of "$3") |
        awk "/n.a/ { print \"n/a\"; exit } { printf \"%.6f\\n\", \$1 $2 \$2 }"
}

# compare "VARIANT..." /|- OTHER [BOUND]
compare() {
    local variant decimals=4
    [[ $2 == / ]] || decimals=0
    for variant in $1; do
        median "$variant $2 $3" "$decimals" "${4:-}" < <(by_round "$variant" "$2" "$3")
    done
}
