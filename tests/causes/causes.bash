# Programs that are slow for one known reason each. The head of each names its cause, the function that
# has it, and the commands that build it with and without the fix. A comment "here" marks the line.
# Those in second/ were written after the rules, in other languages and for other compilers.

CAUSE_SOURCES=$(realpath "$(dirname "${BASH_SOURCE[0]}")")
# shellcheck disable=SC2034 # for those that run them
CAUSE_ENVIRONMENT=(OPENBLAS_NUM_THREADS=1 OMP_PROC_BIND=true)

# cause_names .|second: prints those of one set.
cause_names() {
    find "$CAUSE_SOURCES/$1" -maxdepth 1 -regex '.*\.\(c\|cpp\|f90\|rs\)' -printf '%f\n' | sed 's/\..*//' | sort
}

cause_source() {
    find "$CAUSE_SOURCES" -type f -name "$1.*"
}

# cause_fact NAME KEY: prints that line of its head.
cause_fact() {
    sed -n "s|^[ *!/]* $2: ||p" "$(cause_source "$1")"
}

# build_cause NAME [fixed]: builds it as ./NAME.
build_cause() {
    INPUT=$(cause_source "$1") sh -c "$(cause_fact "$1" "${2:-build}")" && mv prog "$1"
}

# grade_cause NAME <REPORT: prints right, misplaced, wrong or silent, for the first of its causes.
# A healthy program may have one that saves up to a quarter.
grade_cause() {
    local line
    line=$(grep -nE '(/\* here \*/|! here)$' "$(cause_source "$1")" | cut -d : -f 1)
    jq -r --arg causes "$(cause_fact "$1" cause)" --arg where "$(cause_fact "$1" where)" --argjson line "$line" '
        .causes[0] as $first |
        if $causes == "none" then if ($first.saving // 0) > 0.25 then "wrong" else "right" end
        elif $first == null then "silent"
        elif $causes | split(" ") | index([$first.cause]) | not then "wrong"
        elif ($first.function // "" | contains($where)) and (($first.line // -99) - $line | fabs) <= 3 then "right"
        else "misplaced" end'
}
