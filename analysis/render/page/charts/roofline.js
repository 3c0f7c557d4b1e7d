// Each function's or loop's FLOP rate against its FLOPs a byte, on logarithmic axes, under the roofs.

const LARGEST_RADIUS = 20, MOST_DOT_LABELS = 12, PAPER_WIDTH = 700;

/**
 * @typedef {{hot: HotFunction, x: number, y: number, radius: number}} Dot
 * @typedef {Roof & Line} RoofLine
 */

/**
 * A slope ends at the highest peak, and a peak starts at the steepest slope.
 * @param {LogAxes} axes
 * @param {Roof[]} roofs
 * @returns {RoofLine[]}
 */
function roofLines(axes, roofs) {
    /** @param {boolean} isSlope */
    const top = (isSlope) => highest(ratesOf(roofs, isSlope));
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

/**
 * Beside the dot, or further off at the end of a line. Without room, only its tooltip names it.
 * @param {LabelRoom} room
 * @param {Dot} dot
 */
function dotLabel(room, { hot: { label }, x, y, radius }) {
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
function dotCircle({ hot, x, y, radius }, roof) {
    const style = `dot by-${hot.bound ?? "unknown"}${hot.flops_bound ? " partial" : ""}`;
    const circle = svg("circle", { class: style, cx: x, cy: y, r: radius, tabindex: 0,
                                   "aria-label": hot.label });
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
        ...axes.placeOf(hot),
        radius: Math.max(3, LARGEST_RADIUS * Math.sqrt(hot.share ?? 0)),
    }));
    const room = new LabelRoom(
        { left: ROOFLINE.left, top: 0, right: axes.right, bottom: ROOFLINE.height },
        dots.map(({ x, y, radius }) => boxAround(x, y, 2 * radius, 2 * radius)),
        lines.flatMap(boxesOfLine));
    const drawn = new Map(lines.map(({ title, x1, y1, x2, y2 }) => [
        title, svg("line", { class: "roof", x1, y1, x2, y2 }, [svg("title", {}, [title])])]));
    const viewBox = `0 0 ${width} ${ROOFLINE.height + ROOFLINE.below}`;
    const dotLabels = dots.slice(0, MOST_DOT_LABELS).flatMap((dot) => dotLabel(room, dot));
    const names = roofLabels(room, lines);

    return [svg("svg", { viewBox, role: "group", "aria-label": "Roofline" }, [
        ...axes.draw(),
        ...drawn.values(),
        ...names.drawn,
        ...dotLabels,
        ...dots.map((dot) => dotCircle(dot, drawn.get(ownRoofTitle(dot.hot) ?? ""))),
    ]), names.list];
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

/**
 * A function gives way to its loops if those have most of its time. A lone one keeps its name.
 * @param {RunReport} report
 * @returns {HotFunction[]} the hottest first
 */
function drawnCode({ functions, loops }) {
    return functions.flatMap((hot) => {
        const own = loops.filter((loop) => loop.function_id === hot.id && loop.mflops);
        const share = own.reduce((sum, loop) => sum + (loop.share ?? 0), 0);
        if (share <= (hot.share ?? 0) / 2)
            return hot.mflops ? [hot] : [];
        return own.map((loop) => ({ ...loop, label: own.length > 1 ? loop.label : hot.label,
                                    display_name: `${hot.display_name}, loop ${loop.display_name}` }));
    }).sort((a, b) => (b.share ?? 0) - (a.share ?? 0));
}

/** @param {RunPage} page */
function drawRoofline(page) {
    const { report } = page, functions = drawnCode(report);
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
        byId("roofline-chart").replaceChildren(...rooflineChart(functions, roofs, width)));
    draw();
    onNewWidth(() => draw());
    onPrinting((isOnPaper) => (isOnPaper ? draw(PAPER_WIDTH) : draw()));
    byId("roofline-key").replaceChildren(...rooflineKey(functions));
    refill(byId("roofline-note"),
        ...sourceOfRoofs(report, roofs),
        missing >= 0.05 ? ` ${asPercent(missing)} of the time is in code that has no FLOP rate ` +
                          "of its own, and is not drawn." : "");
}
