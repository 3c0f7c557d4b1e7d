// Where the boxes of a flame graph lie. Callers are above what they call, the heaviest on the left.

/** A narrower box, as a share of the graph, is not drawn. */
const NARROWEST_FLAME = 0.001;

/** A longer run of frames that each pass on nearly all their time is drawn as one box. */
const LONGEST_CHAIN = 4, PASSED_ON = 0.995;

/** Of the opened frame, as many as this stay in view. */
const SHOWN_CALLERS = 3;

/**
 * @typedef {FlameFrame & FlameFigures & FlameLinks} FlameNode
 *
 * @typedef {object} FlameLinks
 * @property {number} index
 * @property {number} end its descendants follow it, up to here
 * @property {FlameNode | undefined} parent
 * @property {FlameNode[]} children
 *
 * @typedef {object} FlameBox
 * @property {FlameNode} node the first that it stands for
 * @property {FlameNode[]} folded all of them, if they are several
 * @property {number} row
 * @property {number} left
 * @property {number} width both are shares of the graph
 * @property {FlameBox | undefined} above
 */

/** @param {Flames} flames @returns {FlameNode[]} each before its children */
function flameNodes(flames) {
    const frames = /** @type {FlameFrame[]} */ (/** @type {unknown} */ (unpacked(flames.frames)));
    const rows = /** @type {FlameFigures[]} */ (/** @type {unknown} */ (unpacked(flames.nodes)));
    /** @type {FlameNode[]} */
    const path = [];
    return rows.map((row, index) => {
        const parent = path[row.depth - 1];
        const node = { ...frames[row.frame], ...row, index, end: index + 1, parent, children: [] };
        parent?.children.push(node);
        path.splice(row.depth, Infinity, node);
        for (const above of path)
            above.end = index + 1;
        return node;
    });
}

/** @param {FlameNode[]} nodes @param {number[]} own @returns {number[]} with what each calls */
function flameTotals(nodes, own) {
    const totals = [...own];
    for (let i = nodes.length - 1; i > 0; i--)
        totals[nodes[i].parent?.index ?? 0] += totals[i];
    return totals;
}

/** @param {FlameNode} node @param {number[]} totals @returns {FlameNode[]} */
function heaviestFirst({ children }, totals) {
    return children.filter(({ index }) => totals[index] > 0)
        .sort((a, b) => totals[b.index] - totals[a.index]);
}

/**
 * The frames from this one on that only lead to the next, but for the last of them.
 * @param {FlameNode} first
 * @param {number[]} totals
 */
function chainFrom(first, totals) {
    const chain = [];
    for (let node = first, next; (next = heaviestFirst(node, totals)[0]); node = next) {
        if (totals[next.index] < PASSED_ON * totals[first.index] || node.kind === "mark")
            break;
        chain.push(node);
    }
    return chain.slice(0, -1);
}

/**
 * @param {FlameNode} opened it takes the whole width, and no chain that starts there is folded
 * @param {number[]} totals
 * @returns {FlameBox[]} by row, and then from the left
 */
function flameBoxes(opened, totals) {
    /** @type {FlameBox[]} */
    const boxes = [];
    /** @param {FlameNode} node @param {FlameBox | undefined} above @param {number} left */
    const add = (node, above, left, width = 1, folded = /** @type {FlameNode[]} */ ([])) =>
        boxes.push({ node, folded, row: (above?.row ?? -1) + 1, left, width, above });

    const callers = [opened];
    while (callers[0].parent && callers.length <= SHOWN_CALLERS)
        callers.unshift(callers[0].parent);
    callers.forEach((node, row) => add(node, boxes[row - 1], 0));
    const unfolded = opened.parent ? chainFrom(opened, totals) : [];

    for (let i = callers.length - 1; i < boxes.length; i++) {
        const box = boxes[i], last = box.folded[box.folded.length - 1] ?? box.node;
        let { left } = box;
        for (const child of heaviestFirst(last, totals)) {
            const width = totals[child.index] / totals[opened.index];
            const isInChain = totals[child.index] >= PASSED_ON * totals[last.index] && last.parent;
            const chain = isInChain && !unfolded.includes(child) ? chainFrom(child, totals) : [];
            if (width >= NARROWEST_FLAME)
                add(child, box, left, width, chain.length > LONGEST_CHAIN ? chain : []);
            left += width;
        }
    }
    return boxes;
}

/**
 * The box that an arrow key leads to, if any.
 * @param {FlameBox[]} boxes
 * @param {FlameBox} box
 * @param {string} key
 */
function flameBeside(boxes, box, key) {
    const next = boxes[boxes.indexOf(box) + (key === "ArrowLeft" ? -1 : 1)];
    if (key === "ArrowUp")
        return box.above;
    if (key === "ArrowDown")
        return boxes.find(({ above }) => above === box);
    return next?.row === box.row ? next : undefined;
}

/**
 * The time under the frames that match, where one within another counts once.
 * @param {FlameNode[]} nodes
 * @param {number[]} totals
 * @param {(node: FlameNode) => boolean} matches
 */
function timeUnder(nodes, totals, matches) {
    let seconds = 0;
    for (let i = 0; i < nodes.length; i = matches(nodes[i]) ? nodes[i].end : i + 1)
        seconds += matches(nodes[i]) ? totals[i] : 0;
    return seconds;
}
