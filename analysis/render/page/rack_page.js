// The page of a rack: each node's figures as shares of those of like nodes.

const STRIP_HEIGHT = 56;

/** @type {{key: NodeFigure, title: string, unit: string, format: Format}[]} */
const NODE_FIGURES = [
    { key: "ghz", title: "Clock", unit: "GHz", format: asThousandths },
    { key: "gflops", title: "FLOP rate", unit: "GFLOPS", format: asTenths },
    { key: "gb_per_s", title: "Memory", unit: "GB/s", format: asTenths },
];

/** @param {RackNode} node */
function nodeTooltip(node) {
    return tooltipEntry(node.name, NODE_FIGURES.map(({ key, unit, format }) =>
        `${format(node[key])} ${unit}, ${asPercent(node.share[key])} of its group's`));
}

/**
 * A dot for each node and figure. The slow ones are drawn last, so that they lie on top. Tab stops
 * only at those, the worst node first.
 * @param {RackNode[]} nodes
 * @returns {HTMLElement[]} nothing if no node had its like
 */
function shareStrips(nodes) {
    const shares = measured(nodes.flatMap(({ share }) => Object.values(share)));
    const margin = 0.03, to = Math.max(1, highest(shares)) + margin;
    const from = Math.min(0.8, lowest(shares) ?? 0) - margin;
    /** @param {number} share */
    const across = (share) => (share - from) / (to - from);
    const marks = ticks(100 * from, 100 * to, tickCount())
        .map(({ value, label }) => ({ share: across(value / 100), label: `${label}%` }));
    const goldenRatio = 0.618; // spreads any number of dots evenly over the strip's height

    const dots = nodes.flatMap((node, i) => NODE_FIGURES.flatMap(({ key, title }, strip) => {
        const share = node.share[key], isBehind = node.behind.includes(key);
        const cy = STRIP_HEIGHT * (strip + 0.2 + 0.6 * ((0.5 + i * goldenRatio) % 1));
        return share === null ? [] : giveTooltip(svg("circle", {
            class: `dot ${isBehind ? "verdict" : "by-unknown"}`, r: isBehind ? 5 : 3,
            cx: percent(across(share)), cy, tabindex: isBehind ? 0 : -1,
            "aria-label": `${node.name}, ${title}`,
        }), () => nodeTooltip(node));
    })).sort((a, b) => a.tabIndex - b.tabIndex);
    const rules = [
        ...marks.map(({ share }) =>
            svg("line", { class: "rule", x1: percent(share), x2: percent(share), y2: "100%" })),
        ...NODE_FIGURES.map((_, i) => (i + 1) * STRIP_HEIGHT)
            .map((y) => svg("line", { class: "rule", x2: "100%", y1: y, y2: y })),
    ];
    const labels = NODE_FIGURES.map(({ title }, strip) =>
        html("span", { class: "level", style: `top: ${(strip + 0.5) * STRIP_HEIGHT}px` }, [title]));
    const key = html("div", { class: "key" }, [
        keyEntry("dot verdict", "slow"), keyEntry("dot by-unknown", "as the others")]);
    return shares.length ? [html("section", { id: "shares" }, [
        html("div", { class: "heading" }, [html("h2", {}, ["Each node against its group"]), key]),
        plot(labels, [svg("svg", { role: "group", "aria-label": "Shares" }, [...rules, ...dots])],
             NODE_FIGURES.length * STRIP_HEIGHT, marks),
    ])] : [];
}

/** @type {Column[]} */
const NODE_COLUMNS = NODE_FIGURES.map(({ key, unit, format }) => ({ heading: unit, key, format }));

/** @param {RackPage} page @returns {Table} */
function nodeTable({ nodes }) {
    /** @type {Column[]} */
    const shares = NODE_FIGURES.map(({ key, title }) => ({
        heading: title, key: `${key}_share`, format: asPercent,
        mark: ({ behind }) => (/** @type {string[]} */ (behind).includes(key) ? "SLOW " : ""),
    }));
    return {
        title: "Nodes",
        columns: [
            { heading: "Node", key: "name" },
            ...NODE_COLUMNS,
            ...shares,
            { heading: "Group", key: "group", format: asId },
            { heading: "Own verdicts", key: "own_verdicts", isWord: true },
            { heading: "Kernel", key: "kernel_release", isWord: true },
            { heading: "Checked", key: "date", isWord: true },
        ],
        rows: nodes.map((node) => ({
            ...node,
            own_verdicts: node.own_verdicts ?? undefined,
            ...Object.fromEntries(NODE_FIGURES.map(({ key }) => [`${key}_share`, node.share[key]])),
        })),
        note: "The worst nodes come first.",
    };
}

/** @param {RackPage} page @returns {Table} */
function rackGroupTable({ groups }) {
    return {
        title: "Groups",
        columns: [
            { heading: "CPU model", key: "cpu_model" },
            ...NODE_COLUMNS,
            { heading: "Group", key: "group", format: asId },
            { heading: "Nodes", key: "nodes", format: asCount },
            { heading: "CPUs", key: "cpus", format: asCount },
            { heading: "Widest vectors", key: "kernel", isWord: true },
        ],
        rows: groups.map((figures, group) => ({ ...figures, group })),
    };
}

/** @param {RackPage} page */
function drawRackPage(page) {
    const dates = page.nodes.flatMap(({ date }) => date ?? []).sort();
    const firstAndLast = new Set([dates[0], dates[dates.length - 1]]);
    const clockSources = new Set(page.nodes.map((node) => node.ghz_source ?? "n/a"));
    drawTitle(`${counted(page.nodes.length, "node")} compared`);
    drawFindings(page, page.findings);
    drawFacts(page, { Checked: [...firstAndLast].join(" to ") || null });
    drawParagraphs("sources", [
        `Sources: GHz ${[...clockSources].join(", ")}; FLOPs and bytes from timed loops of known ` +
            "counts. Each node ran tacho check, and its figures are with all CPUs loaded.",
        "Like nodes form a group. A group's figures are its upper quartiles, and shares are of " +
            "those.",
    ]);
    byId("opening-tables").append(...shareStrips(page.nodes));
    drawTables("tables", page, [nodeTable(page), rackGroupTable(page)]);
}
