# Runs the parts of a test suite side by side, and counts their results. A part is a command that
# prints TAP's "ok" and "not ok" lines. Its output is shown in one piece when it has ended.

# shellcheck source=tests/lib/jobs.bash
source "$(dirname "${BASH_SOURCE[0]}")/jobs.bash"

# A part that takes longer than this is taken to hang.
: "${PART_LIMIT_S:=2400}"

# suite_begin DIRECTORY: empties the directory, which gets a NAME.tap for each part.
suite_begin() {
    suite_logs=$1 suite_parts=()
    rm -rf "$suite_logs"
    mkdir -p "$suite_logs"
    trap 'suite_abort 130' INT
    trap 'suite_abort 143' TERM HUP
}

# suite_abort STATUS: each part has a session of its own, which a ^C does not reach.
suite_abort() {
    jobs -pr | xargs -r kill 2>/dev/null || true
    wait
    exit "$1"
}

# run_part NAME COMMAND...: in a session of its own. Linux's autogroups share the cores between
# sessions, so a part with 64 busy threads does not starve the one beside it.
run_part() {
    local name=$1 log=$suite_logs/$1.running status=0 TIMEFORMAT='%1R s, CPU %1U + %1S s'
    shift
    trap 'kill $! 2>/dev/null; wait; exit' TERM HUP
    {
        time {
            setsid env --default-signal=INT,QUIT timeout -k 5 "$PART_LIMIT_S" "$@" \
                </dev/null >"$log" 2>&1 &
            wait $! || status=$?
        }
    } 2>"$log.time"

    # A part that was cut short may have left its last line open.
    [[ ! $(tail -c 1 "$log") ]] || echo >>"$log"
    if ((status == 124)); then
        echo "not ok $name did not end within $PART_LIMIT_S s" >>"$log"
    elif ((status != 0)) && ! grep -aq '^not ok ' "$log"; then
        echo "not ok $name ended with status $status" >>"$log"
    elif ! grep -aqE '^((not )?ok |1\.\.0$)' "$log"; then
        echo "not ok $name gave no result" >>"$log"
    fi
    { echo "== $name ($(tail -n 1 "$log.time"))" && sed '/^1\.\.[0-9]*$/d' "$log"; } >"$log.whole"
    mv "$log.whole" "$suite_logs/$name.tap"
    rm "$log" "$log.time"
    # A part in which no test was selected has only its heading.
    (($(wc -l <"$suite_logs/$name.tap") == 1)) || flock "$suite_logs" cat "$suite_logs/$name.tap"
}

# suite_start LIMIT NAME COMMAND...: starts a part once fewer than LIMIT are running.
suite_start() {
    suite_parts+=("$2")
    start_job "$1" run_part "${@:2}"
}

# suite_end: waits for all parts, lists the skips, repeats and failures, and fails if any test did.
# A failure has the start of its output, since a long log may be kept only by its end.
suite_end() {
    local name
    wait
    for name in "${suite_parts[@]}"; do
        [[ -s $suite_logs/$name.tap ]] || echo "not ok $name was lost" >"$suite_logs/$name.tap"
    done
    echo "== in all ($SECONDS s)"
    awk '!/^# / { to_show = 0 }
        to_show-- > 0 { failures = failures "    " substr($0, 1, 200) "\n" }
        /^not ok / { failed++; to_show = 12; failures = failures "FAILED " FILENAME ": " substr($0, 8) "\n" }
        /^# repeated: / { print "repeated " FILENAME ": " substr($0, 13) }
        /^ok .*# skip/ { skipped++; print "skipped " FILENAME ": " substr($0, 4); next }
        /^ok / { passed++ }
        END {
            printf "%s%d passed, %d failed, %d skipped\n", failures, passed, failed, skipped
            exit failed > 0
        }' "$suite_logs"/*.tap
}
