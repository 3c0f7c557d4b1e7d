# Runs shell functions side by side, and programs under a time limit.

# start_job LIMIT COMMAND...: runs the command in the background once fewer than LIMIT are running.
start_job() {
    while (($(jobs -pr | wc -l) >= $1)); do
        wait -n || true
    done
    "${@:2}" &
}

# limited SECONDS COMMAND...: runs the command, and ends it if it takes longer. A shell's background
# jobs ignore SIGINT and SIGQUIT, which the command must not inherit.
limited() {
    env --default-signal=INT,QUIT timeout -k 5 "$@"
}
