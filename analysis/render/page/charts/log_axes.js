// The roofline's axes. What lies far off them stands in a lane at their edge, so that it cannot
// squeeze the rest together.

const ROOFLINE = { height: 420, left: 56, below: 40, lane: 44, floor: 32 };
const LABEL_GAP = 8, RIGHT_MARGIN = 16;

/** In FLOPs a byte. Beyond the highest, loads and stores no longer matter. */
const LOWEST_INTENSITY = 0.01, HIGHEST_INTENSITY = 100;
const LEFT_LANE = `<${LOWEST_INTENSITY}`;

/** @param {HotFunction} hot @returns {string} the lane beside the axis where it stands, if any */
function laneOf({ bytes, intensity }) {
    if (bytes === null)
        return "n/a";
    if (intensity === null || intensity > HIGHEST_INTENSITY)
        return `>${HIGHEST_INTENSITY}`;
    return intensity < LOWEST_INTENSITY ? LEFT_LANE : "";
}

/** @param {HotFunction} hot */
function gflopsOf({ mflops }) {
    return (mflops ?? 0) / 1000;
}

/** @param {number} from @param {number} to @returns {number[]} */
function powersOfTen(from, to) {
    const first = Math.ceil(Math.log10(from));
    return Array.from({ length: Math.floor(Math.log10(to)) - first + 1 },
                      (_, i) => Number(`1e${first + i}`));
}

/**
 * The rate under which a function has almost no FLOPs: about a hundredth of the lowest peak, or as
 * much less again in a program that is slow throughout.
 * @param {number[]} rates
 * @param {number[]} peaks
 */
function negligibleRate(rates, peaks) {
    const fastest = highest(rates), peak = lowest(peaks) ?? fastest;
    const usual = Math.min(peak, Math.max(fastest, peak / 100));
    return Number(`1e${Math.round(Math.log10(usual / 100))}`);
}

class LogAxes {
    /** @param {HotFunction[]} functions @param {Roof[]} roofs @param {number} pageWidth */
    constructor(functions, roofs, pageWidth) {
        const peaks = ratesOf(roofs, false), rates = functions.map(gflopsOf);
        this.negligible = negligibleRate(rates, peaks);
        this.hasFloor = rates.some((rate) => rate < this.negligible);
        const scaled = [...peaks, ...rates.filter((rate) => rate >= this.negligible)];
        this.leastRate = Math.max(Math.min(highest(scaled) / 100, (lowest(scaled) ?? 1) / 4),
                                  this.hasFloor ? this.negligible : 0);
        this.mostRate = 2.5 * highest(scaled);
        this.bottom = ROOFLINE.height - (this.hasFloor ? ROOFLINE.floor : 0);

        const lanes = [...new Set(functions.map(laneOf))].filter(Boolean).sort();
        const rightLanes = lanes.filter((lane) => lane !== LEFT_LANE);
        this.right = pageWidth - RIGHT_MARGIN;
        this.start = ROOFLINE.left + ROOFLINE.lane * (lanes.length - rightLanes.length);
        this.end = this.right - ROOFLINE.lane * rightLanes.length;
        /** The middle of each. */
        this.lanes =
            new Map(rightLanes.map((lane, i) => [lane, this.end + ROOFLINE.lane * (i + 0.5)]));
        if (lanes.includes(LEFT_LANE))
            this.lanes.set(LEFT_LANE, ROOFLINE.left + ROOFLINE.lane / 2);

        const intensities = functions.filter((hot) => !laneOf(hot)).map((hot) => hot.intensity);
        const ridge = highest(peaks) / (lowest(ratesOf(roofs, true)) ?? Infinity);
        this.leastIntensity = LOWEST_INTENSITY / (lanes.includes(LEFT_LANE) ? 2 : 1);
        this.mostIntensity =
            1.5 * Math.min(HIGHEST_INTENSITY, highest([10, ridge, ...intensities]));
    }

    /** @param {number} intensity */
    x(intensity) {
        const share = Math.log(intensity / this.leastIntensity) /
            Math.log(this.mostIntensity / this.leastIntensity);
        return this.start + share * (this.end - this.start);
    }

    /** @param {number} gflops */
    y(gflops) {
        return this.bottom * Math.log(this.mostRate / gflops) /
            Math.log(this.mostRate / this.leastRate);
    }

    /** @param {HotFunction} hot */
    placeOf(hot) {
        const gflops = gflopsOf(hot);
        return {
            x: this.lanes.get(laneOf(hot)) ?? this.x(hot.intensity ?? 1),
            y: gflops < this.negligible ? this.bottom + ROOFLINE.floor / 2 : this.y(gflops),
        };
    }

    draw() {
        const { left, height, lane: width, floor } = ROOFLINE, { right, bottom } = this;
        /** @param {number} x @param {string} text */
        const below = (x, text) => placedText(text, { x, y: height + 11, angle: 0 }, "");
        /** @param {number} y @param {string} text */
        const beside = (y, text) =>
            svg("text", { x: left - LABEL_GAP, y, "text-anchor": "end" }, [text]);
        return [
            ...[...this.lanes].flatMap(([lane, x]) => [
                svg("rect", { class: "lane", x: x - width / 2 + 1, width: width - 2, height }),
                below(x, lane)]),
            ...(this.hasFloor ? [
                svg("rect", { class: "floor", x: left, y: bottom, width: right - left,
                              height: floor }),
                beside(bottom + floor / 2, `<${this.negligible}`)] : []),
            ...powersOfTen(this.leastIntensity, this.mostIntensity).flatMap((value) => {
                const x = this.x(value);
                return [svg("line", { class: "rule", x1: x, x2: x, y1: 0, y2: height }),
                        below(x, String(value))];
            }),
            ...powersOfTen(this.leastRate, this.mostRate).flatMap((value) => {
                const y = this.y(value);
                return [svg("line", { class: "rule", x1: left, x2: right, y1: y, y2: y }),
                        beside(y, String(value))];
            }),
            svg("line", { class: "rule", x1: left, x2: right, y1: height, y2: height }),
            placedText("FLOPs a byte loaded or stored",
                       { x: (this.start + this.end) / 2, y: height + 29, angle: 0 }, ""),
            placedText("GFLOPS of one thread", { x: 7, y: height / 2, angle: -Math.PI / 2 }, ""),
        ];
    }
}
