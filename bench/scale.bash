# What the command costs on large jobs and sites, and how large the record of a long run grows.
#
# The records are generated, take up to 2 GB under TMPDIR, and are read from the page cache. A job's
# hosts have 64 threads of 100 samples with stacks, and a site's jobs two ranks. One host or job is
# slow, and the report must find it. Ten times the input may take 15 times the CPU time.

benchmark merge 25 "a report on 1,000 hosts"
benchmark page 40 "making and opening the page of 1,000 hosts, and of 300,000 threads"
benchmark site 20 "a review of 10,000 jobs"
benchmark top 75 "the share of a core that tacho top takes for 128 threads"
benchmark day 10 "the record of a run of 24 hours, in simulated time"

TIME=(/usr/bin/time -f '%e %U %S %M')

# generate [--site] COUNT: writes the directory COUNT, and prints the name of the slow one.
generate() {
    need "${TIME[0]}" "$BUILD/tests/tools/write-job"
    mkdir "${!#}"
    "$BUILD/tests/tools/write-job" "$@" "${!#}"
}

# timed_report TITLE WALL_BOUND CPU_BOUND MEMORY_BOUND ARGUMENT...: writes out, and sets CPU_S.
timed_report() {
    local wall_s megabytes
    echo "$1"
    "${TIME[@]}" -o times "$TACHO" report "${@:5}" >out
    read -r wall_s CPU_S megabytes < <(awk '{ print $1, $2 + $3, $4 * 1024 / 1e6 }' times)
    range "elapsed s" 2 "$2" <<<"$wall_s"
    range "CPU s" 2 "$3" <<<"$CPU_S"
    range "peak MB" 0 "$4" <<<"$megabytes"
}

merge() {
    timed_report "$1 hosts, $2" "${3:-}" '' "${4:-}" --format "$2" "$1"
    holds "it names the slow host, and no other" test "$(grep -oP 'Host \Knode[0-9]*' out | sort -u | xargs)" = "$SLOW"
}

bench_merge() {
    local tenth_s
    SLOW=$(generate 100)
    merge 100 table
    tenth_s=$CPU_S
    SLOW=$(generate 1000)
    merge 1000 table ..6 ..240
    wc -l <out | range lines 0 ..40
    jq -n "$CPU_S / $tenth_s" | range "CPU time over that of a tenth" 1 ..15
    merge 1000 csv
    merge 1000 json
}

# open_page TITLE DIRECTORY: opening lasts until the page is drawn, and may take twice the first page's.
open_page() {
    local browser seconds
    timed_report "$1" '' '' ..500 --format html "$2"
    mv out page.html
    wc -c <page.html | jq '. / 1e6' | range "page MB" 2 ..6
    for browser in chromium firefox; do
        seconds=$(for _ in $(rounds 3); do
            node "$ROOT/tests/browser/browse.js" "$browser" "$PWD/page.html" read ms 'performance.now()'
        done | jq -s 'map(.ms | round / 1000) | sort[length / 2 | floor]')
        [[ -f $browser.bound ]] || jq -n "2000 * $seconds | round / 1000" >"$browser.bound"
        range "s to open in $browser" 2 "..$(<"$browser.bound")" <<<"$seconds"
    done
}

bench_page() {
    local count
    need node chromium firefox-esr
    [[ -d $ROOT/tests/browser/node_modules ]] ||
        { echo "  puppeteer-core is missing; run npm ci --prefix tests/browser" && false; }
    for count in 100 1000; do
        generate "$count" >/dev/null
        open_page "$count hosts" "$count"
    done
    # One record holds about 250,000 threads. A full one that is read last takes the most memory.
    for count in 51000 249000; do
        "$TACHO" run -q -o threads -- "$WORKLOADS/costs" threads "$count" >/dev/null
    done
    open_page "300000 real threads" threads
}

review() {
    timed_report "$1 jobs, ${*:2}" '' ..10 ..500 --by job --format "${@:2}" "$1"
}

review_new_site() {
    SLOW=$(generate --site "$1")
    review "$1" table
    holds "it begins with the slow job" grep "^$SLOW .*low-clock" <(grep -A 1 ^JOB out)
    wc -l <out | range lines 0 ..40
}

bench_site() {
    local tenth_s
    review_new_site 1000
    tenth_s=$CPU_S
    review_new_site 10000
    jq -n "$CPU_S / $tenth_s" | range "CPU time over that of a tenth" 1 ..15
    review 10000 table --all
    review 10000 csv
    review 10000 json
    review 10000 prometheus --all
}

# A minute of CPU time over elapsed time, start-up included. The threads are imitated: old-job writes
# records with the library's own store, as a run of that age leaves them. The four are watched at once.
bench_top() {
    local job jobs=(0-1-128 24-1-128 0-128-1 24-128-1) hours ranks threads rank command watchers=()
    need "${TIME[0]}" script "$BUILD/tests/tools/old-job"
    WRITERS=()
    trap 'kill "${WRITERS[@]}" 2>/dev/null' EXIT
    for job in "${jobs[@]}"; do
        IFS=- read -r hours ranks threads <<<"$job"
        mkdir "$job"
        for ((rank = 0; rank < ranks; rank++)); do
            read -r _ < <(exec "$BUILD/tests/tools/old-job" "$job" "$hours" "$threads" "$rank")
            WRITERS+=("$!")
        done
    done
    for job in "${jobs[@]}"; do
        printf -v command '%q ' "${TIME[@]}" -o "$job.times" \
            timeout --foreground --preserve-status 60 "$TACHO" top "$job"
        sleep 61 | TERM=xterm SHELL=$BASH script -qc "$command" /dev/null >"$job.frames" &
        watchers+=("$!")
    done
    wait "${watchers[@]}" || true
    for job in "${jobs[@]}"; do
        IFS=- read -r hours ranks threads <<<"$job"
        echo "$ranks processes of $threads threads, $hours hours old, in $(du -sm "$job" | cut -f 1) MB"
        tail -n 1 "$job.times" | awk '{ print 100 * ($2 + $3) / $1 }' | range "% of a core" 2 ..2
        tail -n 1 "$job.times" | awk '{ print $4 * 1024 / 1e6 }' | range "peak MB" 0
        holds "it shows 128 threads" grep '128 threads running' "$job.frames"
    done
}

# The unit test holds the bounds.
bench_day() {
    need "$BUILD/tests/unit/series_test"
    "$BUILD/tests/unit/series_test" 2>&1 | grep -E 'MB;|ERROR|FAILED' | sed 's/^/  /'
}
