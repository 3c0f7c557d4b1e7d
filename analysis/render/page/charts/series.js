// Figures through time, and their means over any stretch of it.

const MOST_COLUMNS = 240;

/**
 * @typedef {{from: number, to: number}} Interval in seconds
 * @typedef {Record<Measure, Figure[]> & {start: number, binLength: number}} Series
 */

/** @param {Timeline} timeline @returns {Series} */
function seriesOfRun({ start_s: start, end_s: end, ghz, mflops, cpus }) {
    return { start, binLength: (end - start) / ghz.length, ghz, mflops, cpus };
}

/** @param {string} digits @param {number} top @returns {Figure[]} see html/timeline.c */
function decodedLevels(digits, top) {
    const firstDigit = "?".charCodeAt(0), base = 64, values = [];
    for (let i = 0; i < digits.length; i += 2) {
        const level =
            (digits.charCodeAt(i) - firstDigit) * base + digits.charCodeAt(i + 1) - firstDigit;
        values.push(level ? (top * (level - 1)) / (base * base - 2) : null);
    }
    return values;
}

/** @param {PackedTrack} track @param {Series} run @returns {Series} */
function seriesOfTrack(track, run) {
    return {
        start: run.start + track.first_step * run.binLength,
        binLength: track.steps_a_bin * run.binLength,
        ghz: decodedLevels(track.ghz, track.top_ghz),
        mflops: decodedLevels(track.mflops, track.top_mflops),
        cpus: decodedLevels(track.cpus, track.top_cpus),
    };
}

/**
 * @param {Series} series
 * @param {Interval} interval
 * @param {(bin: number, share: number) => void} visit is told how much of the bin lies inside
 */
function eachBin({ start, binLength, cpus }, { from, to }, visit) {
    const first = (from - start) / binLength, end = Math.min((to - start) / binLength, cpus.length);
    const rounding = 1e-6;
    for (let bin = Math.max(0, Math.floor(first + rounding)); bin < end - rounding; bin++)
        visit(bin, Math.min(end, bin + 1) - Math.max(first, bin));
}

/**
 * A clock is a mean over CPU time, and the other measures over elapsed time.
 * @param {Series} series
 * @param {Measure} measure
 * @param {Interval} interval
 * @returns {Figure}
 */
function meanOver(series, measure, interval) {
    const values = series[measure], leastCpus = 1e-6; // one that was rounded to 0 still has a clock
    let sum = 0, weights = 0;
    eachBin(series, interval, (bin, share) => {
        const value = values[bin];
        const weight = measure === "ghz" ? share * (series.cpus[bin] || leastCpus) : share;
        if (value !== null) {
            sum += weight * value;
            weights += weight;
        }
    });
    if (!weights)
        return null;
    return sum / (measure === "ghz" ? weights : (interval.to - interval.from) / series.binLength);
}

/** @param {Timeline} timeline @param {Interval} interval @returns {[Figure, Figure]} of threads */
function clockRange(timeline, interval) {
    /** @type {Figure[]} */
    const clocks = [];
    eachBin(seriesOfRun(timeline), interval,
            (bin) => clocks.push(timeline.lowest_ghz[bin], timeline.highest_ghz[bin]));
    return [lowest(clocks), highest(clocks) || null];
}

/** @param {Timeline} timeline @param {Interval} interval */
function missesArithmetic(timeline, interval) {
    let missed = 0, all = 0;
    eachBin(seriesOfRun(timeline), interval, (bin, share) => {
        missed += share * timeline.missed_s[bin];
        all += share * (timeline.missed_s[bin] + timeline.counted_s[bin]);
    });
    return missed > timeline.tolerated_gap * all;
}

/**
 * A stretch has the run's bound, unless that comes from arithmetic that was missed elsewhere.
 * @param {Timeline} timeline
 * @param {Interval} interval
 * @returns {Bound}
 */
function boundOver(timeline, interval) {
    if (missesArithmetic(timeline, interval))
        return "lower";
    const isExplained = timeline.flops_bound === "lower" &&
        missesArithmetic(timeline, { from: timeline.start_s, to: timeline.end_s });
    return isExplained ? null : timeline.flops_bound;
}

/** The time that the charts show, cut into equal columns. */
class Stretch {
    /** @param {Interval} interval @param {number} step the finest detail that the page holds */
    constructor({ from, to }, step) {
        const count = Math.max(1, Math.min(MOST_COLUMNS, Math.round((to - from) / step) || 1));
        this.from = from;
        this.to = to;
        /** @type {Interval[]} */
        this.columns = Array.from({ length: count }, (_, i) =>
            ({ from: this.timeAt(i / count), to: this.timeAt((i + 1) / count) }));
        this.asTime = resolving((to - from) / count);
    }

    /** @param {number} share of its length */
    timeAt(share) {
        return this.from + share * (this.to - this.from);
    }

    /** @param {number} seconds @returns {number} from 0 to 1 */
    shareAt(seconds) {
        return Math.max(0, Math.min(1, (seconds - this.from) / (this.to - this.from || 1)));
    }

    /** @param {Series} series @param {Measure} measure */
    valuesOf(series, measure) {
        return this.columns.map((column) => meanOver(series, measure, column));
    }

    /** @param {Interval} interval */
    inWords({ from, to }) {
        return `${this.asTime(from)} to ${this.asTime(to)} s`;
    }
}
