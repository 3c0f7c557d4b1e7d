// Puts the timeline together, and draws it again when the reader chooses another view.

/** @param {Run} run @param {Stretch} stretch */
function stretchFigures({ timeline }, stretch) {
    const slowest = timeline.busy_threads > 1 && clockRange(timeline, stretch)[0];
    return valuesInWords(seriesOfRun(timeline), stretch, boundOver(timeline, stretch)) +
        (slowest ? `; lowest clock ${asThousandths(slowest)} GHz` : "");
}

/**
 * A phase need not end on a step, so its figures come from the report.
 * @param {Phase} phase
 */
function phaseFigures({ figures }) {
    const { mflops, flops_bound, cpu_s, wall_s, slowest_ghz, threads } = figures;
    const slowest = threads.count > 1 && slowest_ghz;
    return `${asThousandths(deliveredGhz(figures))} GHz, ${boundedRate(mflops, flops_bound)}, ` +
        `${asRatio(cpu_s === null ? null : cpu_s / wall_s)} CPUs busy` +
        (slowest ? `; slowest thread ${asThousandths(slowest)} GHz` : "");
}

/** @param {string} from @param {string} to in seconds */
function windowHint(from, to) {
    return ["For the tables and verdicts of a stretch, and finer detail, use ",
            html("code", {}, [`tacho report --from ${from} --to ${to}`]), "."];
}

/** @param {Subject} subject */
function zoomHint({ phases }) {
    const ways = phases.length ? "Drag across a chart, or click a phase," : "Drag across a chart";
    return html("p", { class: "aside control" },
                [`${ways} to enlarge that stretch. `, ...windowHint("S", "S")]);
}

/** @param {Subject} subject @param {View} view */
function stretchPanel({ scope, runs }, { stretch, phase }) {
    /** @param {number} time */
    const asTyped = (time) => stretch.asTime(time).replaceAll(",", "");
    const figures = phase ? [phaseFigures(phase)] : runs.map((run) =>
        (runs.length > 1 ? `${run.name}: ` : "") + stretchFigures(run, stretch));
    return html("div", { class: "finding advice" }, [
        button(`Whole ${scope}`, () => zoomTo(), { class: "control" }),
        html("strong", {}, [phase ? `${phase.name}, ` : "", stretch.inWords(stretch)]),
        ...figures.map((text) => html("div", { class: "figures" }, [text])),
        aside(`The rest of the page is about the whole ${scope}. `,
              ...windowHint(asTyped(stretch.from), asTyped(stretch.to))),
    ]);
}

/** @param {Subject} subject @returns {Drawing} */
function drawView(subject) {
    const view = new View(subject);
    hideTooltip();
    byId("stretch")
        .replaceChildren(view.isZoomed ? stretchPanel(subject, view) : zoomHint(subject));
    drawClock(subject, view);
    drawRate(subject, view);
    drawElapsed(subject, view);
    const rows = subject.tracks.length ? drawHeatMap(subject, view) : [];
    return { subject, view, rows };
}

/** @param {Subject} subject */
function drawTimeline(subject) {
    byId("timeline").hidden = false;
    byId("heat").hidden = !subject.tracks.length;
    let drawing = drawView(subject);
    const redraw = () => (drawing = keepingFocus(byId("timeline"), () => drawView(subject)));

    new Pointer(() => drawing).listen();
    for (const id of ["measure", "order"])
        byId(id).addEventListener("change", () => choose({ [id]: field(id).value }));
    byId("find").addEventListener("input", () => findTracks(field("find").value));
    for (const event of ["hashchange", "pageshow"])
        addEventListener(event, redraw);
    onNewWidth(redraw);
}
