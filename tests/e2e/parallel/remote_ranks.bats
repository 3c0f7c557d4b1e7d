#!/usr/bin/env bats
# Ranks that Open MPI starts through a remote shell, which here stays on this machine.
# shellcheck disable=SC2016 # jq and the ranks' shells have their own $names

load ../../lib/common
load ../../lib/hpcc

setup_file() {
    need mpirun
    # Like ssh, it drops the environment. $REMOTE_SETUP is what that host's shell does first.
    cat >"$BATS_FILE_TMPDIR/remote_shell" <<'END'
#!/bin/sh
shift
exec env -i PATH="$PATH" HOME="$HOME" sh -c "${REMOTE_SETUP-} $*"
END
    chmod +x "$BATS_FILE_TMPDIR/remote_shell"
    export OMPI_MCA_plm_rsh_agent=$BATS_FILE_TMPDIR/remote_shell
}

LAUNCH=(mpirun --host 'localhost,127.0.0.2')

has_both_ranks() {
    holds '.job.ranks == 2, .job.missing_ranks == 0, ([.processes[].run] | unique | length) == 1'
}

@test "a job script's remote rank gets the settings and the job, and the user's -x" {
    local directory="it's \$a \"name\"!"
    A=a B=b PBS_JOBID='7[1].head' "$TACHO" run -q -o "$directory" -i 5 -- sh -c '"$@"; :' sh \
        "${LAUNCH[@]}" -x A sh -c 'echo "$OMPI_COMM_WORLD_RANK $A,$B $TACHO_INTERVAL"' >out
    [ "$(sort out)" = $'0 a,b 5\n1 a, 5' ]
    mv "$directory" records
    report
    has_both_ranks
    holds '.processes[].job == "7[1].head"'
}

@test "a remote rank keeps the user's mca_base_env_list, and its own host's preloads alone" {
    mkdir .openmpi
    echo 'mca_base_env_list = A' >.openmpi/mca-params.conf
    A=a HOME=$PWD LD_PRELOAD=libdl.so.2 REMOTE_SETUP='export LD_PRELOAD=libm.so.6;' \
        TACHO_EXCLUDE=mpirun profile -- "${LAUNCH[@]}" sh -c 'echo "$A ${LD_PRELOAD%:*}"'
    [ "$(sort out)" = $'a libdl.so.2\na libm.so.6' ]
    has_both_ranks
}

@test "a library whose path has a space reaches the remote rank" {
    mkdir 'a b'
    cp "$TACHO" "$LIBTACHO" 'a b'
    'a b/tacho' run -q -o records -- "${LAUNCH[@]}" true
    report
    has_both_ranks
}

@test "a host without the library runs its rank in silence, and the report says it is missing" {
    cp "$TACHO" "$LIBTACHO" .
    REMOTE_SETUP="rm '$PWD/libtacho.so';" ./tacho run -q -o records -- \
        mpirun --host 127.0.0.2 sh -c 'echo "[${LD_PRELOAD-}]"' >out 2>err
    [ "$(cat out)" = '[]' ]
    run -1 grep -F ld.so err
    report
    holds '.job == null, found("missing-ranks")'
    profile -- mpirun --version
    holds 'found("missing-ranks") | not'
}
