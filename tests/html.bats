#!/usr/bin/env bats
# tacho report --format html, as headless Chromium shows it.
# shellcheck disable=SC2016  # jq and the profiled shells expand their own variables

load common

setup_file() {
    need node "${CHROMIUM:-chromium}"
}

# browse [REPORT_OPTION...] -- STEP...: opens the page of ./records; see tools/browse.js.
browse() {
    local options=()
    while [ "$1" != -- ]; do
        options+=("$1")
        shift
    done
    shift
    report "${options[@]}"
    "$TACHO" report --format html "${options[@]}" records >page.html
    node "$BATS_TEST_DIRNAME/tools/browse.js" page.html "$@" >seen.json
    shows '$page.errors == [], ($page.requests | length == 1 and (.[0] | endswith("/page.html")))'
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

@test "a LINPACK run: shaded phases, values on hover and tables agree with the JSON" {
    OPENBLAS_NUM_THREADS=2 profile -- "$WORKLOADS/linpack" 2500
    local solve
    solve=$(jq '.end_s as $length | [.phases[] | select(.kind == "compute")] | max_by(.wall_s)
                | (.start_s + .end_s) / 2 / $length' report.json)
    browse -- \
        read plot 'all("canvas")[0].getBoundingClientRect().toJSON()' \
        read shaded 'all("#mflops-chart rect").map((each) =>
            ({ kind: each.classList[0], ...each.getBoundingClientRect().toJSON() }))' \
        read threads 'rows("#by-thread tbody tr")' \
        hover canvas "$solve" 0.25 read solving 'text("#tooltip:not([hidden]) > div")' \
        press '#timeline' ArrowRight read later 'text("#tooltip:not([hidden]) > div")' \
        hover canvas 0.01 0.25 read filling 'text("#tooltip:not([hidden]) > div")' \
        hover h1 0.5 0.5 read away 'text("#tooltip:not([hidden])")' \
        click '#regions tbody button' read regions 'rows("#regions tbody tr")'

    shows '[$page.shaded[].kind] == [.phases[].kind]'
    shows '.end_s as $length | [.phases, $page.shaded] | transpose[]
           | .[0].end_s / $length * $page.plot.width + $page.plot.left - .[1].right | fabs < 1'
    shows 'threads[0] as $main | $page.threads[0]
           | .[0] == "linpack \($main.tid)", (.[4] | number | near($main.ghz; 0.001)),
             (.[5] | number | near($main.mflops; 0.001))'
    shows '($page.solving[0] | endswith("compute phase")),
           $page.solving[1] == "linpack \(threads[0].tid)", $page.solving[3] == "All threads",
           (region("dgesv_").mflops as $rate | $page.solving[4] | before("MFLOPS") | near($rate; 0.02))'
    shows '($page.later[0] | before("to")) == ($page.solving[0] | before("s,"))'
    shows '($page.filling[4] | contains("n/a MFLOPS")), $page.away == []'
    shows '$page.regions[0][0:2] == ["dgesv_", "1"],
           any($page.regions[1:][][0] == "linpack \(threads[0].tid)"; .)'
}

@test "a simulated throttled run opens with its verdict, and reads in light and dark" {
    need_simpmu
    local colours='[getComputedStyle(document.body)].flatMap((style) =>
        [style.backgroundColor, style.color]).map((colour) => Number(colour.match(/\d+/)))'
    "$SIMPMU" --cpu hsw_ep --ghz 0.363 -- "$TACHO" run -q -o records -- bash -c "$BUSY_SHELL"
    browse -- \
        read first 'text("p")[0]' read headline 'text("#headline dd")' \
        read heights '[".series", ".nominal", ".rule"].map((part) =>
            all("#ghz-chart " + part)[0].getBBox()).map((box) => box.y + box.height / 2)' \
        hover '#ghz-chart' 0.6 0.5 read values 'text("#tooltip > div")' \
        read light "$colours" dark read dark "$colours"

    shows '$page.first == "low-clock " + message("low-clock")'
    shows '$page.headline[0] | number | near(0.363; 0.02)'
    shows '$page.values[1] == "All threads"'
    shows '.efficiency.nominal_ghz as $nominal | $page.heights as [$clock, $dashes, $zero]
           | ($zero - $clock) / ($zero - $dashes) * $nominal | near(0.363; 0.2)'
    shows '$page.light[0] > 200, $page.light[1] < 60, $page.dark[0] < 60, $page.dark[1] > 200'
}

@test "among 256 threads the labels stay apart, and the slow one can be found" {
    need_simpmu
    local work='for ((i = 0; i < 4000; i++)); do :; done'
    cp "$BASH" worker # a shell by its own name would be folded away as a mere launcher
    "$TACHO" run -q -i 1 -o records -- ./worker -c "for _ in {1..255}; do { $work; } & done; wait"
    "$SIMPMU" --cpu hsw_ep --ghz 0.363 -- "$TACHO" run -q -o records -- ./worker -c "$work"
    browse --by thread -- \
        read canvas '[all("canvas")[0].height, all("canvas")[0].clientHeight]' \
        read labels 'all("#heat-map text[text-anchor=end]").map((label) =>
            label.getBoundingClientRect().toJSON())' \
        read folded 'rows("#by-thread tbody tr")' \
        choose '#order' lowest hover canvas 0.5 0.002 read top 'text("#tooltip strong")[0]' \
        click '#by-thread > button' click '#by-thread th:nth-child(4) button' \
        read sorted 'rows("#by-thread tbody tr")' \
        size 400 800 read widths '[document.documentElement.scrollWidth, innerWidth]'

    shows '$page.canvas | .[0] >= 256, .[1] >= 2 * .[0], .[1] < 800'
    shows '$page.labels | length > 20, (range(1; length) as $i | .[$i].top >= .[$i - 1].bottom - 1)'
    shows '"worker \(threads[] | select(.ghz_source == "ref-cycles").tid)" as $slow
           | $page.top == $slow, $page.folded[0][0] == $slow, ($page.folded | length) == 16'
    shows '($page.sorted | length) == (threads | length), ([$page.sorted[][3] | number] | . == sort)'
    shows '$page.widths[0] <= $page.widths[1]'
}

@test "markup in a command or a thread's name stays text" {
    local name='</script><i>' argument='</script><img src=x onerror=alert(1)><!--<script>@SCRIPT@&lt;"'
    profile -- bash -c 'printf %s "$1" >/proc/$$/comm; '"$BUSY_SHELL" - "$name" "$argument" $'\xff'
    browse -- \
        hover canvas 0.5 0.5 read tooltip 'text("#tooltip strong")[0]' \
        read label 'text("#heat-map text")[0]' read thread 'rows("#by-thread tbody tr")[0][0]' \
        read command 'rows("#processes tbody tr")[0][0]' \
        read elements '[all("script").length, all("i, img").length]'

    shows '"\($name) \(threads[0].tid)" == ($page.tooltip, $page.label, $page.thread)' --arg name "$name"
    shows '$page.command | endswith($argument + " \\xff")' --arg argument "$argument"
    shows '$page.elements == [2, 0]'
}

@test "what was not measured is n/a, with the reason on the page" {
    profile -i 0 --flops off -- true
    browse -- \
        read headline 'text("#headline dd")' read chart 'text("#mflops-chart")[0]' \
        read total 'rows("#by-thread tfoot tr")[0]' read findings 'text(".finding")' \
        read broken '/NaN|undefined|Infinity/.test(all("header, main").map((e) => e.innerHTML))'

    shows '$page.headline[1] == "n/a", $page.total[5] == "n/a", ($page.chart | startswith("n/a"))'
    shows '.findings | length > 0, (.[] | "\(.code) \(.message)" | IN($page.findings[]))'
    shows '$page.broken == false'
}

@test "a window sets the time axis, and a cell is blank while its thread sleeps" {
    mkfifo never
    profile -i 1 -- bash -c "$BUSY_SHELL; read -rt 1 <>never; $BUSY_SHELL"
    browse --from "$(jq '.end_s / 50' report.json)" -- \
        hover canvas 0.002 0.5 read first 'text("#tooltip > div")[0]' \
        read row '[...all("canvas")[0].getContext("2d").getImageData(0, 0, 240, 1).data]
            .filter((_, i) => i % 4 == 3).map((opacity) => (opacity ? "#" : ".")).join("")'

    shows '($page.first | before("to")) - .start_s | fabs < 0.001'
    shows '($page.row | split("#") | map(length) | max) / 240 * .total.wall_s > 0.8'
    shows '$page.row | test("#[.]+#")'
}
