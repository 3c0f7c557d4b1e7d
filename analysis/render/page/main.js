// Fills the page from its data: the verdict, the timeline, then the tables.

const FINDINGS_OF_ONE_CODE = 3;

/** @param {Finding} finding */
function findingBox({ code, level, message }) {
    return html("p", { class: `finding ${level}` }, [html("strong", {}, [code]), " ", message]);
}

/** @param {HTMLElement} place @param {Finding[]} findings @param {boolean} unfolded */
function drawFindings(place, findings, unfolded) {
    for (const code of new Set(findings.map((finding) => finding.code))) {
        const boxes = findings.filter((finding) => finding.code === code).map(findingBox);
        const folded = unfolded ? [] : boxes.splice(FINDINGS_OF_ONE_CODE);
        filled(place, {}, boxes);
        if (folded.length)
            place.append(html("details", {}, [
                html("summary", {}, [`${folded.length} more like these`]), ...folded]));
    }
}

/** @param {RunReport} report @returns {Finding} what to say when no verdict was raised */
function absenceOfVerdicts({ total, findings }) {
    const warnings = findings.filter((finding) => finding.level === "warning");
    const codes = [...new Set(warnings.map((warning) => warning.code))].join(", ");
    const caveat = codes && ` Mind the warnings at the end: ${codes}.`;
    if (total.ghz === null)
        return { code: "No verdict.", level: "note", message: `No clock was measured.${caveat}` };
    const message = `tacho found no sign of a slow clock or of lost time.${caveat}`;
    return { code: "Nothing stands out.", level: codes ? "note" : "clear", message };
}

/** @param {RunReport["efficiency"]} use */
function headlineFigures(use) {
    const scope = use.compute_phases ? "while computing" : "overall";
    const figures = [
        [`GHz ${scope}`, asThousandths(use.ghz)],
        [`MFLOPS ${scope}`, asRate(use.mflops)],
        ["FLOPs a cycle, per core", asRatio(use.flops_per_cycle)],
        ["Of peak at this clock", asPercent(use.share_of_peak)],
        ["Of peak at nominal", asPercent(use.share_of_nominal_peak)],
    ];
    return figures.map(([name, value]) =>
        html("div", {}, [html("dt", {}, [name]), html("dd", {}, [value])]));
}

/** @param {PageData} data */
function drawProse(data) {
    const { report, everything } = data;
    const verdicts = report.findings.filter((finding) => finding.level === "verdict");
    const remarks = report.findings.filter((finding) => finding.level !== "verdict");
    document.title = `tacho: ${data.run}`;
    byId("run").textContent = data.run;
    byId("answer").textContent = data.answer;
    byId("sources").textContent = data.sources;
    byId("headline").replaceChildren(...headlineFigures(report.efficiency));
    drawFindings(byId("verdicts"), verdicts.length ? verdicts : [absenceOfVerdicts(report)],
                 everything);
    drawFindings(byId("remarks"), remarks, everything);
}

/** @param {PageData} data @returns {Drawing} */
function drawTimeline(data) {
    const axis = new TimeAxis(data, byId("timeline").clientWidth);
    hideValues();
    drawCharts(axis, data);
    return { axis, rows: drawHeatMap(axis, data) };
}

function main() {
    /** @type {PageData} */
    const data = JSON.parse(byId("data").textContent ?? "");
    drawProse(data);
    drawTables(data);

    let drawing = drawTimeline(data);
    const redraw = () => {
        drawing = drawTimeline(data);
    };
    followPointer(data, () => drawing);
    byId("timeline").addEventListener("change", redraw);
    // Not the window's resize event: a scroll bar that appears changes the width too.
    new ResizeObserver(() => {
        if (byId("timeline").clientWidth !== drawing.axis.pageWidth)
            requestAnimationFrame(redraw);
    }).observe(byId("timeline"));
}

main();
