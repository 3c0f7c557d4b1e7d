// The values at the place in the timeline that the mouse, a finger or the arrow keys point to.

const TOOLTIP_GAP = 14;

/** @typedef {{axis: TimeAxis, rows: Track[]}} Drawing */

/** @param {string} name @param {Series} series @param {number} bin */
function tooltipEntry(name, series, bin) {
    const values = Object.entries(MEASURES).map(([measure, { unit, format }]) =>
        `${format(series[/** @type {Measure} */ (measure)][bin])} ${unit}`);
    return [html("div", {}, [html("strong", {}, [name])]), html("div", {}, [values.join(", ")])];
}

/** @param {PageData} data @param {TimeAxis} axis @param {number} bin */
function tooltipHeading(data, axis, bin) {
    const [start, middle, end] = [bin, bin + 0.5, bin + 1].map((place) => axis.timeOfBin(place));
    const format = fixed(Math.min(9, Math.max(0, 1 - Math.floor(Math.log10(end - start)))));
    const phase = data.report.phases.find((each) => each.start_s <= middle && middle < each.end_s);
    const text = `${format(start)} to ${format(end)} s${phase ? `, ${phase.name} phase` : ""}`;
    return html("div", { class: "aside" }, [text]);
}

function hideValues() {
    byId("tooltip").hidden = byId("cursor").hidden = true;
}

/**
 * @param {PageData} data
 * @param {Drawing} drawing
 * @param {number} bin
 * @param {number} row of the heat map; outside it, only the whole run's values are shown
 * @param {number} y in the viewport
 */
function showValues(data, { axis, rows }, bin, row, y) {
    const tooltip = byId("tooltip"), cursor = byId("cursor"), track = rows[row];
    const top = byId("ghz-chart").offsetTop, heatMap = byId("heat-map");
    tooltip.replaceChildren(
        tooltipHeading(data, axis, bin),
        ...(track ? tooltipEntry(data.labels[track.thread], track.series, bin) : []),
        ...tooltipEntry("All threads", data.series, bin));
    tooltip.hidden = cursor.hidden = false;

    const offset = axis.xOfBin(bin + 0.5);
    const height = heatMap.offsetTop + heatMap.offsetHeight - AXIS_HEIGHT - top;
    cursor.style.cssText = `left: ${offset}px; top: ${top}px; height: ${height}px`;

    /** @param {number} point @param {number} size @param {number} limit */
    const beside = (point, size, limit) => Math.max(0,
        point + TOOLTIP_GAP + size < limit ? point + TOOLTIP_GAP
                                           : Math.min(point, limit) - TOOLTIP_GAP - size);
    const x = byId("timeline").getBoundingClientRect().left + offset;
    const { clientWidth, clientHeight } = document.documentElement;
    tooltip.style.left = `${beside(x, tooltip.offsetWidth, clientWidth)}px`;
    tooltip.style.top = `${beside(y, tooltip.offsetHeight, clientHeight)}px`;
}

/** @param {PageData} data @param {() => Drawing} current */
function followPointer(data, current) {
    const timeline = byId("timeline");
    /** @param {Drawing} drawing */
    const rowGeometry = ({ rows }) => {
        const { top, height } = byId("heat-map").getBoundingClientRect();
        return { top, rowHeight: (height - AXIS_HEIGHT) / Math.max(1, rows.length) };
    };
    let bin = 0, row = 0;

    /** @param {PointerEvent} event */
    const point = (event) => {
        const drawing = current(), { top, rowHeight } = rowGeometry(drawing);
        bin = drawing.axis.binAt(event.clientX - timeline.getBoundingClientRect().left);
        row = Math.floor((event.clientY - top) / rowHeight);
        const isOnPlot = event.target instanceof Element && event.target.closest(".plot");
        if (isOnPlot && bin >= 0 && bin < drawing.axis.bins)
            showValues(data, drawing, bin, row, event.clientY);
        else
            hideValues();
    };

    /** @param {KeyboardEvent} event */
    const step = (event) => {
        const across = Number(event.key === "ArrowRight") - Number(event.key === "ArrowLeft");
        const down = Number(event.key === "ArrowDown") - Number(event.key === "ArrowUp");
        if (event.target !== timeline || !(across || down))
            return;
        event.preventDefault();
        const drawing = current(), { top, rowHeight } = rowGeometry(drawing);
        bin = Math.max(0, Math.min(drawing.axis.bins - 1, bin + across));
        row = Math.max(0, Math.min(drawing.rows.length - 1, row + down));
        showValues(data, drawing, bin, row, top + (row + 0.5) * rowHeight);
    };

    timeline.addEventListener("pointermove", point);
    timeline.addEventListener("pointerdown", point);
    timeline.addEventListener("keydown", step);
    timeline.addEventListener("mouseleave", hideValues);
    timeline.addEventListener("blur", hideValues);
}
