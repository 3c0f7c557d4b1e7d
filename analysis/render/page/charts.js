// The clock and the FLOP rate through time, over the phases.

const CHART_HEIGHT = 130, AXIS_HEIGHT = 22, LABEL_GAP = 8, RIGHT_MARGIN = 16;
const CHARACTER_WIDTH = 7;

/** Where time lies across the page: the same for both charts and the heat map. */
class TimeAxis {
    /** @param {PageData} data @param {number} pageWidth */
    constructor(data, pageWidth) {
        const longestLabel = highest(data.tracks.map((track) => data.labels[track.thread].length));
        const labelWidth = longestLabel * CHARACTER_WIDTH + LABEL_GAP;
        this.start = data.report.start_s;
        this.end = data.report.end_s;
        this.bins = data.series.ghz.length;
        this.pageWidth = pageWidth;
        this.left = Math.round(Math.max(80, Math.min(labelWidth, pageWidth / 4)));
        this.width = Math.max(1, pageWidth - this.left - RIGHT_MARGIN);
    }

    /** @param {number} seconds */
    xOfTime(seconds) {
        return this.left + (this.width * (seconds - this.start)) / (this.end - this.start || 1);
    }

    /** @param {number} bin may have a fraction */
    timeOfBin(bin) {
        return this.start + ((this.end - this.start) * bin) / this.bins;
    }

    /** @param {number} bin may have a fraction */
    xOfBin(bin) {
        return this.left + (this.width * bin) / this.bins;
    }

    /** @param {number} x */
    binAt(x) {
        return Math.floor(((x - this.left) / this.width) * this.bins);
    }

    /** @param {number} y @param {string} text */
    labelBeside(y, text) {
        return svg("text", { x: this.left - LABEL_GAP, y, "text-anchor": "end" }, [text]);
    }

    /** @param {number} y @param {string} style */
    lineAcross(y, style) {
        const ends = { x1: this.left, x2: this.left + this.width, y1: y, y2: y };
        return svg("line", { class: style, ...ends });
    }

    /**
     * A drawing with this axis beneath it.
     * @param {number} height
     * @param {string} description
     * @param {SVGElement[]} content
     */
    frame(height, description, content) {
        const marks = ticks(this.start, this.end, Math.max(2, this.width / 80)).flatMap((tick) => {
            const x = this.xOfTime(tick.value);
            return [
                svg("line", { class: "rule", x1: x, x2: x, y1: height, y2: height + 4 }),
                svg("text", { x, y: height + 13, "text-anchor": "middle" }, [`${tick.label} s`]),
            ];
        });
        const size = { width: this.pageWidth, height: height + AXIS_HEIGHT };
        return svg("svg", { ...size, role: "img", "aria-label": description },
                   content.concat(marks));
    }
}

/** @param {TimeAxis} axis @param {Phase[]} phases */
function phaseShading(axis, phases) {
    return phases.map((phase) => {
        const x = axis.xOfTime(phase.start_s), width = axis.xOfTime(phase.end_s) - x;
        return svg("rect", { class: phase.name, x, width, y: 0, height: CHART_HEIGHT });
    });
}

/**
 * Steps, since a value is a mean over its bin; broken where nothing was measured.
 * @param {TimeAxis} axis
 * @param {Figure[]} values
 * @param {(value: number) => number} yOf
 */
function steppedLine(axis, values, yOf) {
    const steps = values.map((value, bin) => {
        if (value === null)
            return "";
        const pen = bin && values[bin - 1] !== null ? "L" : "M";
        return `${pen}${axis.xOfBin(bin)} ${yOf(value)}H${axis.xOfBin(bin + 1)}`;
    });
    return svg("path", { class: "series", d: steps.join("") });
}

/**
 * A band from the lowest thread to the highest, where a mean would hide one slow core.
 * @param {TimeAxis} axis
 * @param {Figure[][]} threads
 * @param {(value: number) => number} yOf
 */
function rangeBand(axis, threads, yOf) {
    const boxes = Array.from({ length: axis.bins }, (_, bin) => {
        const values = threads.map((thread) => thread[bin]), low = lowest(values);
        if (low === null)
            return "";
        const left = axis.xOfBin(bin);
        return `M${left} ${yOf(low)}H${axis.xOfBin(bin + 1)}V${yOf(highest(values))}H${left}Z`;
    });
    return svg("path", { class: "range", d: boxes.join("") });
}

/**
 * @param {TimeAxis} axis
 * @param {PageData} data
 * @param {Measure} measure
 * @param {{nominal?: Figure, threads?: Figure[][]}} extras
 */
function chart(axis, data, measure, { nominal = null, threads = [] }) {
    const values = data.series[measure], { unit, format } = MEASURES[measure];
    const top = 1.15 * (highest([...values, nominal, ...threads.map(highest)]) || 1);
    /** @param {number} value */
    const yOf = (value) => CHART_HEIGHT * (1 - value / top);

    const content = phaseShading(axis, data.report.phases);
    for (const { value, label } of ticks(0, top * 0.95, 5))
        content.push(axis.lineAcross(yOf(value), "rule"), axis.labelBeside(yOf(value), label));
    content.push(rangeBand(axis, threads, yOf), steppedLine(axis, values, yOf));
    if (nominal !== null) {
        const place = { x: axis.left + 6, y: yOf(nominal) + 10 };
        content.push(axis.lineAcross(yOf(nominal), "nominal"),
                     svg("text", place, [`nominal ${format(nominal)}`]));
    }
    return axis.frame(CHART_HEIGHT, `${unit} over time, up to ${format(highest(values))}`, content);
}

/** @param {Figure} total the same figure for the whole run */
function missingChart(total) {
    const text = total === null ? "n/a: not measured." : "n/a: known only for the run as a whole.";
    return html("p", { class: "aside" }, [`${text} See "How this was measured" below.`]);
}

/** @param {TimeAxis} axis @param {PageData} data */
function drawCharts(axis, data) {
    const { report, series, tracks } = data;
    const clock = {
        nominal: report.efficiency.nominal_ghz,
        threads: tracks.map((track) => track.series.ghz),
    };
    for (const measure of /** @type {const} */ (["ghz", "mflops"]))
        byId(`${measure}-chart`).replaceChildren(
            measured(series[measure]).length
                ? chart(axis, data, measure, measure === "ghz" ? clock : {})
                : missingChart(report.total[measure]));

    const kinds = new Set(report.phases.map((phase) => phase.name));
    byId("phase-key").replaceChildren(
        tracks.length > 1 ? "Band: slowest to fastest thread. Phases:" : "Phases:",
        ...[...kinds].map((kind) =>
            html("span", { class: "key" }, [html("span", { class: `swatch ${kind}` }), kind])));
    byId("rate-key").textContent =
        report.total.flops_source === "blas" ? "Measured only during BLAS calls" : "";
}
