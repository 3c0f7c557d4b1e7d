// Finding and writing the report's figures, passing over what was not measured.

/** @typedef {(value: Figure) => string} Format */

/** @param {number} decimals @returns {Format} */
function fixed(decimals) {
    const format = new Intl.NumberFormat("en-US", {
        minimumFractionDigits: decimals,
        maximumFractionDigits: decimals,
    });
    return (value) => (value === null ? "n/a" : format.format(value));
}

const asCount = fixed(0), asTenths = fixed(1), asRatio = fixed(2), asThousandths = fixed(3);

/** @type {Format} */
const asSeconds = (value) => (value !== null && value >= 100 ? asTenths : asThousandths)(value);

/** @type {Format} */
const asRate = (value) => (value && value < 100 ? asTenths : asCount)(value);

/** @type {Format} */
const asPercent = (value) => (value === null ? "n/a" : `${asCount(100 * value)}%`);

/** @type {Record<Measure, {unit: string, format: Format}>} */
const MEASURES = {
    ghz: { unit: "GHz", format: asThousandths },
    mflops: { unit: "MFLOPS", format: asRate },
    cpus: { unit: "CPUs busy", format: asRatio },
};

/** @param {PageData} data */
function labelledThreads({ report, labels }) {
    return report.processes.flatMap((process) => process.threads)
        .map((thread, index) => ({ ...thread, name: labels[index] }));
}

/** @param {Figure[]} values */
function measured(values) {
    return /** @type {number[]} */ (values.filter((value) => value !== null));
}

/** @param {Figure[]} values @returns {number} 0 if there are none */
function highest(values) {
    return measured(values).reduce((a, b) => Math.max(a, b), 0);
}

/** @param {Figure[]} values @returns {Figure} */
function lowest(values) {
    const known = measured(values);
    return known.length ? known.reduce((a, b) => Math.min(a, b)) : null;
}

/**
 * For sorting. What was not measured comes last in either direction.
 * @param {Figure | string} a
 * @param {Figure | string} b
 * @param {number} direction 1 or -1
 */
function compare(a, b, direction = 1) {
    if (a === null || b === null)
        return Number(a === null) - Number(b === null);
    if (typeof a === "number" && typeof b === "number")
        return direction * (a - b);
    return direction * String(a).localeCompare(String(b), "en", { numeric: true });
}

/**
 * About `count` round numbers that lie in a range.
 * @param {number} from
 * @param {number} to
 * @param {number} count
 * @returns {{value: number, label: string}[]}
 */
function ticks(from, to, count) {
    const rough = (to - from) / count;
    if (!(rough > 0))
        return [];
    const power = 10 ** Math.floor(Math.log10(rough));
    const step = power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
    const format = fixed(Math.min(12, Math.max(0, -Math.floor(Math.log10(step)))));
    const first = Math.ceil(from / step);
    return Array.from({ length: Math.floor(to / step) - first + 1 }, (_, i) => {
        const value = (first + i) * step;
        return { value, label: format(value) };
    });
}
