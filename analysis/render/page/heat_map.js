// A row for each busy thread and a column for each bin of time.

const HEAT_HEIGHT = 520, THINNEST_ROW = 2, THICKEST_ROW = 24, LABEL_HEIGHT = 14;

// Lightness rises steadily, so that the scale reads without colour vision and on either theme.
const RAMP = [[72, 20, 104], [56, 88, 150], [32, 146, 140], [104, 184, 80], [240, 196, 24]];

/** @param {number} share from 0 to 1 @returns {number[]} red, green and blue */
function rampColour(share) {
    const place = Math.max(0, Math.min(1, share)) * (RAMP.length - 1);
    const below = Math.min(Math.floor(place), RAMP.length - 2);
    return RAMP[below].map((low, i) => low + (RAMP[below + 1][i] - low) * (place - below));
}

/** @param {string} label @param {number} width @returns {string} with both its ends kept */
function shortenedLabel(label, width) {
    const letters = [...label], room = Math.floor(width / CHARACTER_WIDTH);
    if (letters.length <= room)
        return label;
    const half = Math.floor((room - 1) / 2);
    return [...letters.slice(0, half), "\u2026", ...letters.slice(-half)].join("");
}

/** @param {PageData} data @param {Measure} measure */
function tracksLowestFirst(data, measure) {
    const threads = labelledThreads(data);
    const field = measure === "cpus" ? "cpu_s" : measure;
    return [...data.tracks].sort((a, b) =>
        compare(threads[a.thread][field], threads[b.thread][field]));
}

/**
 * One pixel a cell, left clear where the thread did not run or nothing was measured.
 * @param {Track[]} tracks
 * @param {Measure} measure
 * @param {number} top
 */
function heatCanvas(tracks, measure, top) {
    const image = new ImageData(tracks[0].series[measure].length, tracks.length);
    tracks.forEach(({ series }, row) => series[measure].forEach((value, bin) => {
        if (value !== null && (value || series.cpus[bin]))
            image.data.set([...rampColour(value / top), 255], 4 * (row * image.width + bin));
    }));
    const canvas = html("canvas", { width: image.width, height: image.height });
    canvas.getContext("2d")?.putImageData(image, 0, 0);
    return canvas;
}

/** @param {Measure} measure @param {number} top */
function heatKey(measure, top) {
    const { unit, format } = MEASURES[measure], stops = RAMP.map((colour) => `rgb(${colour})`);
    const style = `background: linear-gradient(90deg, ${stops})`;
    return ["0", html("span", { class: "ramp", style }), `${format(top)} ${unit}`];
}

/** @param {PageData} data */
function heatNote(data) {
    const shown = data.tracks.length, all = data.labels.length;
    const busy = labelledThreads(data).filter((thread) => !thread.idle).length;
    const blank = "A blank cell: the thread did not run, or this was not measured.";
    if (shown === all)
        return blank;
    const rest = shown < busy ? "To see other busy ones, report on fewer record files."
                              : "The others were nearly idle.";
    return `${blank} ${asCount(shown)} of ${asCount(all)} threads are drawn. ${rest}`;
}

/**
 * @param {TimeAxis} axis
 * @param {PageData} data
 * @returns {Track[]} from the top row down
 */
function drawHeatMap(axis, data) {
    const measure = /** @type {Measure} */ (chosen("measure"));
    const tracks = chosen("order") === "lowest" ? tracksLowestFirst(data, measure) : data.tracks;
    const values = measured(tracks.flatMap((track) => track.series[measure]));
    byId("heat-note").textContent = heatNote(data);
    if (!values.length) {
        byId("heat-key").replaceChildren();
        byId("heat-map").replaceChildren(missingChart(null));
        return [];
    }

    // A clock is coloured against the nominal one, or a throttled run would look like any other.
    const nominal = measure === "ghz" ? data.report.efficiency.nominal_ghz : null;
    const top = highest([highest(values), nominal]) || 1;
    const rowHeight = Math.max(THINNEST_ROW,
                               Math.min(THICKEST_ROW, Math.floor(HEAT_HEIGHT / tracks.length)));
    const height = rowHeight * tracks.length, rowsALabel = Math.ceil(LABEL_HEIGHT / rowHeight);
    const labels = tracks.flatMap((track, row) => {
        const label = shortenedLabel(data.labels[track.thread], axis.left - LABEL_GAP);
        return row % rowsALabel ? [] : [axis.labelBeside((row + 0.5) * rowHeight, label)];
    });
    const canvas = heatCanvas(tracks, measure, top);
    canvas.style.cssText = `left: ${axis.left}px; width: ${axis.width}px; height: ${height}px`;
    byId("heat-key").replaceChildren(...heatKey(measure, top));
    byId("heat-map").replaceChildren(
        canvas, axis.frame(height, `${MEASURES[measure].unit} of each thread over time`, labels));
    return tracks;
}
