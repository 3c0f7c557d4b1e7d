// A row for each host, rank or thread, and a column for each part of the time. A row opens to those
// that it holds. Of many rows, the first are thick and named, and the rest are thin.

const THICK_ROW = 20, THICKEST_THIN_ROW = 6, THINNEST_ROW = 2, THIN_ROWS_HEIGHT = 320;
const MOST_THICK_ROWS = 24, THICK_ROWS_OF_MANY = 10;

/** A thread with less of a CPU than this counts as not running. */
const LEAST_CPUS = 0.005;

// Lightness rises steadily, so that the scale reads without colour vision and on either theme.
const RAMP = [[72, 20, 104], [56, 88, 150], [32, 146, 140], [104, 184, 80], [240, 196, 24]];

/** @typedef {{track: Track, top: number, height: number}} HeatRow */

/** @param {number} share from 0 to 1 @returns {number[]} red, green and blue */
function rampColour(share) {
    const place = Math.max(0, Math.min(1, share)) * (RAMP.length - 1);
    const below = Math.min(Math.floor(place), RAMP.length - 2);
    return RAMP[below].map((low, i) => low + (RAMP[below + 1][i] - low) * (place - below));
}

/** @param {Track} [track] @returns {Track[]} from the outermost down to it */
function pathTo(track) {
    return track ? [...pathTo(track.parent), track] : [];
}

/** @param {Track} track @returns {string} without what the rows above it have said */
function shortName({ name, parent }) {
    return pathTo(parent).reduce((rest, { name: said }) =>
        (rest.startsWith(`${said} `) ? rest.slice(said.length + 1) : rest), name);
}

/** @param {Track} track @param {Track} [opened] @returns {string} the names from there down */
function nameUnder(track, opened) {
    return pathTo(track).slice(pathTo(opened).length).map(shortName).join(" ");
}

/** @param {Track[]} tracks @returns {Track[]} they, and all that they hold */
function withDescendants(tracks) {
    return tracks.flatMap((track) => [track, ...withDescendants(track.children)]);
}

/**
 * The outermost that match, at any depth. For a rank that has no row, that is its host.
 * @param {Track[]} tracks
 * @param {string} typed
 */
function foundTracks(tracks, typed) {
    const found = new Set(search(tracks, typed, (track) => nameUnder(track),
                                 ({ name, ranks }) => `${name}\n${ranksInWords(ranks)}`));
    return [...found].filter(({ parent }) => !parent || !found.has(parent));
}

/** @param {Track[]} tracks @returns {string} what they are, in the singular */
function nounOf(tracks) {
    const nouns = new Set(tracks.map(({ noun }) => noun));
    return nouns.size === 1 ? tracks[0].noun : "row";
}

/** @param {Track[]} tracks @param {View} view */
function lowestFirst(tracks, { measure, stretch }) {
    return tracks.map((track) => ({ track, mean: meanOver(track.series, measure, stretch) }))
        .sort((a, b) => compare(a.mean, b.mean)).map(({ track }) => track);
}

/** @param {Track[]} tracks @param {View} view */
function inChosenOrder(tracks, view) {
    if (view.order === "name")
        return [...tracks].sort((a, b) => compare(a.name, b.name));
    return view.order === "lowest" ? lowestFirst(tracks, view) : tracks;
}

/**
 * Where even thin rows would not fit, each stands for several tracks and shows the lowest of them.
 * @param {Track[]} tracks
 * @param {View} view
 */
function layOutRows(tracks, view) {
    const thick = tracks.length > MOST_THICK_ROWS ? THICK_ROWS_OF_MANY : tracks.length;
    const rest = tracks.length - thick;
    const tracksARow = Math.ceil(rest * THINNEST_ROW / THIN_ROWS_HEIGHT);
    const height = Math.max(THINNEST_ROW,
                            Math.min(THICKEST_THIN_ROW, Math.floor(THIN_ROWS_HEIGHT / rest)));
    /** @type {HeatRow[]} */
    const rows = tracks.slice(0, thick)
        .map((track, i) => ({ track, top: i * THICK_ROW, height: THICK_ROW }));
    let top = thick * THICK_ROW;
    for (let i = thick; i < tracks.length; i += tracksARow, top += height)
        rows.push({ track: lowestFirst(tracks.slice(i, i + tracksARow), view)[0], top, height });
    return { rows, thick, rest, tracksARow, height: top };
}

/** @param {Track} track @param {View} view @returns {Figure[]} null where it did not run */
function heatValues({ series }, { stretch, measure }) {
    const cpus = stretch.valuesOf(series, "cpus");
    return stretch.valuesOf(series, measure)
        .map((value, column) => ((cpus[column] ?? 0) >= LEAST_CPUS ? value : null));
}

/**
 * The scale reaches the nominal clock and the rows' like elsewhere in the job. Otherwise a node
 * that is slow throughout would look like any other. Clocks differ little, so theirs starts at
 * half.
 * @param {Subject} subject
 * @param {View} view
 * @param {HeatRow[]} rows
 * @param {number} highestShown
 */
function colourScale({ runs, tracks }, { measure, stretch, opened, typed }, rows, highestShown) {
    const like = opened || typed ? tracks.filter(({ noun }) => noun === rows[0].track.noun) : [];
    const elsewhere = highest(like.map(({ series }) => meanOver(series, measure, stretch)));
    const nominal = measure === "ghz" ? runs[0].nominalGhz : null;
    const high = highest([highestShown, elsewhere, nominal]) || 1;
    return { low: measure === "ghz" ? high / 2 : 0, high };
}

/**
 * @param {HeatRow[]} rows
 * @param {Figure[][]} values
 * @param {{low: number, high: number}} scale
 * @param {number} height
 */
function heatCanvas(rows, values, { low, high }, height) {
    const pixelsAColumn = 4; // a PDF reader blurs an image that it has to enlarge much
    const image = new ImageData(values[0].length * pixelsAColumn, height), line = 4 * image.width;
    rows.forEach(({ top, height: rowHeight }, row) => {
        values[row].forEach((value, column) => {
            const colour = value === null ? [] : [...rampColour((value - low) / (high - low)), 255];
            for (let x = column * pixelsAColumn; x < (column + 1) * pixelsAColumn; x++)
                image.data.set(colour, top * line + 4 * x);
        });
        const gap = rowHeight >= THICKEST_THIN_ROW ? 1 : 0;
        for (let y = top + 1; y < top + rowHeight - gap; y++)
            image.data.copyWithin(y * line, top * line, (top + 1) * line);
    });
    const canvas =
        html("canvas", { width: image.width, height, role: "img", "aria-label": "Heat map" });
    canvas.getContext("2d")?.putImageData(image, 0, 0);
    return canvas;
}

/** @param {Measure} measure @param {{low: number, high: number}} scale */
function heatKey(measure, { low, high }) {
    const style = `background: linear-gradient(90deg, ${RAMP.map((colour) => `rgb(${colour})`)})`;
    const ends = {
        ghz: [`${asRatio(low)} or less`, `${asRatio(high)} GHz`],
        mflops: ["0", asRate(high)],
        cpus: ["0", `${asRatio(high)} CPUs busy`],
    }[measure];
    return [ends[0], html("span", { class: "ramp", style }), ends[1]];
}

/** @param {HeatRow} row @param {Track} [opened] */
function rowLabel({ track, top }, opened) {
    const name = nameUnder(track, opened);
    const attributes =
        { class: `row-name ${track.noun}`, style: `top: ${top}px`, title: track.name };
    return track.children.length ? button(name, () => openTrack(track), attributes)
                                 : html("span", attributes, [html("span", { dir: "ltr" }, [name])]);
}

/**
 * The heading, which is also the way back up.
 * @param {Track[]} topLevel
 * @param {Track[]} found
 * @param {View} view
 */
function heatPath(topLevel, found, { opened, typed }) {
    const steps = [
        button(counted(topLevel.length, nounOf(topLevel)), () => openTrack()),
        ...pathTo(opened).map((track) => button(shortName(track), () => openTrack(track))),
    ];
    const here = typed.trim() ? `"${typed.trim()}": ${counted(found.length, nounOf(found))}`
                              : steps.pop()?.textContent ?? "";
    return [...steps.flatMap((step) => [step, " \u203a "]), here];
}

/**
 * @param {Track[]} level
 * @param {number} busyThreads that they should hold between them
 * @param {ReturnType<typeof layOutRows>} layout
 * @param {Track[]} searched
 */
function heatNote(level, busyThreads, { rows, tracksARow }, searched) {
    const shown = rows.map(({ track }) => track);
    const drawn = level.reduce((sum, track) => sum + track.busyThreads, 0);
    const closed =
        [...shown, ...searched].some((track) => !track.children.length && track.busyThreads > 1);
    const opens = shown.some((track) => track.children.length);
    const merging = `Each thin row is the lowest of ${counted(tracksARow, nounOf(shown))}. `;
    const shortfall = `${asCount(drawn)} of ${asCount(busyThreads)} busy threads have one. `;
    const limit = "The page holds single threads only up to a limit, the slow ones first. To see " +
        "others, report on their record files alone.";
    return [
        "A blank cell: it did not run, or this was not measured. Nearly idle threads have no row. ",
        drawn < busyThreads ? shortfall : "",
        tracksARow > 1 ? merging : "",
        opens ? html("span", { class: "control" }, ["Click a row to open it. "]) : "",
        closed || drawn < busyThreads ? limit : "",
    ];
}

/**
 * @param {Subject} subject
 * @param {View} view
 * @returns {HeatRow[]} from the top down
 */
function drawHeatMap(subject, view) {
    const { opened, measure, order, stretch, typed } = view;
    const topLevel = subject.tracks.filter(({ parent }) => !parent);
    const level = opened?.children ?? topLevel, within = withDescendants(level);
    const found = typed.trim() ? foundTracks(within, typed) : level;
    const layout = layOutRows(inChosenOrder(found, view), view);
    const { rows, thick, rest, height } = layout;
    const values = rows.map(({ track }) => heatValues(track, view));

    field("measure").value = measure;
    field("order").value = order;
    if (field("find").value !== typed) // setting it would interrupt an input method
        field("find").value = typed;
    field("find").hidden = within.length <= MOST_THICK_ROWS && !typed;
    refill(byId("heat-path"), ...heatPath(topLevel, found, view));
    if (!values.some((row) => measured(row).length)) {
        byId("heat-map").replaceChildren(found.length
            ? missingChart(subject, measure, view.isZoomed) : aside("No row here has that name."));
        for (const id of ["heat-key", "heat-note"])
            byId(id).replaceChildren();
        return [];
    }

    const scale = colourScale(subject, view, rows, highest(values.map(highest)));
    const labels = rows.slice(0, thick).map((row) => rowLabel(row, opened));
    if (rest)
        labels.push(html("span", { class: "row-name", style: `top: ${rows[thick].top}px` },
                         [`${asCount(rest)} more`]));
    const widest = highest(labels.map((label) => labelWidth(label.textContent ?? "")));
    byId("timeline").style.setProperty("--names", `${Math.ceil(widest)}px`);
    byId("heat-key").replaceChildren(...heatKey(measure, scale));
    byId("heat-map").replaceChildren(
        plot(labels, [heatCanvas(rows, values, scale, height)], height, timeMarks(stretch)));
    const busyThreads = opened?.busyThreads ?? subject.runs[0].timeline.busy_threads;
    byId("heat-note").replaceChildren(...heatNote(level, busyThreads, layout, typed ? within : []));
    return rows;
}
