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

/** @param {number} resolution @returns {Format} with two digits of it */
function resolving(resolution) {
    return fixed(Math.min(9, Math.max(0, 1 - Math.floor(Math.log10(resolution || 1)))));
}

/** @type {Format} */
const asId = (value) => String(value ?? "n/a");

const asCount = fixed(0), asTenths = fixed(1), asRatio = fixed(2), asThousandths = fixed(3);

/** @type {Format} */
const asSeconds = (value) => {
    if (value && value < 0.0005)
        return "<0.001";
    return (value && value >= 100 ? asTenths : asThousandths)(value);
};

/** @type {Format} */
const asPercent = (value) => {
    if (value === null)
        return "n/a";
    return value > 0 && value < 0.005 ? "<1%" : `${asCount(100 * value)}%`;
};

/** @type {Format} about three digits, as in the terminal */
const asRounded = (value) => {
    if (value && value < 0.01)
        return "<0.01";
    return (!value || value >= 100 ? asCount : value >= 10 ? asTenths : asRatio)(value);
};

/** @type {Format} */
const asBillions = (value) => asRounded(value === null ? null : value / 1e9);

/** @type {Format} */
const asIntensity = (value) => (value !== null && value > 999 ? ">999" : asRounded(value));

/** @param {Figure} mflops @returns {{unit: string, size: number}} with its size in MFLOPS */
function rateScale(mflops) {
    if (mflops && mflops >= 1e6)
        return { unit: "TFLOPS", size: 1e6 };
    return mflops && mflops >= 1e3 ? { unit: "GFLOPS", size: 1e3 } : { unit: "MFLOPS", size: 1 };
}

/** @type {Format} of MFLOPS, in the unit that suits it */
function asRate(mflops) {
    const { unit, size } = rateScale(mflops);
    return mflops === null ? "n/a" : `${rateFormat(size)(mflops)} ${unit}`;
}

/**
 * As many digits as in the terminal. A rate far from the unit is written with its own.
 * @param {number} size of the unit, in MFLOPS
 * @returns {Format} of MFLOPS
 */
function rateFormat(size) {
    return (mflops) => {
        if (!mflops || size === 1)
            return asRounded(mflops);
        const rate = mflops / size;
        if (rate < 0.1 || (rate >= 1e4 && rateScale(mflops).size > size))
            return asRate(mflops);
        return (rate < 10 ? asThousandths : rate < 100 ? asRatio : rate < 1e3 ? asTenths : asCount)(
            rate);
    };
}

/** @param {number} count @param {string} noun in the singular */
function counted(count, noun) {
    return `${asCount(count)} ${noun}${count === 1 ? "" : noun.endsWith("s") ? "es" : "s"}`;
}

/** @param {unknown} bound @returns {string} what stands before a count that is not whole */
function boundWords(bound) {
    return { lower: "at least ", upper: "at most ", estimate: "about " }[String(bound)] ?? "";
}

/** @param {unknown} bound @returns {string} the same, where a table has no room for words */
function boundSign(bound) {
    return { lower: ">=", upper: "<=", estimate: "~" }[String(bound)] ?? "";
}

/** @param {Figure} mflops @param {unknown} bound @returns {boolean} as in the terminal */
function couldBeStrays(mflops, bound) {
    return mflops !== null && mflops > 0 && mflops < 1 && bound !== "lower";
}

/** @param {Figure} mflops @param {unknown} bound */
function boundedRate(mflops, bound) {
    if (couldBeStrays(mflops, bound))
        return "under 1 MFLOPS";
    return mflops === null ? "FLOP rate n/a" : boundWords(bound) + asRate(mflops);
}

/**
 * @param {PackedRows} rows
 * @param {string[]} labels
 * @returns {Cells[]}
 */
function unpacked({ length, columns }, labels = []) {
    const entries = Object.entries(columns);
    return Array.from({ length }, (_, row) => {
        /** @type {Cells} */
        const cells = {};
        for (const [key, column] of entries)
            cells[key] = Array.isArray(column) ? column[row] : column;
        if (typeof cells.name === "number")
            cells.name = labels[cells.name];
        return cells;
    });
}

/** @param {Row} row @returns {Figure} the clock that its work got, as far as is known */
function deliveredGhz({ effective_ghz, ghz }) {
    return effective_ghz ?? ghz;
}

/** @param {Work} work @returns {[string, number][]} each width's share, the largest first */
function widthShares({ flops_by_width: flops }) {
    const all = Object.values(flops ?? {}).reduce((sum, each) => sum + each, 0);
    return Object.entries(flops ?? {}).filter(([, each]) => each > 0).sort((a, b) => b[1] - a[1])
        .map(([width, each]) => [width, each / all]);
}

/** @param {Work} work @param {number} most */
function widthsText(work, most) {
    return widthShares(work).filter(([, share]) => share >= 0.005).slice(0, most)
        .map(([width, share]) => `${asPercent(share)} ${width}`).join(", ") || work.main_width;
}

/** @param {HotFunction} hot */
function placeOf({ module, file, line }) {
    return file ? `${module}, ${file.split("/").pop()}:${line}` : module;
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

const NAME_ORDER = new Intl.Collator("en", { numeric: true });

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
    return direction * NAME_ORDER.compare(String(a), String(b));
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
