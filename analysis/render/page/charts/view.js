// What the timeline is about, and the part of it that the reader has chosen to see.

const TRACK_NOUNS = { 1: "host", 2: "process", 3: "thread" };

/**
 * @typedef {object} Run
 * @property {string} name
 * @property {string} style of its lines
 * @property {Timeline} timeline
 * @property {Figure} nominalGhz
 * @property {Row} [total]
 *
 * @typedef {object} Track a row of the heat map
 * @property {number} index
 * @property {string} name
 * @property {string} noun
 * @property {Track | undefined} parent
 * @property {Track[]} children
 * @property {number[]} [ranks] of a host
 * @property {number} busyThreads
 * @property {boolean} isPartial
 * @property {Series} series
 *
 * @typedef {Interval & {name: string, kind: string, figures: Span}} Phase
 *
 * @typedef {{scope: Scope, runs: Run[], phases: Phase[], tracks: Track[], elapsed?: ElapsedTime}}
 *     Subject
 */

/** @param {RunPage} page @returns {Track[]} */
function tracksOf({ tracks: packed, labels, timeline, tables }) {
    const run = seriesOfRun(timeline);
    /** @type {Track[]} */
    const tracks = [];
    for (const cells of unpacked(packed, labels)) {
        const row = /** @type {PackedTrack} */ (/** @type {unknown} */ (cells));
        const track = {
            index: tracks.length,
            name: row.name,
            noun: row.kind === 2 && row.name.startsWith("rank ") ? "rank" : TRACK_NOUNS[row.kind],
            parent: tracks[row.parent],
            children: [],
            ranks: row.kind === 1 ? tables.ranks_by_host[row.name] : undefined,
            busyThreads: row.busy_threads,
            isPartial: row.is_partial,
            series: seriesOfTrack(row, run),
        };
        track.parent?.children.push(track);
        tracks.push(track);
    }
    return tracks;
}

/** @param {RunPage} page @returns {Phase[]} */
function phasesOf({ timeline, tables }) {
    const isNumbered = timeline.phases.some(({ number }) => number === 2);
    return timeline.phases.map(({ kind, number, start_s: from, end_s: to }, i) => ({
        name: isNumbered && number ? `${kind} ${number}` : kind,
        kind, from, to, figures: tables.phases[i],
    }));
}

/**
 * The reader's choices live in the address, and only there. So Back undoes each, a link keeps them,
 * and the controls cannot disagree with the drawing.
 * @param {Record<string, string | number | undefined>} changes undefined restores the default
 * @param {boolean} amends the last choice, so that Back undoes the two together
 */
function choose(changes, amends = false) {
    const choices = new URLSearchParams(location.hash.slice(1));
    for (const [name, value] of Object.entries(changes))
        choices.set(name, String(value ?? ""));
    location[amends ? "replace" : "assign"](`#${choices}`);
}

/** @param {Interval} [interval] without one, all that the page covers */
function zoomTo(interval) {
    choose({ from: interval?.from, to: interval?.to });
}

/** @param {Track} [track] without one, the top level */
function openTrack(track) {
    choose({ row: track?.index, find: undefined });
}

/** @param {string} typed Back undoes all of it, and not a letter at a time */
function findTracks(typed) {
    choose({ find: typed }, Boolean(new URLSearchParams(location.hash.slice(1)).get("find")));
}

/** The choices in the address. One that makes no sense is passed over. */
class View {
    /** @param {Subject} subject */
    constructor({ runs, phases, tracks }) {
        const choices = new URLSearchParams(location.hash.slice(1));
        /** @param {string} name */
        const number = (name) => Number(choices.get(name) || NaN);
        /** @template {string} T @param {string} name @param {T[]} values the default first */
        const oneOf = (name, values) =>
            values.find((each) => each === choices.get(name)) ?? values[0];

        const start = Math.min(...runs.map(({ timeline }) => timeline.start_s));
        const end = Math.max(...runs.map(({ timeline }) => timeline.end_s));
        const from = Math.max(start, number("from")), to = Math.min(end, number("to"));
        this.start = start;
        this.step = Math.min(...runs.map(({ timeline }) => seriesOfRun(timeline).binLength));
        this.isZoomed = from < to;
        this.stretch =
            new Stretch(this.isZoomed ? { from, to } : { from: start, to: end }, this.step);
        this.phase =
            phases.find((phase) => phase.from === number("from") && phase.to === number("to"));

        /** @type {Measure} */
        this.measure = oneOf("measure", ["ghz", "mflops", "cpus"]);
        this.order = oneOf("order", ["tables", "lowest", "name"]);
        this.typed = choices.get("find") ?? "";
        /** @type {Track | undefined} */
        this.opened = tracks[number("row")]?.children.length ? tracks[number("row")] : undefined;
    }

    /**
     * The whole steps that cover a part of the stretch. The page knows their sums exactly.
     * @param {number} a
     * @param {number} b both are shares of the stretch
     * @returns {Interval}
     */
    stepsBetween(a, b) {
        /** @param {number} share */
        const steps = (share) => (this.stretch.timeAt(share) - this.start) / this.step;
        const first = Math.round(steps(Math.min(a, b)));
        const end = Math.max(first + 1, Math.round(steps(Math.max(a, b))));
        /** @param {number} step */
        const time = (step) => Number((this.start + step * this.step).toPrecision(12));
        return { from: time(first), to: time(end) };
    }
}
