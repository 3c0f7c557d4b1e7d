#!/usr/bin/env bats
# The pages of real runs, as headless Chromium shows them. page.bats has pages of known figures.
# shellcheck disable=SC2016  # jq and the profiled shells expand their own variables

load ../../lib/common

setup_file() {
    need node "${CHROMIUM:-chromium}"
}

# browse [REPORT_OPTION...] -- STEP...: opens the page of ./records; see browser/browse.js.
browse() {
    local options=()
    while [ "$1" != -- ]; do
        options+=("$1")
        shift
    done
    shift
    report "${options[@]}"
    "$TACHO" report --format html "${options[@]}" records >page.html
    node "$TESTS/browser/browse.js" chromium page.html "$@" >seen.json
    shows '$page.errors == [], $page.requests == []'
}

# shows FILTER [JQ_OPTION...]: like holds, with what the browser saw as $page.
shows() {
    local filter=$1
    shift
    holds 'def number: gsub(","; "") | tonumber;
           def before($unit): capture("(?<n>[0-9,.]+) " + $unit).n | number;
           $seen[0] as $page | ('"$filter"')' --slurpfile seen seen.json "$@" && return
    head -c 4000 seen.json
    return 1
}

# bats test_tags=slow,alone
@test "a LINPACK run: shaded phases, values on hover and tables agree with the JSON" {
    OPENBLAS_NUM_THREADS=2 profile --flops blas -- "$WORKLOADS/linpack" 2500
    local solve
    solve=$(jq '.end_s as $length | [.phases[] | select(.kind == "compute")] | max_by(.wall_s)
                | (.start_s + .end_s) / 2 / $length' report.json)
    browse -- \
        read plot 'boxes("canvas")[0]' \
        read shaded 'all("#mflops-chart rect").map((each) =>
            ({ kind: each.classList[0], ...each.getBoundingClientRect().toJSON() }))' \
        read threads 'records("#by-thread")' \
        hover canvas "$solve" 0.25 read solving 'text("#tooltip:not([hidden]) > div")' \
        hover canvas 0.01 0.25 read filling 'text("#tooltip:not([hidden]) > div")' \
        hover h1 0.5 0.5 read away 'text("#tooltip:not([hidden])")' \
        click '#regions .opener' read regions 'records("#regions")'

    shows '[$page.shaded[].kind] == [.phases[].kind]'
    shows '.end_s as $length | [.phases, $page.shaded] | transpose[]
           | .[0].end_s / $length * $page.plot.width + $page.plot.left - .[1].right | fabs < 1'
    shows 'threads[0] as $main | $page.threads[] | select(.Thread == "linpack \($main.tid)")
           | (.GHz | number | near($main.ghz; 0.001)), has("Scalar"),
             (.GFLOPS | ltrimstr("at least ") | number | near($main.mflops / 1000; 0.01))'
    shows '($page.solving[0] | contains("s, compute")), $page.solving[3] == "All threads",
           ($page.solving[1] | startswith("linpack ")),
           (region("dgesv_").mflops as $rate | $page.solving[4] | before("GFLOPS") * 1000 | near($rate; 0.02))'
    shows '($page.filling[-1] | contains("FLOP rate n/a")), $page.away == []'
    shows '($page.regions[0] | .Region == "dgesv_", .Calls == "1"),
           any($page.regions[1:][].Region == "linpack \(threads[0].tid)"; .)'
}

# bats test_tags=slow
@test "a simulated throttled run opens with its verdict, and reads in light and dark" {
    need_simpmu
    local colours='[getComputedStyle(document.body)].flatMap((style) =>
        [style.backgroundColor, style.color]).map((colour) => Number(colour.match(/\d+/)))'
    "$SIMPMU" --cpu hsw_ep --ghz 0.363 -- "$TACHO" run -q -o records -- bash -c "$BUSY_SHELL"
    browse -- \
        read first 'text(".finding")[0]' read headline 'text("#headline dd")' \
        read heights '[".series", ".nominal", ".rule"].map((part) =>
            all("#ghz-chart " + part)[0].getBBox()).map((box) => box.y + box.height / 2)' \
        hover '#ghz-chart' 0.6 0.5 read values 'text("#tooltip > div")' \
        scheme light read light "$colours" scheme dark read dark "$colours"

    shows '$page.first == "low-clock " + message("low-clock")'
    shows '$page.headline[0] | number | near(0.363; 0.02)'
    shows '$page.values[1] == "All threads"'
    shows '.efficiency.nominal_ghz as $nominal | $page.heights as [$clock, $dashes, $zero]
           | ($zero - $clock) / ($zero - $dashes) * $nominal | near(0.363; 0.2)'
    shows '$page.light[0] > 200, $page.light[1] < 60, $page.dark[0] < 60, $page.dark[1] > 200'
}

# bats test_tags=slow
@test "among 256 processes the labels stay apart, and the slow one comes first" {
    need_simpmu
    local work='for ((i = 0; i < 4000; i++)); do :; done'
    cp "$BASH" worker # a shell by its own name would be folded away as a mere launcher
    "$TACHO" run -q -i 1 -o records -- ./worker -c "for _ in {1..255}; do { $work; } & done; wait"
    report
    TACHO_RUN=$(jq -r '.processes[0].run' report.json) TACHO_OUTPUT=records \
        "$SIMPMU" --cpu hsw_ep --ghz 0.363 -- env LD_PRELOAD="$LIBTACHO" ./worker -c "$work"
    browse -- \
        read labels 'boxes(".row-name")' read map 'boxes("canvas")[0]' \
        read listed 'records("#by-thread")' read top 'text(".row-name")[0]' \
        choose '#order' lowest read lowest 'text(".row-name")[0]'

    shows '$page.map.height < 800'
    shows '$page.labels | length == 11, (range(1; length) as $i | .[$i].top >= .[$i - 1].bottom - 1)'
    shows '"worker \(threads[] | select(.ghz_source == "ref-cycles").tid)"
           == ($page.top, $page.lowest, $page.listed[0].Thread)'
}

# bats test_tags=slow
@test "markup in a command or a thread's name stays text" {
    local name='</script><i>' argument='</script><img src=x onerror=alert(1)><!--<script>@SCRIPT@&lt;"'
    profile -- bash -c 'printf %s "$1" >/proc/$$/comm; '"$BUSY_SHELL" - "$name" "$argument" $'\xff'
    browse -- \
        hover canvas 0.5 0.5 read tooltip 'text("#tooltip strong")[0]' \
        read label 'text(".row-name")[0]' read thread 'records("#by-thread")[0].Thread' \
        read command 'records("#processes")[0].Command' \
        read elements '[all("script").length, all("i, img").length]'

    shows '"\($name) \(threads[0].tid)" == ($page.tooltip, $page.label, $page.thread)' --arg name "$name"
    shows '$page.command | endswith($words)' --arg words "'$argument' '\\xff'"
    shows '$page.elements == [2, 0]'
}

# bats test_tags=slow
@test "what was not measured is n/a, with the reason on the page" {
    profile -i 0 --flops off -- true
    browse -- \
        read headline 'text("#headline dd")' read chart 'text("#mflops-chart")[0]' \
        read headings 'text("#by-thread th")' read findings 'text(".finding")' \
        read broken '/NaN|undefined|Infinity/.test(all("header, main").map((e) => e.innerHTML))'

    shows '$page.headline[1] == "n/a", ($page.chart | startswith("n/a"))'
    shows '.findings | length > 0, (.[] | "\(.code) \(.message)" | IN($page.findings[]))'
    shows '$page.broken == false, ($page.headings | index("CPU s") != null, index("MFLOPS") == null)'
    shows '$page.findings | (.[0] | startswith("too-short ")), all(contains("Nothing stands out") | not)'
    browse --all -- read total 'records("#by-thread", "tfoot tr")[0]'
    shows '$page.total.MFLOPS == "n/a"'
}

# bats test_tags=slow
@test "a partial count reads \"at least\", and has no share of peak" {
    profile --flops blas -- sh -c '"$1/linpack" 500; "$1/kernels-O2-double" nbody 1' - "$WORKLOADS"
    browse -- read headline 'text("#headline dd")' read total 'text("#by-thread tfoot td")'
    shows '.total.flops_bound == "lower", ($page.total[2] | startswith("at least "))'
    shows '$page.headline | length == 2, (.[1] | startswith("at least "))'
}

# bats test_tags=slow
@test "a window sets the time axis, and a cell is blank while its thread sleeps" {
    mkfifo never
    profile -i 1 -- bash -c "$BUSY_SHELL; read -rt 1 <>never; $BUSY_SHELL"
    browse --from "$(jq '.end_s / 50' report.json)" -- \
        press '#timeline' Home read first 'text("#tooltip > div")[0]' \
        read row '[...all("canvas")[0].getContext("2d").getImageData(0, 0, 960, 1).data]
            .filter((_, i) => i % 16 == 3).map((opacity) => (opacity ? "#" : ".")).join("")'

    shows '($page.first | before("to")) - .start_s | fabs < 0.001'
    shows '($page.row | split("#") | map(length) | max) / 240 * .total.wall_s > 0.8'
    shows '$page.row | test("#[.]+#")'
}

# Each dot's middle, each roof's ends, and the labels that are level, in the drawing's own pixels.
ROOFLINE='({
    dots: Object.fromEntries(all("circle").map((dot) =>
        [dot.ariaLabel, { x: dot.cx.baseVal.value, y: dot.cy.baseVal.value, r: dot.r.baseVal.value }])),
    roofs: Object.fromEntries(all(".roof").map((line) =>
        [line.textContent, ["x1", "y1", "x2", "y2"].map((end) => line[end].baseVal.value)])),
    lanes: all(".lane").map((lane) => lane.x.baseVal.value),
    ticks: Object.fromEntries(all("#roofline text[text-anchor=end]").map((tick) =>
        [tick.textContent, tick.y.baseVal[0].value])),
    labels: all(".dot-label, .roof-label[transform$=\"rotate(0)\"]").map((label) =>
        ({ text: label.textContent, ...label.getBoundingClientRect().toJSON() })),
})'

labels_stay_apart() {
    shows '$page[$name].labels | length as $count | range(1; $count) as $i | range($i) as $j | .[$i] as $a | .[$j]
           | .right <= $a.left or $a.right <= .left or .bottom <= $a.top + 1 or $a.bottom <= .top + 1' --arg name "$1"
}

# The record is of `tacho run -i 12 --flops code -- ./bounds 600`, built from tests/bounds/bounds.c.
# bats test_tags=slow
@test "each function is drawn at its share of the roof that bounds it" {
    cp -r "$BATS_TEST_DIRNAME/bounds" records
    echo '{ "schema": 1, "healthy": true, "host": "node1", "cpu_model": "AMD EPYC", "measures": {},
        "roofs": { "gflops": { "scalar": 15, "128": 30, "256": 60, "512": 120 },
            "gb_per_s": { "l1": 600, "l2": 180, "l3": 90, "memory": 48, "memory_share": 40 } } }' >roofs.json
    browse --roofs roofs.json -- read wide "$ROOFLINE" read opening 'text("#verdicts p")' \
        read functions 'records("#hottest-functions")' read libraries 'records("#libraries")' \
        hover 'circle[aria-label=stream]' 0.5 0.5 read tooltip 'text("#tooltip:not([hidden]) > div")' \
        read lit 'text(".lit")' hover h1 0.5 0.5 read away 'text("#tooltip:not([hidden]), .lit")' \
        size 420 800 read narrow "$ROOFLINE" read widths '[document.documentElement.scrollWidth, innerWidth]'

    # A triad does a FLOP for 12 bytes, and single precision doubles a peak.
    shows 'INDEX(.functions[]; .name) as $all | ["stream", "memory", 48e3 / 12], ["cached", "l1", 600e3 / 12],
           ["registers", "256", 2 * 60e3], ["chain", "scalar", 15e3] | . as [$function, $roof, $mflops]
           | $all[$function] | .roof.name == $roof, (.mflops / .roof.share | near($mflops; 1e-5))'
    shows '$page.wide as $drawn | ($drawn.ticks["1"] - $drawn.ticks["10"]) as $decade | INDEX(.functions[]; .name) as $all
           | { stream: "main memory", cached: ($all.cached.roof.name | ascii_upcase), chain: "scalar peak",
               registers: "256-bit peak, single" } | to_entries[]
           | $all[.key] as $function | $drawn.dots[.key] as $dot | $drawn.roofs[.value] as [$x1, $y1, $x2, $y2]
           | ($y1 + ($y2 - $y1) * ($dot.x - $x1) / ($x2 - $x1)) as $roof
           | (($drawn.ticks["1"] - $dot.y) / $decade | exp10 | near($function.mflops / 1000; 0.01)),
             (($roof - $dot.y) / $decade | exp10 | near($function.roof.share; 0.01)),
             ($dot.r * $dot.r / 400 | near($function.share; 0.01))'
    shows '$page.wide | .dots.registers.x > .lanes[0], .dots.stream.x < .lanes[0],
           (["stream", "cached", "registers", "chain"] - [.labels[].text] == [])'
    labels_stay_apart wide
    labels_stay_apart narrow
    shows '$page.widths[0] <= $page.widths[1]'
    shows '($page.tooltip | .[0] == "stream", (.[-1] | endswith("of its roof: main memory"))),
           $page.lit == ["main memory"], $page.away == []'
    shows '$page.opening | all(contains("Nothing stands out") | not)'
    shows '(.functions[] | select(.name == "stream")) as $stream
           | $page.functions[] | select(.Function | startswith("stream"))
           | .Bound == "memory", .Width == "100% 256", .["FLOP/B"] == "0.08",
             (.Function | endswith("bounds, bounds.c:\($stream.line)")),
             (.GB | ltrimstr(">=") | number | near($stream.bytes / 1e9; 0.01)),
             (.GB | startswith(">=")) == ($stream.bytes_bound == "lower")'
    shows '[$page.libraries[].Library] == [.libraries[].module]'
    "$TACHO" report --all --roofs roofs.json records >table
    grep -E '^stream reaches .*[0-9]+% of its roof: main memory, [0-9.]+ GB/s\.$' table
}

# bats test_tags=slow
@test "without --roofs, a BLAS kernel stands beside the axis, and the page says how to get them" {
    OPENBLAS_NUM_THREADS=1 profile --flops blas -i 1 -- "$WORKLOADS/linpack" 2000
    browse -- read drawn "$ROOFLINE" read note 'text("#roofline-note")[0]' \
        read broken '/NaN|undefined|Infinity/.test(all("main")[0].innerHTML)'

    shows '$page.drawn | .lanes[0] as $lane | (.lanes | length) == 1, .dots[].x > $lane'
    shows '($page.drawn.roofs | keys) == if .efficiency.peak_flops_per_cycle then ["peak"] else [] end'
    shows '($page.note | contains("--roofs roofs.json")), $page.broken == false'
}

# bats test_tags=slow
@test "an OpenMP program: threads and parallel regions have their waiting time" {
    fixture uneven_team -fopenmp
    profile -- ./uneven_team 0 0.1 0.3
    browse -- read regions 'records("#parallel-regions")' read headings 'text("#by-thread th")'
    shows '.parallel_regions[0] as $region | $page.regions[0] |
        (.Region | contains("sweep")), .Threads == "2", (.["Working s"] | number | near($region.working_s; 0.02))'
    shows '$page.headings | any(contains("Waiting s")), (any(contains("MPI s")) | not)'
}
