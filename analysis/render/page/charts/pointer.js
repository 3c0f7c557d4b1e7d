// What the mouse, a finger and the keys do in the timeline: read values, enlarge, and open rows.

const LEAST_DRAG_PIXELS = 6;

/** @typedef {{subject: Subject, view: View, rows: HeatRow[]}} Drawing */

/** @param {Series} series @param {Interval} interval @param {Bound} bound */
function valuesInWords(series, interval, bound) {
    return [
        `${asThousandths(meanOver(series, "ghz", interval))} GHz`,
        boundedRate(meanOver(series, "mflops", interval), bound),
        `${asRatio(meanOver(series, "cpus", interval) ?? 0)} CPUs busy`,
    ].join(", ");
}

class Pointer {
    /** @param {() => Drawing} current */
    constructor(current) {
        this.current = current;
        this.element = byId("timeline");
        /** Where it points, as a share of the stretch. */
        this.share = 0;
        /** In the heat map, or -1. */
        this.row = -1;
        /** @type {{area: Element, x: number, isDragging: boolean} | undefined} */
        this.press = undefined;
    }

    column() {
        const count = this.current().view.stretch.columns.length;
        return Math.min(count - 1, Math.floor(this.share * count));
    }

    phase() {
        const { subject, view } = this.current(), time = view.stretch.timeAt(this.share);
        return subject.phases.find(({ from, to }) => from <= time && time < to);
    }

    /** @returns {Track | undefined} */
    track() {
        return this.current().rows[this.row]?.track;
    }

    /** @param {number} y in the viewport */
    showValues(y) {
        const { subject: { runs, elapsed }, view: { stretch } } = this.current();
        const column = stretch.columns[this.column()], phase = this.phase(), track = this.track();
        const bound = boundOver(runs[0].timeline, column);
        const middle = (this.column() + 0.5) / stretch.columns.length;
        const area = this.element.querySelector(".area")?.getBoundingClientRect();
        this.element.classList.add("lit");
        this.element.style.setProperty("--cursor", percent(middle));
        showTooltip([
            html("div", { class: "aside" },
                 [stretch.inWords(column), phase ? `, ${phase.name}` : ""]),
            ...(track ? tooltipEntry(track.name, [valuesInWords(track.series, column,
                track.isPartial ? "lower" : bound === "lower" ? null : bound)]) : []),
            ...runs.flatMap(({ name, timeline }) => tooltipEntry(name,
                [valuesInWords(seriesOfRun(timeline), column, boundOver(timeline, column)) +
                 (elapsed ? `; ${partsInWords(elapsed, timeline, column)}` : "")])),
        ], area ? area.left + middle * area.width : 0, y);
    }

    /** Opens the row that it points to, or else enlarges the phase. */
    enter() {
        const track = this.track(), phase = this.phase();
        if (track?.children.length)
            openTrack(track);
        else if (phase)
            zoomTo(phase);
    }

    /** @param {Element} area @param {number} x @returns {number} from 0 to 1 */
    static shareOf(area, x) {
        const { left, width } = area.getBoundingClientRect();
        return Math.max(0, Math.min(1, (x - left) / width));
    }

    /** @param {PointerEvent} event */
    static areaOf({ target }) {
        return target instanceof Element ? target.closest(".area") : null;
    }

    /** @param {PointerEvent} event */
    point(event) {
        const area = Pointer.areaOf(event);
        if (!area)
            return hideTooltip();
        const y = event.clientY - area.getBoundingClientRect().top;
        this.share = Pointer.shareOf(area, event.clientX);
        this.row = area.closest("#heat-map")
            ? this.current().rows.findIndex(({ top, height }) => y < top + height) : -1;
        this.showValues(event.clientY);
    }

    /** @param {PointerEvent} event */
    down(event) {
        const area = Pointer.areaOf(event);
        this.press =
            area && !event.button ? { area, x: event.clientX, isDragging: false } : undefined;
        this.point(event);
    }

    /** @param {PointerEvent} event */
    move(event) {
        const press = event.buttons ? this.press : undefined;
        if (!press || (!press.isDragging && Math.abs(event.clientX - press.x) < LEAST_DRAG_PIXELS))
            return this.point(event);
        const [a, b] = [press.x, event.clientX].map((x) => Pointer.shareOf(press.area, x));
        press.isDragging = true;
        hideTooltip();
        this.element.setPointerCapture(event.pointerId);
        this.element.style.setProperty("--drag-left", percent(Math.min(a, b)));
        this.element.style.setProperty("--drag-width", percent(Math.abs(a - b)));
    }

    /**
     * A finger has no other way to read values, so its tap does no more.
     * @param {PointerEvent} event
     */
    up(event) {
        const press = this.press;
        this.release();
        if (press?.isDragging)
            zoomTo(this.current().view.stepsBetween(Pointer.shareOf(press.area, press.x),
                                                    Pointer.shareOf(press.area, event.clientX)));
        else if (press && event.pointerType !== "touch")
            this.enter();
    }

    release() {
        this.press = undefined;
        this.element.style.removeProperty("--drag-width");
    }

    /** @param {KeyboardEvent} event */
    key(event) {
        if (event.key === "Escape")
            this.release();
        if (event.target !== this.element || event.altKey || event.ctrlKey || event.metaKey)
            return;
        const { view, rows } = this.current(), count = view.stretch.columns.length;
        const column = this.column(), row = Math.min(this.row, rows.length - 1);
        /** @type {Record<string, [number, number] | undefined>} */
        const moves = {
            ArrowLeft: [column - 1, row], ArrowRight: [column + 1, row],
            ArrowUp: [column, row - 1], ArrowDown: [column, row + 1],
            Home: [0, row], End: [count - 1, row],
        };
        const place = moves[event.key];
        if (event.key === "Enter")
            this.enter();
        if (!place)
            return;
        event.preventDefault();
        this.share = (Math.max(0, Math.min(count - 1, place[0])) + 0.5) / count;
        this.row = Math.max(-1, Math.min(rows.length - 1, place[1]));
        const { top, height } = rows[this.row] ?? { top: 0, height: CHART_HEIGHT };
        const chart = byId(this.row < 0 ? "ghz-chart" : "heat-map");
        this.showValues(chart.getBoundingClientRect().top + top + height / 2);
    }

    listen() {
        const { element } = this;
        element.addEventListener("pointerdown", (event) => this.down(event));
        element.addEventListener("pointermove", (event) => this.move(event));
        element.addEventListener("pointerup", (event) => this.up(event));
        element.addEventListener("pointercancel", () => this.release());
        element.addEventListener("keydown", (event) => this.key(event));
        element.addEventListener("mouseleave", hideTooltip);
        element.addEventListener("blur", hideTooltip);
    }
}
