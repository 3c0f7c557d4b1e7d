// The clock and the FLOP rate through time, over the phases.
//
// Across the page, every place is a share of the plot's width. So a drawing needs no redrawing to
// fit a narrow window or a sheet of paper.

const CHART_HEIGHT = 130, PIXELS_A_TICK = 110;

/** A phase that is narrower than this share of the chart has no button. */
const NARROWEST_PHASE = 0.01;

/**
 * A drawing with its labels on the left and an axis beneath.
 * @param {HTMLElement[]} labels
 * @param {Element[]} content
 * @param {number} height
 * @param {{share: number, label: string}[]} marks
 */
function plot(labels, content, height, marks) {
    return html("div", { class: "plot" }, [
        html("div", { class: "names" }, labels),
        html("div", { class: "area", style: `height: ${height}px` }, content),
        html("div", { class: "axis" }, marks.map(({ share, label }) =>
            html("span", { style: `left: ${percent(share)}` }, [label]))),
    ]);
}

function tickCount() {
    return Math.max(4, Math.min(8, document.body.clientWidth / PIXELS_A_TICK));
}

/** @param {Stretch} stretch */
function timeMarks(stretch) {
    return ticks(stretch.from, stretch.to, tickCount()).map(({ value, label }) =>
        ({ share: stretch.shareAt(value), label: `${label} s` }));
}

/** @param {Stretch} stretch @param {Phase[]} phases @returns those in view, with their places */
function placedPhases(stretch, phases) {
    return phases.map((phase) => {
        const left = stretch.shareAt(phase.from);
        return { phase, left, width: stretch.shareAt(phase.to) - left };
    }).filter(({ width }) => width > 0);
}

/** @param {Stretch} stretch @param {Phase[]} phases */
function phaseStrip(stretch, phases) {
    const buttons = placedPhases(stretch, phases).filter(({ width }) => width >= NARROWEST_PHASE)
        .map(({ phase, left, width }) => {
            const name = phase.name, number = name.slice(phase.kind.length);
            const style = `left: ${percent(left)}; width: ${percent(width)}`;
            return filled(button("", () => zoomTo(phase),
                                 { class: phase.kind, style, title: name, "aria-label": name }),
                          {}, [html("span", {}, [phase.kind]), number]);
        });
    return html("div", { class: "plot" }, [html("div", { class: "strip" }, buttons)]);
}

/**
 * Steps, since a value is a mean over its column; broken where nothing was measured.
 * @param {Figure[]} values
 * @param {(value: number) => number} yOf
 * @param {string} style
 */
function steppedLine(values, yOf, style) {
    const steps = values.map((value, column) => {
        const pen = column && values[column - 1] !== null ? "L" : "M";
        return value === null ? "" : `${pen}${column} ${yOf(value)}H${column + 1}`;
    });
    return svg("path", { class: `series ${style}`, d: steps.join("") });
}

/**
 * A band from the slowest thread to the fastest, where a mean would hide one slow core.
 * @param {[Figure, Figure][]} ranges
 * @param {(value: number) => number} yOf
 * @param {string} style
 */
function rangeBand(ranges, yOf, style) {
    const boxes = ranges.map(([low, high], column) => (low === null || high === null ? ""
        : `M${column} ${yOf(low)}H${column + 1}V${yOf(high)}H${column}Z`));
    return svg("path", { class: `range ${style}`, d: boxes.join("") });
}

/**
 * @typedef {{style: string, values: Figure[], ranges: [Figure, Figure][]}} Curve
 * @param {Stretch} stretch
 * @param {Phase[]} phases
 * @param {Curve[]} curves
 * @param {{unit: string, size: number}} scale
 * @param {Figure} nominal
 */
function chart(stretch, phases, curves, { unit, size }, nominal) {
    const all = curves.flatMap(({ values, ranges }) => [...values, ...ranges.flat()]);
    const top = 1.15 * (highest([...all, nominal]) || 1), width = stretch.columns.length;
    /** @param {number} value */
    const yOf = (value) => CHART_HEIGHT * (1 - value / top);
    /** @param {number} value @param {string} style */
    const lineAt = (value, style) =>
        svg("line", { class: style, x1: 0, x2: width, y1: yOf(value), y2: yOf(value) });
    /** @param {number} value @param {string} text @param {string} style */
    const labelAt = (value, text, style) =>
        html("span", { class: style, style: `top: ${yOf(value)}px` }, [text]);

    const levels = ticks(0, (top * 0.95) / size, 5);
    const frame = { viewBox: `0 0 ${width} ${CHART_HEIGHT}`, preserveAspectRatio: "none" };
    const drawing = svg("svg", { ...frame, role: "img", "aria-label": `${unit} over time` }, [
        ...placedPhases(stretch, phases).map((place) => svg("rect", {
            class: place.phase.kind, x: place.left * width, width: place.width * width,
            height: CHART_HEIGHT })),
        ...levels.map(({ value }) => lineAt(value * size, "rule")),
        ...curves.map(({ ranges, style }) => rangeBand(ranges, yOf, style)),
        ...curves.map(({ values, style }) => steppedLine(values, yOf, style)),
        ...(nominal === null ? [] : [lineAt(nominal, "nominal")]),
    ]);
    const remark = nominal === null ? []
        : [labelAt(nominal, `nominal ${asThousandths(nominal)}`, "remark")];
    return plot(levels.map(({ value, label }) => labelAt(value * size, label, "level")),
                [drawing, ...remark], CHART_HEIGHT, timeMarks(stretch));
}

/** @param {Subject} subject @param {Measure} measure @param {boolean} isZoomed */
function missingChart({ scope, runs }, measure, isZoomed) {
    const isKnownWhole = measure !== "cpus" && runs.some(({ total }) => total?.[measure]);
    const reason = isZoomed ? "not measured in this stretch"
        : isKnownWhole ? `known only for the ${scope} as a whole`
        : scope === "window" ? "not measured in this window" : "not measured";
    return aside(`n/a: ${reason}. `, SEE_METHOD);
}

/** @param {Run[]} runs */
function runKey(runs) {
    return runs.length > 1 ? runs.map(({ name, style }) => keyEntry(`line ${style}`, name)) : [];
}

/** @param {Subject} subject @param {View} view */
function drawClock(subject, { stretch, isZoomed }) {
    const { runs, phases } = subject;
    const curves = runs.map(({ timeline, style }) => ({
        style,
        values: stretch.valuesOf(seriesOfRun(timeline), "ghz"),
        ranges: timeline.busy_threads > 1
            ? stretch.columns.map((column) => clockRange(timeline, column)) : [],
    }));
    const edges = curves.flatMap(({ ranges }) => ranges.flat());
    const nominals = new Set(runs.map(({ nominalGhz }) => nominalGhz && asRatio(nominalGhz)));
    const nominal = nominals.size === 1 ? runs[0].nominalGhz : null;
    const kinds = new Set(placedPhases(stretch, phases).map(({ phase }) => phase.kind));

    byId("ghz-chart").replaceChildren(curves.some(({ values }) => measured(values).length)
        ? chart(stretch, phases, curves, { unit: "GHz", size: 1 }, nominal)
        : missingChart(subject, "ghz", isZoomed));
    byId("phase-strip").replaceChildren(phases.length ? phaseStrip(stretch, phases) : "");
    byId("ghz-key").replaceChildren(
        ...runKey(runs),
        highest(edges) ? keyEntry(`range ${runs[0].style}`, "slowest to fastest thread, " +
            `${asRatio(lowest(edges))} to ${asRatio(highest(edges))}`) : "",
        ...[...kinds].map((kind) => keyEntry(kind, kind)));
}

/** @param {Run} run @param {Stretch} stretch @param {boolean} isNamed */
function rateCaveat({ name, timeline, total }, stretch, isNamed) {
    const bound = boundOver(timeline, stretch), rate = isNamed ? `rate of ${name}` : "rate";
    return [
        total?.flops_source === "blas" ? "Measured only during BLAS calls." : "",
        bound ? `The true ${rate} is ${boundWords(bound)}what is drawn.` : "",
    ].join(" ").trim();
}

/** @param {Subject} subject @param {View} view */
function drawRate(subject, { stretch, isZoomed }) {
    const { runs, phases } = subject;
    const curves = runs.map(({ timeline, style }) =>
        ({ style, values: stretch.valuesOf(seriesOfRun(timeline), "mflops"), ranges: [] }));
    const rates = measured(curves.flatMap(({ values }) => values));
    const scale = rateScale(highest(rates));
    const caveats =
        rates.length ? runs.map((run) => rateCaveat(run, stretch, runs.length > 1)) : [];

    byId("mflops-chart").replaceChildren(rates.length ? chart(stretch, phases, curves, scale, null)
                                                      : missingChart(subject, "mflops", isZoomed));
    byId("rate-unit").textContent = rates.length ? `, ${scale.unit}` : "";
    byId("mflops-key").replaceChildren(caveats.join(" "), ...runKey(runs));
}
