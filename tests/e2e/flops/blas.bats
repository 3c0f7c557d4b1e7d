#!/usr/bin/env bats
# FLOPs from the arguments of BLAS and LAPACK calls. Sizes are m = 48, n = 30 and k = 12, and the
# expected counts are the leading terms in LAPACK Working Note 41.
# shellcheck disable=SC2016 # $names in single quotes are jq's

load ../../lib/common

export OPENBLAS_NUM_THREADS=1

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    fixture blas_call
    fixture blas_threads -lopenblas
}

# counts FLOPS TYPE SYMBOL ARGUMENT...: one call, unchanged, is the run's only source of FLOPs.
counts() {
    local flops=$(($1)) type=$2 symbol=$3
    local call=("$BATS_FILE_TMPDIR/blas_call" "${library:-libopenblas.so.0}" "$type" "${bytes:-4}" "${@:3}")
    [[ $type == [sd] ]] || flops=$((${per_complex:-4} * flops))
    profile --flops blas -- "${call[@]}"
    [[ $(<out) == "$("${call[@]}")" && $(wc -l <out) == 1 ]]
    holds 'region($symbol).calls == 1, (region($symbol).flops, .total.flops | . // 0 | near($flops; 0))' \
        --arg symbol "$symbol" --argjson flops "$flops"
}

# fortran_blas TYPE
fortran_blas() {
    local t=$1 a=(matrix 64) ger=ger
    [[ $t == [sd] ]] || ger=gerc
    counts '2*48*30*12' "$t" "${t}gemm_" N T 48 30 12 one "${a[@]}" "${a[@]}" one "${a[@]}"
    counts '2*48*48*30' "$t" "${t}symm_" L U 48 30 one "${a[@]}" "${a[@]}" one "${a[@]}"
    counts '12*30*31' "$t" "${t}syrk_" U N 30 12 one "${a[@]}" one "${a[@]}"
    counts '2*12*30*30+30' "$t" "${t}syr2k_" U N 30 12 one "${a[@]}" "${a[@]}" one "${a[@]}"
    counts '48*30*30' "$t" "${t}trmm_" R U N N 48 30 one "${a[@]}" "${a[@]}"
    counts '48*48*30' "$t" "${t}trsm_" L U N N 48 30 one "${a[@]}" "${a[@]}"
    counts '2*48*30' "$t" "${t}gemv_" N 48 30 one "${a[@]}" matrix 1 one matrix 1
    counts '2*48*30' "$t" "$t${ger}_" 48 30 one matrix 1 matrix 1 "${a[@]}"
}

# cblas TYPE: row-major is 101, column-major 102, no transpose 111, upper 121, left 141, right 142.
cblas() {
    local t=$1 a=(matrix '=64') scalar=()
    [[ $t == [sd] ]] || scalar=(one)
    counts '2*48*30*12' "$t" "cblas_${t}gemm" =101 =111 =111 =48 =30 =12 \
        "${scalar[@]}" "${a[@]}" "${a[@]}" "${scalar[@]}" "${a[@]}"
    counts '48*48*30' "$t" "cblas_${t}trsm" =101 =141 =121 =111 =131 =48 =30 \
        "${scalar[@]}" "${a[@]}" "${a[@]}"
    counts '48*30*30' "$t" "cblas_${t}trmm" =102 =142 =121 =111 =131 =48 =30 \
        "${scalar[@]}" "${a[@]}" "${a[@]}"
    counts '12*30*31' "$t" "cblas_${t}syrk" =102 =121 =111 =30 =12 \
        "${scalar[@]}" "${a[@]}" "${scalar[@]}" "${a[@]}"
    counts '2*48*30' "$t" "cblas_${t}gemv" =101 =111 =48 =30 \
        "${scalar[@]}" "${a[@]}" matrix =1 "${scalar[@]}" matrix =1
}

# lapack TYPE: these call BLAS and each other, which must add nothing.
lapack() {
    local t=$1 a=(matrix 64)
    counts '48*30*30-30*30*30/3' "$t" "${t}getrf_" 48 30 "${a[@]}" pivots 0
    counts '2*30*30*12' "$t" "${t}getrs_" N 30 12 "${a[@]}" pivots "${a[@]}" 0
    counts '2*30*30*30/3+2*30*30*12' "$t" "${t}gesv_" 30 12 "${a[@]}" pivots "${a[@]}" 0
    counts '30*30*30/3' "$t" "${t}potrf_" U 30 "${a[@]}" 0
    counts '30*30*30/3+2*30*30*12' "$t" "${t}posv_" U 30 12 "${a[@]}" "${a[@]}" 0
    counts '2*48*30*30-2*30*30*30/3' "$t" "${t}geqrf_" 48 30 "${a[@]}" matrix matrix 4096 0
    counts '2*48*30*30-2*30*30*30/3+(4*48*30-30*30)*12' "$t" "${t}gels_" \
        N 48 30 12 "${a[@]}" "${a[@]}" matrix 4096 0
}

every_interface() {
    fortran_blas "$1"
    cblas "$1"
    lapack "$1"
}

# bats test_tags=slow
@test "single precision" {
    every_interface s
}

@test "double precision" {
    every_interface d
}

# bats test_tags=slow
@test "single-precision complex" {
    every_interface c
}

# bats test_tags=slow
@test "double-precision complex, with the Hermitian routines" {
    every_interface z
    counts '2*48*30*30' z zhemm_ R U 48 30 one matrix 64 matrix 64 one matrix 64
    counts '12*30*31' z zherk_ U N 30 12 one matrix 64 one matrix 64
}

# bats test_tags=slow
@test "64-bit integers" {
    [[ -f $(cc -print-file-name=libopenblas64.so.0) ]] || missing libopenblas64
    library=libopenblas64.so.0 bytes=8 every_interface d
}

@test "workspace queries and empty matrices do no arithmetic" {
    counts 0 d dgeqrf_ 48 30 matrix 64 matrix matrix -1 0
    counts 0 z zgels_ N 48 30 12 matrix 64 matrix 64 matrix -1 0
    counts 0 d dgetri_ 30 matrix 64 pivots matrix -1 0
    counts 0 d dgemm_ N N 48 0 12 one matrix 64 matrix 64 one matrix 64
}

@test "gemm3m makes three real products" {
    per_complex=3 counts '2*48*30*12' z zgemm3m_ N N 48 30 12 one matrix 64 matrix 64 one matrix 64
}

# bats test_tags=slow
@test "with an alpha of 0, only beta's scaling counts" {
    local a=(matrix 64) c=(matrix '=64') t
    for t in s d; do
        counts '48*30' $t ${t}gemm_ N N 48 30 12 zero "${a[@]}" "${a[@]}" half "${a[@]}"
        BY_VALUE='zero half' counts '48*30' $t cblas_${t}gemm =102 =111 =111 =48 =30 =12 "${c[@]}" "${c[@]}" "${c[@]}"
        BY_VALUE='half zero' counts '2*48*30*12' $t cblas_${t}gemm =102 =111 =111 =48 =30 =12 "${c[@]}" "${c[@]}" "${c[@]}"
    done
    counts 0 d dgemm_ N N 48 30 12 zero "${a[@]}" "${a[@]}" one "${a[@]}"
    counts 0 d dtrsm_ L U N N 48 30 zero "${a[@]}" "${a[@]}"
    counts 30 d dgemv_ T 48 30 zero "${a[@]}" matrix 1 half matrix 1
    counts '30*31/2' d dsyrk_ U N 30 12 zero "${a[@]}" half "${a[@]}"
    per_complex=6 counts '48*30' z cblas_zgemm =102 =111 =111 =48 =30 =12 zero "${c[@]}" "${c[@]}" half "${c[@]}"
    BY_VALUE='zero half' per_complex=2 counts '30*31/2' c cblas_cherk =102 =121 =111 =30 =12 "${c[@]}" "${c[@]}"
    BY_VALUE='half one' per_complex=2 counts '30*31/2' z cblas_zher2k =102 =121 =111 =30 =12 zero "${c[@]}" "${c[@]}" "${c[@]}"
}

@test "a call that the library rejects is not counted" {
    profile --flops blas -- "$BATS_FILE_TMPDIR/blas_call" libopenblas.so.0 d 4 \
        dgemm_ N N -48 30 12 one matrix 64 matrix 64 one matrix 64
    holds '(.total.flops // 0) == 0'
}

@test "calls that another thread makes for an open call add nothing" {
    local helper
    for helper in pool spawned; do
        profile --flops blas -- "$BATS_FILE_TMPDIR/blas_threads" "$helper"
        holds '.total.flops, region("dgetrf_").flops | near(2 * 300 * 300 * 300 / 3; 1e-6)'
    done
}

@test "calls on other data count, though another thread's call is open" {
    profile --flops blas -- "$BATS_FILE_TMPDIR/blas_threads" independent
    holds '.total.flops | near(2 * 300 * 300 * 300 / 3 + 50 * 2e6; 1e-6)'
}

@test "concurrent callers are both counted" {
    profile --flops blas -- "$BATS_FILE_TMPDIR/blas_threads" concurrent
    holds 'region("dgemm_").calls == 100, (.total.flops, region("dgemm_").flops | near(100 * 2e6; 1e-6))'
}

@test "a program's own function named dgemm is unharmed, and gives no FLOPs" {
    fixture own_dgemm -rdynamic
    ./own_dgemm >bare
    profile --flops blas -- ./own_dgemm
    cmp bare out
    holds '.total.flops == null'
    profile --flops blas -s dgemm -- ./own_dgemm
    cmp bare out
    holds '.total.flops == null, region("dgemm").calls == 2'
}

@test "BLAS is hooked by default where no counter gives FLOPs, and never with --flops off" {
    fixture without_perf
    ./without_perf "$TACHO" run -q -o records -- "$WORKLOADS/linpack" 300 >out
    report
    # A sample may find the program's own arithmetic too.
    holds '.total.flops_source | IN("blas", "blas+code")'
    holds 'region("dgesv_") | .calls == 1, .flops_source == "blas", (.flops | near($own.flops; 1e-6))' \
        --argjson own "$(<out)"
    profile --flops off -- "$WORKLOADS/linpack" 300
    holds '.total.flops == null, .regions == []'
}

@test "a hooked function of the user's holds the FLOPs of the calls inside it" {
    profile --flops blas -s main -- "$WORKLOADS/linpack" 1000
    holds 'region("main").flops | near($own.flops; 0.01)' --argjson own "$(<out)"
}
