// The page of two runs: what changed the time from A to B, and the factors of each rate.

const SIDES = ["A", "B"];

/** @type {Format} */
const asFactor = (value) =>
    (value === null ? "n/a" : `\u00d7${(value < 100 ? asThousandths : asCount)(value)}`);

/** @type {Format} */
const asChange = (value) => `${value && value > 0 ? "+" : ""}${asThousandths(value)}`;

/** @param {ComparisonPage} page @returns {Table} */
function rankingTable({ ranking }) {
    return {
        title: "What changed",
        columns: [
            { heading: "Elapsed time in", key: "name", beneath: "lack" },
            { heading: "Kind", key: "kind", isWord: true },
            { heading: "B less A, s", key: "change_s", format: asChange },
            { heading: "A s", key: "a_wall_s", format: asSeconds },
            { heading: "B s", key: "b_wall_s", format: asSeconds },
            { heading: "Time, B over A", key: "wall_s", format: asFactor },
            { heading: "FLOPs, B over A", key: "flops", format: asFactor },
        ],
        rows: unpacked(ranking),
        note: "The largest changes come first. A region holds the functions that ran in it.",
    };
}

/** @param {ComparisonPage} page @returns {Table} */
function figureTable({ figures }) {
    /** @type {Column[]} */
    const sides = SIDES.map((side) => ({
        heading: side, key: side.toLowerCase(), format: asSeconds,
        mark: (cells) => boundWords(cells[`${side.toLowerCase()}_bound`]),
    }));
    return {
        title: "The whole run",
        columns: [{ heading: "Figure", key: "name" }, ...sides,
                  { heading: "B over A", key: "ratio", format: asFactor }],
        rows: figures,
    };
}

/** @param {ComparisonPage} page @returns {Table} */
function factTable({ runs: [a, b] }) {
    const rows = Object.keys(a.facts).filter((name) => a.facts[name] ?? b.facts[name])
        .map((name) => ({ name, a: a.facts[name], b: b.facts[name] }));
    return {
        title: "The runs",
        columns: [{ heading: "Fact", key: "name", isWord: true }, { heading: "A", key: "a" },
                  { heading: "B", key: "b" }],
        rows,
    };
}

/** @param {string} heading @param {PackedRows} packed @returns {Table} */
function pairTable(heading, packed) {
    const rows = unpacked(packed).map((cells) => ({ ...cells, remark: cells.lack ?? cells.b_host }));
    const rate = rateHeading(rows, "a_mflops", "b_mflops");
    /** @param {string} key @param {string} unit @param {Format} format @returns {Column[]} */
    const sides = (key, unit, format) => SIDES.map((side) => {
        const prefix = side.toLowerCase();
        return { heading: `${side} ${unit}`, key: `${prefix}_${key}`, format,
                 mark: (cells) => (key === "mflops" ? boundWords(cells[`${prefix}_bound`]) : "") };
    });
    return {
        title: `${heading}s`,
        columns: [
            { heading, key: "name", beneath: "remark" },
            { heading: "Rate, B over A", key: "mflops", format: asFactor },
            { heading: "= Clock", key: "ghz", format: asFactor },
            { heading: "\u00d7 A cycle", key: "per_cycle", format: asFactor },
            { heading: "\u00d7 On CPU", key: "on_cpu", format: asFactor },
            ...sides("wall_s", "s", asSeconds),
            ...sides("mflops", rate.heading, rate.format),
            ...sides("ghz", "GHz", asThousandths),
        ],
        rows,
        count: packed.count,
    };
}

/** @param {ComparisonPage} page */
function drawComparisonPage(page) {
    const { runs } = page;
    drawTitle(`${runs[1].path} compared with ${runs[0].path}`);
    drawParagraphs("extent", [
        ...runs.map(({ path, extent }, i) => `${SIDES[i]}: ${path} (${extent})`), page.noise]);
    drawFindings(page, page.findings,
                 page.causes ? [{ code: "In the code:", level: "advice", message: page.causes }] : []);
    drawFacts(page, {});
    drawParagraphs("sources", runs.map(({ sources }, i) => `${SIDES[i]}: ${sources}`));
    drawTables("opening-tables", page, [rankingTable(page), figureTable(page), factTable(page)]);
    drawTables("tables", page, [
        pairTable("Phase", page.phases),
        pairTable("Region", page.regions),
        pairTable("Function", page.functions),
        { ...pairTable("Thread", page.threads), note: "The threads that changed most come first." },
    ]);
    drawFlameGraph(page.flames, [], true);
    drawTimeline({
        scope: "run",
        runs: runs.map(({ timeline, nominal_ghz: nominalGhz }, i) =>
            ({ name: SIDES[i], style: `run-${SIDES[i].toLowerCase()}`, timeline, nominalGhz })),
        phases: [],
        tracks: [],
    });
}
