# Debian's hpcc as a small job under Open MPI, on loopback only.

export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_oob_tcp_if_include=lo
export OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_mpi_yield_when_idle=1
export OMPI_MCA_hwloc_base_binding_policy=none OPENBLAS_NUM_THREADS=1
export HPCC_ORDER=400

# write_hpcc_input RANKS: each line is one setting. Slim images leave out hpcc's own example.
write_hpcc_input() {
    printf '%s\n' title title HPL.out 8 1 "$HPCC_ORDER" 1 80 0 1 1 "$1" 16.0 \
        1 2 1 4 1 2 1 1 1 1 1 1 2 64 0 0 1 8 separator 0 1200 0 40 >hpccinf.txt
}
