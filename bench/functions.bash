# The function table, with no option: its work against the truth, and its times against timers.

# shellcheck source=tests/bounds/bounds.bash
source "$ROOT/tests/bounds/bounds.bash"

benchmark functions 25 "FLOPs, bytes, instructions and bounds of ten functions of known work"
benchmark callgrind 120 "the instructions and trips of LAMMPS against callgrind"
benchmark timers 50 "own and total time, against the timers of LAMMPS, GROMACS, Quantum ESPRESSO, R and numpy"

# callgrind is slow, so it runs a few passes. Every pass has the same instructions.
PASSES=640 CALLGRIND_PASSES=2

instructions_by_callgrind() {
    valgrind -q --tool=callgrind --callgrind-out-file=calls --demangle=no ./bounds $CALLGRIND_PASSES >/dev/null
    callgrind_annotate --threshold=100 --auto=no calls |
        sed -nE 's/,//g; s/^ *([0-9]+) \([^)]*\) +[^ ]*:([A-Za-z_0-9]+)[^ ]*( \[.*)?$/\2 \1/p' |
        jq -Rn "reduce (inputs | split(\" \")) as [\$name, \$count] ({};
            .[\$name] += (\$count | tonumber) * $PASSES / $CALLGRIND_PASSES)"
}

bench_functions() {
    local language figure
    need c++ gfortran valgrind
    for language in c cpp f90; do
        build_bounds $language ./bounds
        OMP_NUM_THREADS=2 OMP_WAIT_POLICY=passive profile ./bounds $PASSES
        pair_with_truth out <report.json |
            jq --argjson counts "$(OMP_NUM_THREADS=2 OMP_WAIT_POLICY=passive instructions_by_callgrind)" \
                '.[] | .truth.instructions = $counts[.seen.name // ""]'
    done >pairs
    # A line for each function, which says where a range below went wrong.
    jq -c 'def over($name): if .seen[$name] == null or .truth[$name] == null then "n/a"
               elif .truth[$name] == 0 then null else .seen[$name] / .truth[$name] * 1000 | round / 1000 end;
           { name: .truth.name, flops: over("flops"), bytes: over("bytes"), instructions: over("instructions"),
             bound: .seen.bound, right: (.seen.bound == .truth.bound) }' pairs | tee rows | tr -d '{}"' | tr , ' '
    for figure in flops bytes instructions; do
        jq ".$figure | values" rows | range "$figure over the truth" 3 "$WITHIN_3_PERCENT"
    done
    jq -s 'map(select(.right | not)) | length' rows | range "wrong bounds" 0 ..0
}

# Prints the runs of each instruction of LAMMPS's library, by its address. The line after a call
# has the callee's cost.
runs_by_callgrind() {
    valgrind -q --tool=callgrind --callgrind-out-file=calls --dump-instr=yes --dump-line=no \
        --compress-pos=no --compress-strings=no --demangle=no "$@" >/dev/null
    awk '/^ob=/ { is_wanted = /liblammps/ } /^fn=/ { name = substr($0, 4) } /^calls=/ { getline; next }
         is_wanted && /^0x/ { print name, $1, $2 }' calls |
        while read -r name address runs; do echo "[\"$name\", $((address)), $runs]"; done
}

# It takes the functions and loops with 2% of the time. A loop's trips are the runs of its first instruction.
bench_callgrind() {
    local lammps=(lmp -log none -in "$ROOT/tests/apps/lammps.in") mode
    need lmp valgrind
    use_open_mpi
    runs_by_callgrind "${lammps[@]}" >runs
    for mode in code auto; do
        profile --flops $mode -- "${lammps[@]}"
        jq --slurpfile runs runs '.functions[] | select(.share > 0.02 and .instructions) | .name as $name |
            .instructions / ([$runs[] | select(.[0] == $name)[2]] | add)' report.json |
            range "instructions over callgrind's, $mode" 4 0.98..1.02
        jq --slurpfile runs runs '.loops[] | select(.total_share > 0.02).parts[0] | select(.total_trips) |
            .address as $address | .total_trips / ([$runs[] | select(.[1] == $address)[2]] | add)' report.json |
            range "trips over callgrind's, $mode" 4 0.98..1.02
    done
}

# against_timer TIMER PERCENT REGEX: the regex selects functions by name, or by module.
against_timer() {
    local own
    printf -v own %.1f "${2:?the program printed no timer for $1}"
    jq --arg regex "$3" '[.functions[] | select(.display_name + " " + .module | test($regex)).share] |
        (add // 0) * 100' report.json |
        range "$1, $own% by its timer" 1 "$(awk "BEGIN { print $own - 8 \"..\" $own + 8 }")"
}

# total_against_timer TIMER SECONDS REGEX: the regex selects frames, and each stack counts once. A
# timer of under a second has too few samples for this.
total_against_timer() {
    "$TACHO" report --format folded records | grep -E "$3" | awk -v own="${2:?no timer for $1}" \
        '{ sum += $NF } END { print sum / 1e6 / own }' | range "$1, total over its $2 s" 2 0.85..1.15
}

whole_stacks() {
    jq .stacks.whole_share report.json | range "$1, share of whole stacks" 3 0.97..
}

lammps_seconds() {
    awk -v name="$1" '$1 == name { print $5 }' out
}

gromacs_seconds() {
    awk -v name="^ $1  " '$0 ~ name { print $(NF - 2); exit }' water.log
}

gromacs_percent() {
    awk -v name="^ $1  " '$0 ~ name { print $NF; exit }' water.log
}

bench_timers() {
    need lmp gmx pw.x Rscript
    use_open_mpi
    export OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1
    profile lmp -log none -in "$APP_SOURCES/lammps.in"
    against_timer "LAMMPS Pair" "$(awk '$1 == "Pair" { print $NF }' out)" ::Pair
    against_timer "LAMMPS Neigh" "$(awk '$1 == "Neigh" { print $NF }' out)" '::NPair|::NBin|::Neighbor'
    sed 's/^run .*/run 1500/' "$ROOT/tests/programs/stacks/text_dump.lammps" >dump.in
    profile lmp -log none -in dump.in
    whole_stacks LAMMPS
    total_against_timer "LAMMPS Output" "$(lammps_seconds Output)" 'Output::write\('
    total_against_timer "LAMMPS Pair" "$(lammps_seconds Pair)" 'PairLJCut::compute'

    printf '#include "oplsaa.ff/%s.itp"\n' forcefield spce >water.top
    printf '[ system ]\nwater\n[ molecules ]\n' >>water.top
    gmx solvate -cs spc216 -box 3.72412 -o water.gro -p water.top &>err
    gmx grompp -f "$APP_SOURCES/gromacs.mdp" -c water.gro -p water.top -o water.tpr &>err
    profile gmx mdrun -nt 1 -deffnm water 2>err
    against_timer "GROMACS Force" "$(gromacs_percent Force)" '^nbnx._kernel'
    against_timer "GROMACS PME gather" "$(gromacs_percent "PME gather")" ^gather_f
    against_timer "GROMACS PME 3D-FFT" "$(gromacs_percent "PME 3D-FFT")" 'fft5d|libfftw'
    whole_stacks GROMACS
    total_against_timer "GROMACS Force" "$(gromacs_seconds Force)" 'dispatchNonbondedKernel'

    # Its timers of transforms also cover some copying in pw.x, whose functions have no names.
    profile pw.x -in "$APP_SOURCES/espresso.in" 2>err
    against_timer "ESPRESSO FFTs" "$(awk '$1 ~ /^fft[sw]?$/ { fft += $3 }
        $1 == "PWSCF" { all = $3 } END { print 100 * fft / all }' out)" libfftw
    whole_stacks ESPRESSO
    total_against_timer "ESPRESSO FFTs" "$(awk '$1 ~ /^fft[sw]?$/ { fft += $3 } END { print fft }' out)" 'libfftw|;fftw_'

    profile Rscript -e 'x <- matrix(runif(2.25e6), 1500); y <- runif(1e7); cpu <- function(e) sum(system.time(e, FALSE)[1:2])
        cat(cpu(svd(x)), cpu(sort(y, method = "quick")), "\n")'
    whole_stacks R
    total_against_timer "R svd" "$(cut -d ' ' -f 1 out)" ';lapack.so'
    total_against_timer "R sort" "$(cut -d ' ' -f 2 out)" ';R_qsort'

    profile /usr/bin/python3 -c 'import numpy, time
def cpu(function, argument):
    start = time.process_time(); function(argument); return round(time.process_time() - start, 3)
print(cpu(numpy.linalg.svd, numpy.random.rand(1500, 1500)), cpu(numpy.fft.fft, numpy.ones(3 ** 15, complex)))'
    whole_stacks numpy
    total_against_timer "numpy svd" "$(cut -d ' ' -f 1 out)" _umath_linalg
    total_against_timer "numpy fft" "$(cut -d ' ' -f 2 out)" _pocketfft
}
