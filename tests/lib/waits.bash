# What the tests of elapsed time share. Load it after common.
# shellcheck disable=SC2016 # $names in single quotes are jq's

setup_file() {
    fixture sleeps -O2 -g -fno-optimize-sibling-calls -o "$BATS_FILE_TMPDIR/sleeps"
    export PATH=$BATS_FILE_TMPDIR:$PATH
}

# time_holds CLAIMS [JQ_OPTION...]: like holds. $own is what the program printed in ./out.
time_holds() {
    holds 'def waits_of($name): [.waits[] | select(.function == $name)] | sort_by(-.seconds);
        def asleep_in($name): [0, waits_of($name)[].seconds] | add;
        def parts: .user_s + .system_s + .run_queue_wait_s + .stolen_s + .stopped_s + .asleep_s;
        '"$1" --argjson own "$(<out)" "${@:2}"
}

# line_of FUNCTION: prints the line of the program that is marked as that function's.
line_of() {
    grep -n "the line of $1" "$PROGRAMS/waits/sleeps.c" | cut -d: -f1
}
