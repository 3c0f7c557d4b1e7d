// Finding room in a drawing for labels, so that none covers another or a mark.

const TEXT_HEIGHT = 14, LABEL_FONT = "11px system-ui, sans-serif";

/**
 * @typedef {{left: number, top: number, right: number, bottom: number}} Box
 * @typedef {{x1: number, y1: number, x2: number, y2: number}} Line
 * @typedef {{x: number, y: number, angle: number}} Place the middle of a text, and its slope
 */

/** @param {number} x @param {number} y @param {number} width @param {number} height */
function boxAround(x, y, width, height) {
    const left = x - width / 2, top = y - height / 2;
    return { left, top, right: left + width, bottom: top + height };
}

/** @param {Box} a @param {Box} b */
function overlap(a, b) {
    return a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
}

/**
 * Squares that cover a line of some length and thickness.
 * @param {Place} place
 * @param {number} length
 * @param {number} thickness
 */
function boxesAlong({ x, y, angle }, length, thickness) {
    if (!angle)
        return [boxAround(x, y, length, thickness)];
    const count = Math.ceil(length / thickness);
    return Array.from({ length: count }, (_, i) => {
        const offset = length * ((i + 0.5) / count - 0.5);
        return boxAround(x + offset * Math.cos(angle), y + offset * Math.sin(angle),
                         thickness, thickness);
    });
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

/** @param {string} text */
function labelWidth(text) {
    const context = /** @type {CanvasRenderingContext2D} */ (html("canvas").getContext("2d"));
    context.font = LABEL_FONT;
    return context.measureText(text).width + 4;
}

class LabelRoom {
    /**
     * @param {Box} frame that every label stays inside
     * @param {Box[]} marks that none may cover
     * @param {Box[]} lines that one crosses only if it must
     */
    constructor(frame, marks, lines) {
        this.frame = frame;
        this.taken = marks;
        this.lines = lines;
    }

    /** @param {Box} box */
    isFree(box) {
        const { left, top, right, bottom } = this.frame;
        return box.left >= left && box.top >= top && box.right <= right && box.bottom <= bottom &&
            !this.taken.some((other) => overlap(box, other));
    }

    /**
     * Takes the first of the places that has room.
     * @template {Place} T
     * @param {number} width
     * @param {T[]} places
     * @returns {T | undefined}
     */
    take(width, places) {
        /** @param {Place} place */
        const boxes = (place) => boxesAlong(place, width, TEXT_HEIGHT);
        /** @param {Place} place */
        const crossesLine = (place) => boxesAlong(place, width, TEXT_HEIGHT / 2)
            .some((box) => this.lines.some((line) => overlap(box, line)));
        const free = places.filter((place) => boxes(place).every((box) => this.isFree(box)));
        const best = free.find((place) => !crossesLine(place)) ?? free[0];
        if (best)
            this.taken.push(...boxes(best));
        return best;
    }
}

/** @param {Place} place */
function transformTo({ x, y, angle }) {
    return `translate(${x} ${y}) rotate(${(angle * 180) / Math.PI})`;
}

/** @param {string} text @param {Place} place @param {string} style */
function placedText(text, place, style) {
    return svg("text", { class: style, transform: transformTo(place), "text-anchor": "middle" },
               [text]);
}
