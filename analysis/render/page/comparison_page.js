// The page of two runs: what changed from A to B, as a product of three factors.

const SIDES = ["A", "B"];

/** @type {Format} */
const asFactor = (value) =>
    (value === null ? "n/a" : `\u00d7${(value < 100 ? asThousandths : asCount)(value)}`);

/** @param {ComparisonPage} page @returns {Table} */
function factorTable({ headline, loses_cycles: losesCycles }) {
    const rate = rateHeading([headline], "a_mflops", "b_mflops");
    /** @type {[string, string, Format][]} */
    const figures = [
        ["Time, s", "wall_s", asSeconds],
        [rate.heading, "mflops", rate.format],
        [losesCycles ? "= effective clock, GHz" : "= clock, GHz", "ghz", asThousandths],
        ["\u00d7 FLOPs a cycle", "per_cycle", asThousandths],
        ["\u00d7 CPUs busy", "on_cpu", asThousandths],
    ];
    const rows = figures.map(([name, key, format]) => {
        const [a, b] = ["a", "b"].map((side) => {
            const value = /** @type {Figure} */ (headline[`${side}_${key}`]);
            const isCount = value !== null && (key === "mflops" || key === "per_cycle");
            return marked(isCount ? boundWords(headline[`${side}_bound`]) : "", format(value));
        });
        return { name, a, b, change: headline[key] };
    });
    return {
        title: "What changed",
        columns: [
            { heading: "Figure", key: "name" },
            { heading: "A", key: "a", format: asId },
            { heading: "B", key: "b", format: asId },
            { heading: "B over A", key: "change", format: asFactor },
        ],
        rows,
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
    const rows = unpacked(packed).map((cells) =>
        ({ ...cells, remark: cells.only_in ? `only in ${cells.only_in}` : cells.b_host }));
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
    drawParagraphs("extent", runs.map(({ path, extent }, i) => `${SIDES[i]}: ${path} (${extent})`));
    drawFindings(page, page.findings);
    drawFacts(page, {});
    drawParagraphs("sources", runs.map(({ sources }, i) => `${SIDES[i]}: ${sources}`));
    drawTables("opening-tables", page, [factorTable(page), factTable(page)]);
    drawTables("tables", page, [
        pairTable("Phase", page.phases),
        pairTable("Region", page.regions),
        pairTable("Function", page.functions),
        { ...pairTable("Thread", page.threads), note: "The threads that changed most come first." },
    ]);
    drawTimeline({
        scope: "run",
        runs: runs.map(({ timeline, nominal_ghz: nominalGhz }, i) =>
            ({ name: SIDES[i], style: `run-${SIDES[i].toLowerCase()}`, timeline, nominalGhz })),
        phases: [],
        tracks: [],
    });
}
