# shellcheck shell=bash
# Programs that print the true FLOPs, bytes and bound of each of their functions.

BOUNDS_SOURCES=$(realpath "$(dirname "${BASH_SOURCE[0]}")")

# build_bounds c|cpp|f90 FILE
build_bounds() {
    local options=(-g -mavx2 -mfma -o "$2" "$BOUNDS_SOURCES/bounds.$1")
    case $1 in
    c) cc -O2 "${options[@]}" ;;
    cpp) c++ -O3 -pthread "${options[@]}" ;;
    f90) gfortran -O3 -fopenmp -fno-inline -fno-tree-slp-vectorize -J "$(dirname "$2")" "${options[@]}" ;;
    esac
}

# pair_with_truth TRUTH_FILE <REPORT: an array of { truth, seen }, one for each of its functions.
pair_with_truth() {
    jq --slurpfile truths "$1" '.functions as $all | [$truths[] as $truth |
        { truth: $truth, seen: ([$all[] | select(.display_name | split("(")[0] == $truth.name)][0]) }]'
}
