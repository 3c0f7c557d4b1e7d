# Whether the first cause is the true one, and whether its saving is that of the real fix.

# shellcheck source=tests/causes/causes.bash
source "$ROOT/tests/causes/causes.bash"

benchmark causes 130 "causes and savings of tests/causes"
benchmark more-causes 200 "the same for its second set"
mapfile -t -O "${#PROGRAMS[@]}" PROGRAMS < <(cause_names second)

# quickest_seconds NAME: of two runs.
quickest_seconds() {
    local TIMEFORMAT=%3R
    for _ in 1 2; do
        { time env "${CAUSE_ENVIRONMENT[@]}" "./$1" >/dev/null; } 2>&1
    done | sort -n | sed -n 1p
}

# judge_cause NAME: prints its grade, its first cause, the saving that is claimed and the real one.
# A cause whose fix gains under 1.5 times does not hold on this machine.
judge_cause() {
    local fixed_s slow_s real grade
    build_cause "$1" fixed && fixed_s=$(quickest_seconds "$1")
    build_cause "$1" && slow_s=$(quickest_seconds "$1")
    real=$(awk -v fixed="$fixed_s" -v slow="$slow_s" 'BEGIN { printf "%.0f", 100 * (1 - fixed / slow) }')
    env "${CAUSE_ENVIRONMENT[@]}" "$TACHO" run -q -o "$1.records" -- "./$1" >/dev/null
    "$TACHO" report --format json "$1.records" >report.json
    grade=$(grade_cause "$1" <report.json)
    [[ $(cause_fact "$1" cause) == none ]] || ((real >= 33)) || grade=skipped
    jq -r --arg name "$1" --arg grade "$grade" --arg real "$real" '.causes[0] |
        [$name, $grade, .cause // "-", if .saving then 100 * .saving | round else "n/a" end, $real] | @tsv' report.json
}

judge_causes() {
    local name
    printf '  %-18s %-10s %-14s %7s %5s\n' PROGRAM GRADE CAUSE SAVING% REAL%
    for name in $(chosen "$@"); do
        judge_cause "$name" | tee -a grades | xargs printf '  %-18s %-10s %-14s %7s %5s\n'
    done
    awk '$2 == "wrong" { wrong++ } END { print wrong + 0 }' grades | range "wrong causes" 0 ..0
    awk '$2 != "skipped" { all++; right += $2 == "right" } END { print right / all }' grades |
        range "right cause and line, of those that hold" 2 0.85..
    awk '$2 != "skipped" && $1 !~ /^healthy/ { all++; near += $2 == "right" && $4 != "n/a" && ($4 - $5)^2 <= 400 }
        END { print near / all }' grades | range "savings within 20 points" 2 0.66..
}

bench_causes() {
    # shellcheck disable=SC2046 # names have no spaces
    judge_causes $(cause_names .)
}

bench_more_causes() {
    need clang rustc
    # shellcheck disable=SC2046 # names have no spaces
    judge_causes $(cause_names second)
}
