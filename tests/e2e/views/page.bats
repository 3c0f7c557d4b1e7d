#!/usr/bin/env bats
# Pages whose figures are known, in two browsers. The checks are in browser/pages.test.js.
# bats file_tags=slow

load ../../lib/common

# page_of NAME COMMAND...: the command fills the directory NAME with records.
page_of() {
    local name=$1
    shift
    mkdir "$name"
    "$@"
    "$TACHO" report --format html "$name" >"$name.html"
}

roofline_page() {
    local opening='<script id="data" type="application/json">'
    sed -n "s|^$opening\(.*\)</script>|\1|p" waits.html |
        jq -c -f "$TESTS/browser/roofline.jq" |
        sed "s|.*|$opening&</script>|" >roofline-data
    sed -e "\|^$opening|{r roofline-data" -e 'd}' waits.html >roofline.html
}

rack_page() {
    local node
    mkdir checks
    for node in n{1..6} '<i>n7'; do
        jq --arg host "$node" '.host = $host | .virtual = false | .findings = []
            | if $host == "<i>n7" then (.cpus[].together[] | values | .ghz) *= 0.7 else . end' \
            "$TESTS/checks/without-memory.json" >"checks/$node.json"
    done
    ends_with 1 "$TACHO" compare --format html checks
    mv out rack.html
}

setup_file() {
    need node pdftotext "${CHROMIUM:-chromium}" "${FIREFOX:-firefox-esr}"
    export PAGES=$BATS_FILE_TMPDIR
    cd "$PAGES" || return

    local name
    for name in solves slower-solves killed ranks slow-hosts waits arabic callers more-output; do
        page_of "$name" "$BUILD/tests/browser/write-run" "$name" "$name"
    done
    page_of job "$BUILD/tests/tools/write-job" job 100 >slow-host
    page_of sleep "$TACHO" run -q -o sleep -- sleep 1
    printf '計算流体力学の乱流モデルを実行する。%.0s' 1 2 3 4 >argument
    page_of japanese "$TACHO" run -q -o japanese -- true "$(<argument)"
    page_of overlong "$TACHO" run -q -o overlong -- true "x$(printf '計%.0s' {1..3000})"
    cp -r "$TESTS/recordings/regions" released # a report saves names beside its records
    "$TACHO" report --format html released >released.html
    cp -r "$TESTS/recordings/causes/two_chain_divide" causes
    "$TACHO" report --format html causes >causes.html
    "$TACHO" report --format html --to 0.3 solves >window.html
    "$TACHO" compare --format html solves slower-solves >comparison.html
    "$TACHO" compare --format html callers more-output >changed-callers.html
    "$TACHO" --version | sed -n 1p | cut -d ' ' -f 1,2 >version
    roofline_page
    rack_page
}

@test "the pages work in Chromium" {
    BROWSER=chromium node "$TESTS/browser/pages.test.js"
}

@test "the pages work in Firefox" {
    BROWSER=firefox node "$TESTS/browser/pages.test.js"
}
