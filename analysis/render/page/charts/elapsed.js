// What became of the elapsed time, and the I/O and the memory, through time.

const LOW_CHART_HEIGHT = 90;

/**
 * The mean of the bins in each column.
 * @param {Figure[]} bins
 * @param {Timeline} timeline
 * @param {Interval[]} columns
 * @returns {Figure[]}
 */
function binMeans(bins, { start_s: start, end_s: end }, columns) {
    const series = { start, binLength: (end - start) / bins.length, cpus: bins, ghz: [], mflops: [] };
    return columns.map((column) => meanOver(series, "cpus", column));
}

/** @param {ElapsedTime} elapsed @param {Timeline} timeline @param {Interval} interval */
function partsInWords({ parts }, timeline, interval) {
    return Object.entries(parts)
        .map(([name, bins]) => ({ name, share: binMeans(bins, timeline, [interval])[0] ?? 0 }))
        .filter(({ share }) => share >= 0.005)
        .map(({ name, share }) => `${asPercent(share)} ${name}`).join(", ");
}

/** @param {ElapsedTime} elapsed @param {Timeline} timeline @param {Stretch} stretch */
function drawParts({ parts }, timeline, stretch) {
    const tops = stretch.columns.map(() => 0), width = tops.length;
    /** @param {number} share */
    const yOf = (share) => LOW_CHART_HEIGHT * (1 - Math.min(share, 1));
    const shown = Object.entries(parts).filter(([, bins]) => bins.some((share) => share > 0));
    const bands = shown.map(([name, bins]) => rangeBand(
        binMeans(bins, timeline, stretch.columns)
            .map((share, i) => [tops[i], tops[i] += share ?? 0]), yOf, `part ${name}`));
    const frame = { viewBox: `0 0 ${width} ${LOW_CHART_HEIGHT}`, preserveAspectRatio: "none" };
    const labels = [0, 0.5, 1].map((share) =>
        html("span", { class: "level", style: `top: ${yOf(share)}px` }, [`${100 * share}%`]));
    const drawing =
        svg("svg", { ...frame, role: "img", "aria-label": "The parts of the elapsed time" }, bands);

    refill(byId("parts-chart"), plot(labels, [drawing], LOW_CHART_HEIGHT, timeMarks(stretch)));
    refill(byId("parts-key"), ...shown.map(([name]) => keyEntry(`part ${name}`, name)));
}

/**
 * A chart of bytes is left out where it would hold nothing of note.
 * @param {string} id of its section
 * @param {Record<string, Figure[]>} lines by their names
 * @param {string} per what follows the unit
 * @param {Timeline} timeline
 * @param {Stretch} stretch
 */
function drawBytes(id, lines, per, timeline, stretch) {
    const most = highest(Object.values(lines).flat()) ?? 0, least = 1e5;
    byId(id).hidden = most < least;
    if (most < least)
        return;
    const scale = most < 1e9 ? { unit: `MB${per}`, size: 1e6 } : { unit: `GB${per}`, size: 1e9 };
    const curves = Object.entries(lines).map(([style, bins]) =>
        ({ style, values: binMeans(bins, timeline, stretch.columns), ranges: [] }));
    byId(`${id}-unit`).textContent = scale.unit;
    refill(byId(`${id}-chart`), chart(stretch, [], curves, scale, null));
    refill(byId(`${id}-key`), ...curves.map(({ style }) => keyEntry(`line ${style}`, style)));
}

/** @param {Subject} subject @param {View} view */
function drawElapsed({ elapsed, runs: [{ timeline }] }, { stretch }) {
    byId("parts").hidden = !elapsed;
    if (!elapsed)
        return;
    drawParts(elapsed, timeline, stretch);
    drawBytes("traffic", { read: elapsed.read, written: elapsed.written }, "/s", timeline, stretch);
    drawBytes("memory", { resident: elapsed.resident }, "", timeline, stretch);
}
