// Each function's FLOP rate against its FLOPs a byte, on logarithmic axes, under the roofs.

const ROOFLINE = { height: 420, left: 56, below: 40, lane: 64, largestRadius: 20, labels: 12 };
const LABEL_GAP = 8, RIGHT_MARGIN = 16, PAPER_WIDTH = 700;

/** Beyond this many FLOPs a byte, loads and stores no longer matter. */
const HIGHEST_INTENSITY = 100;

/**
 * @typedef {{hot: HotFunction, label: string, x: number, y: number, radius: number}} Dot
 * @typedef {{x1: number, y1: number, x2: number, y2: number}} Line
 * @typedef {Roof & Line} RoofLine
 */

/** @param {HotFunction} hot @returns {string} the lane beside the axis where it stands, if any */
function laneOf({ bytes, intensity }) {
    if (bytes === null)
        return "n/a";
    return (intensity ?? Infinity) > HIGHEST_INTENSITY ? `>${HIGHEST_INTENSITY}` : "";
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

class LogAxes {
    /** @param {HotFunction[]} functions @param {Roof[]} roofs @param {number} pageWidth */
    constructor(functions, roofs, pageWidth) {
        const peaks = roofs.filter((roof) => !roof.isSlope).map((roof) => roof.rate);
        const rates = [...peaks, ...functions.map(gflopsOf)];
        const intensities = functions.filter((hot) => !laneOf(hot)).map((hot) => hot.intensity);
        this.lanes = [...new Set(functions.map(laneOf))].filter(Boolean).sort();
        this.right = pageWidth - RIGHT_MARGIN;
        this.lanesLeft = this.right - ROOFLINE.lane * this.lanes.length;
        this.leastIntensity = Math.min(0.01, (lowest(intensities) ?? 1) / 2);
        this.mostIntensity = 1.5 * HIGHEST_INTENSITY;
        this.leastRate = Math.min(highest(rates) / 100, (lowest(rates) ?? 1) / 4);
        this.mostRate = 2.5 * highest(rates);
    }

    /** @param {number} intensity */
    x(intensity) {
        const share = Math.log(intensity / this.leastIntensity) /
            Math.log(this.mostIntensity / this.leastIntensity);
        return ROOFLINE.left + share * (this.lanesLeft - ROOFLINE.left);
    }

    /** @param {string} lane */
    xOfLane(lane) {
        return this.lanesLeft + ROOFLINE.lane * (this.lanes.indexOf(lane) + 0.5);
    }

    /** @param {number} gflops */
    y(gflops) {
        return ROOFLINE.height * Math.log(this.mostRate / gflops) /
            Math.log(this.mostRate / this.leastRate);
    }

    draw() {
        const { left, height, lane: width } = ROOFLINE;
        /** @param {number} x @param {string} text */
        const below = (x, text) => placedText(text, { x, y: height + 11, angle: 0 }, "");
        return [
            ...this.lanes.flatMap((lane) => [
                svg("rect", { class: "lane", x: this.xOfLane(lane) - width / 2 + 2, y: 0,
                              width: width - 2, height }),
                below(this.xOfLane(lane), lane)]),
            ...powersOfTen(this.leastIntensity, this.mostIntensity).flatMap((value) => {
                const x = this.x(value);
                return [svg("line", { class: "rule", x1: x, x2: x, y1: 0, y2: height }),
                        below(x, String(value))];
            }),
            ...powersOfTen(this.leastRate, this.mostRate).flatMap((value) => {
                const y = this.y(value);
                return [svg("line", { class: "rule", x1: left, x2: this.right, y1: y, y2: y }),
                        svg("text", { x: left - LABEL_GAP, y, "text-anchor": "end" },
                            [String(value)])];
            }),
            svg("line", { class: "rule", x1: left, x2: this.right, y1: height, y2: height }),
            placedText("FLOPs a byte loaded or stored",
                       { x: (left + this.lanesLeft) / 2, y: height + 29, angle: 0 }, ""),
            placedText("GFLOPS of one thread", { x: 7, y: height / 2, angle: -Math.PI / 2 }, ""),
        ];
    }
}

/**
 * A slope ends at the highest peak, and a peak starts at the steepest slope.
 * @param {LogAxes} axes
 * @param {Roof[]} roofs
 * @returns {RoofLine[]}
 */
function roofLines(axes, roofs) {
    /** @param {boolean} isSlope */
    const top = (isSlope) =>
        highest(roofs.filter((roof) => roof.isSlope === isSlope).map((roof) => roof.rate));
    return roofs.map((roof) => {
        const start =
            roof.isSlope ? axes.leastRate / roof.rate : roof.rate / (top(true) || Infinity);
        const from = Math.min(Math.max(start, axes.leastIntensity), axes.mostIntensity);
        if (!roof.isSlope)
            return { ...roof, x1: axes.x(from), x2: axes.right,
                     y1: axes.y(roof.rate), y2: axes.y(roof.rate) };
        const to = Math.min((top(false) || axes.mostRate) / roof.rate, axes.mostIntensity);
        return { ...roof, x1: axes.x(from), y1: axes.y(from * roof.rate),
                 x2: axes.x(to), y2: axes.y(to * roof.rate) };
    }).filter((line) => line.x1 < line.x2);
}

/** @param {Line} line */
function lineGeometry({ x1, y1, x2, y2 }) {
    return { angle: Math.atan2(y2 - y1, x2 - x1), length: Math.hypot(x2 - x1, y2 - y1) };
}

/** @param {Line} line */
function boxesOfLine(line) {
    const { angle, length } = lineGeometry(line);
    return boxesAlong({ x: (line.x1 + line.x2) / 2, y: (line.y1 + line.y2) / 2, angle }, length, 3);
}

/**
 * Along the line, over it or else under it; a peak's from the right, a slope's from the middle.
 * @param {LabelRoom} room
 * @param {RoofLine} line
 */
function roofLabel(room, line) {
    const text = `${line.title}: ${asRounded(line.rate)} ${line.isSlope ? "GB/s" : "GFLOPS"}`;
    const width = labelWidth(text), { angle, length } = lineGeometry(line);
    const steps = Array.from({ length: 21 }, (_, i) => 1 - i / 20);
    if (line.isSlope)
        steps.sort((a, b) => Math.abs(a - 0.5) - Math.abs(b - 0.5));
    const place = room.take(width, [1, -1].flatMap((side) => steps.map((step) => {
        const along = width / 2 + step * (length - width), up = side * (TEXT_HEIGHT / 2 + 2);
        return { x: line.x1 + along * Math.cos(angle) + up * Math.sin(angle),
                 y: line.y1 + along * Math.sin(angle) - up * Math.cos(angle), angle };
    })));
    return place ? [placedText(text, place, "roof-label")] : [];
}

/**
 * Beside the dot, or further off at the end of a line. Without room, only its tooltip names it.
 * @param {LabelRoom} room
 * @param {Dot} dot
 */
function dotLabel(room, { label, x, y, radius }) {
    const width = labelWidth(label);
    const sides = [[1, 0], [-1, 0], [0, 1], [0, -1], [1, 1], [-1, 1], [1, -1], [-1, -1]];
    const place = room.take(width, [2, 16, 32, 56].flatMap((gap) => sides.map(([across, down]) => {
        const edge = radius / Math.hypot(across, down), reach = radius + gap;
        const leader = { x1: x + across * edge, y1: y + down * edge,
                         x2: x + across * reach, y2: y + down * reach };
        return { x: leader.x2 + (across * width) / 2, y: leader.y2 + (down * TEXT_HEIGHT) / 2,
                 angle: 0, leader };
    })));
    if (!place)
        return [];
    const { leader } = place;
    room.lines.push(...boxesOfLine(leader));
    return [svg("line", { class: "leader", ...leader }), placedText(label, place, "dot-label")];
}

/** @param {HotFunction} hot */
function functionTooltip(hot) {
    const mark = boundWords(hot.flops_bound), roof = hot.roof;
    const intensity = hot.bytes === null ? "bytes n/a"
        : hot.bytes ? `${asIntensity(hot.intensity)} FLOPs a byte` : "no loads or stores";
    const lines = [
        `${asPercent(hot.share)} of the CPU time, ${asSeconds(hot.cpu_s)} s`,
        `${mark}${asRounded(gflopsOf(hot))} GFLOPS, ${intensity}`,
        `Widths: ${widthsText(hot, Infinity)}. Bound: ${hot.bound_or_wait ?? "n/a"}`,
        ...(roof ? [`${mark}${asPercent(roof.share)} of its roof: ${ownRoofTitle(hot)}`] : []),
    ];
    return [html("div", {}, [html("strong", {}, [hot.display_name])]),
            html("div", { class: "aside" }, [placeOf(hot)]),
            ...lines.map((line) => html("div", {}, [line]))];
}

/**
 * Pointing at it shows its figures, and lights up its roof.
 * @param {Dot} dot
 * @param {SVGElement | undefined} roof
 */
function dotCircle({ hot, label, x, y, radius }, roof) {
    const style = `dot by-${hot.bound ?? "unknown"}${hot.flops_bound ? " partial" : ""}`;
    const circle =
        svg("circle", { class: style, cx: x, cy: y, r: radius, tabindex: 0, "aria-label": label });
    return giveTooltip(circle, () => functionTooltip(hot), roof);
}

/**
 * @param {HotFunction[]} functions
 * @param {Roof[]} roofs
 * @param {number} width
 */
function rooflineChart(functions, roofs, width) {
    const axes = new LogAxes(functions, roofs, width), lines = roofLines(axes, roofs);
    const dots = functions.map((hot) => ({
        hot,
        label: hot.label,
        x: laneOf(hot) ? axes.xOfLane(laneOf(hot)) : axes.x(hot.intensity ?? 1),
        y: axes.y(gflopsOf(hot)),
        radius: Math.max(3, ROOFLINE.largestRadius * Math.sqrt(hot.share ?? 0)),
    }));
    const room = new LabelRoom(
        { left: ROOFLINE.left, top: 0, right: axes.right, bottom: ROOFLINE.height },
        dots.map(({ x, y, radius }) => boxAround(x, y, 2 * radius, 2 * radius)),
        lines.flatMap(boxesOfLine));
    const drawn = new Map(lines.map(({ title, x1, y1, x2, y2 }) => [
        title, svg("line", { class: "roof", x1, y1, x2, y2 }, [svg("title", {}, [title])])]));
    const viewBox = `0 0 ${width} ${ROOFLINE.height + ROOFLINE.below}`;

    return svg("svg", { viewBox, role: "group", "aria-label": "Roofline" }, [
        ...axes.draw(),
        ...drawn.values(),
        ...dots.slice(0, ROOFLINE.labels).flatMap((dot) => dotLabel(room, dot)),
        ...lines.flatMap((line) => roofLabel(room, line)),
        ...dots.map((dot) => dotCircle(dot, drawn.get(ownRoofTitle(dot.hot) ?? ""))),
    ]);
}

/** @param {HotFunction[]} functions */
function rooflineKey(functions) {
    const bounds = new Set(functions.map((hot) => hot.bound));
    const isPartial = functions.some((hot) => hot.flops_bound);
    return [
        `Area: CPU time.${isPartial ? " Dashed: not a whole count." : ""} Bound:`,
        ...[...bounds].map((bound) => keyEntry(`dot by-${bound ?? "unknown"}`, bound ?? "n/a")),
    ];
}

/** @param {RunPage} page */
function drawRoofline(page) {
    const { report } = page, functions = report.functions.filter((hot) => hot.mflops);
    byId("roofline").hidden = false;
    if (!functions.length) {
        byId("roofline-chart").replaceChildren(
            aside("n/a: no function has a FLOP rate, which takes a count and five samples. ",
                  page.scope === "window" ? "Counted code gives none for a window. " : "",
                  SEE_METHOD));
        return;
    }
    const roofs =
        report.roofs ? measuredRoofs(report.roofs, functions) : knownPeaks(report, functions);
    const missing = 1 - functions.reduce((sum, hot) => sum + (hot.share ?? 0), 0);
    /** @param {number} width */
    const draw = (width = byId("roofline").clientWidth) => keepingFocus(byId("roofline"), () =>
        byId("roofline-chart").replaceChildren(rooflineChart(functions, roofs, width)));
    draw();
    onNewWidth(() => draw());
    onPrinting((isOnPaper) => (isOnPaper ? draw(PAPER_WIDTH) : draw()));
    byId("roofline-key").replaceChildren(...rooflineKey(functions));
    refill(byId("roofline-note"),
        ...sourceOfRoofs(report, roofs),
        missing >= 0.05 ? ` ${asPercent(missing)} of the time is in code that has no FLOP rate, ` +
                          "and is not drawn." : "");
}
