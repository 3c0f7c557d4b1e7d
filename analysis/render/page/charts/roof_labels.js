// Naming every roof, so that no name can be taken for that of another line. Where its name has no
// such place, a roof gets a letter, which a list under the chart explains.

/** From a line to the middle of a label beside it. */
const LABEL_OFFSET = TEXT_HEIGHT / 2 + 2;

/** Lines that are no more pixels apart than this look like one. */
const SAME_LINE = 1.5;

/** @param {Roof} roof */
function roofText({ title, rate, isSlope }) {
    return `${title}: ${asRounded(rate)} ${isSlope ? "GB/s" : "GFLOPS"}`;
}

/**
 * Of over the line, under it and on it, those where no parallel line comes near a label.
 * @param {RoofLine} line
 * @param {RoofLine[]} lines
 * @returns {number[]} how far up each is
 */
function clearOffsets(line, lines) {
    const { angle } = lineGeometry(line);
    const heights = lines.filter(({ isSlope }) => isSlope === line.isSlope)
        .map(({ x1, y1 }) => (x1 - line.x1) * Math.sin(angle) - (y1 - line.y1) * Math.cos(angle))
        .filter((height) => Math.abs(height) > SAME_LINE);
    return [LABEL_OFFSET, -LABEL_OFFSET, 0].filter((up) => heights.every((height) =>
        height * up < 0 || Math.abs(height) >= LABEL_OFFSET + 2 * Math.abs(up)));
}

/**
 * A peak's are from the right and a slope's from its foot, where few lines cross them.
 * @param {RoofLine} line
 * @param {number} width of the label
 * @param {number} up from the line
 * @returns {Place[]}
 */
function placesAlong(line, width, up) {
    const { angle, length } = lineGeometry(line), steps = 40;
    return Array.from({ length: steps + 1 }, (_, i) => {
        const along = width / 2 + (line.isSlope ? i / steps : 1 - i / steps) * (length - width);
        return { x: line.x1 + along * Math.cos(angle) + up * Math.sin(angle),
                 y: line.y1 + along * Math.sin(angle) - up * Math.cos(angle), angle };
    });
}

/** @param {LabelRoom} room @param {RoofLine} line @param {RoofLine[]} lines */
function roofLabel(room, line, lines) {
    const text = roofText(line), width = labelWidth(text);
    const fits = !line.isSlope || width <= lineGeometry(line).length;
    const offsets = fits ? clearOffsets(line, lines) : [];
    const place = room.take(width, offsets.flatMap((up) => placesAlong(line, width, up)));
    return place && [
        svg("rect", { class: "backing", transform: transformTo(place), x: -width / 2, width,
                      y: -TEXT_HEIGHT / 4, height: TEXT_HEIGHT / 2 }),
        placedText(text, place, "roof-label"),
    ];
}

/** @param {LabelRoom} room @param {RoofLine} line @param {string} letter */
function roofLetter(room, line, letter) {
    const places = placesAlong(line, TEXT_HEIGHT, 0).map((place) => ({ ...place, angle: 0 }));
    const place = room.take(TEXT_HEIGHT, places) ?? places[0], radius = TEXT_HEIGHT / 2;
    return [svg("ellipse", { class: "ring", cx: place.x, cy: place.y, rx: radius, ry: radius }),
            placedText(letter, place, "roof-letter")];
}

/** @param {LabelRoom} room @param {RoofLine[]} lines */
function roofLabels(room, lines) {
    const labels = lines.map((line) => roofLabel(room, line, lines));
    const lettered = lines.filter((_, i) => !labels[i])
        .map((line, i) => ({ line, letter: String.fromCharCode("A".charCodeAt(0) + i) }));
    return {
        drawn: [...labels.flatMap((label) => label ?? []),
                ...lettered.flatMap(({ line, letter }) => roofLetter(room, line, letter))],
        list: html("div", { class: "key letters" }, lettered.map(({ line, letter }) =>
            html("span", {}, [html("strong", {}, [letter]), ` ${roofText(line)}`]))),
    };
}
