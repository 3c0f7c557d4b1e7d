// What each table of a run holds.

/** @type {Record<Unit, Format | undefined>} a rate's format depends on its table */
const UNIT_FORMATS = {
    seconds: asSeconds,
    ghz: asThousandths,
    mflops: undefined,
    ratio: asRatio,
    share: asPercent,
    count: asCount,
    billions: asBillions,
    intensity: asIntensity,
    amount: asRounded,
    bits: (value) => String(value ?? "-"),
    id: asId,
    text: undefined,
};

/**
 * The figures' columns come with the page's data: see render/figures.h. The clock and the rate go
 * before all others, so that a narrow window shows them beside the name.
 * @param {string} heading of the names
 * @param {Cells[]} rows
 * @param {FigureColumn[]} figures
 * @param {Column[]} own to stand after the rate
 * @returns {Column[]}
 */
function columnsOf(heading, rows, figures, own = []) {
    /** @param {FigureColumn} figure @returns {Column} */
    const column = ({ heading, key, unit }) => (unit === "mflops"
        ? { key, ...rateHeading(rows, key), mark: (cells) => boundWords(cells.flops_bound) }
        : { key, heading, format: UNIT_FORMATS[unit] });
    const leading = figures.filter(({ key }) => key === "ghz" || key === "mflops");
    leading.push(...figures.filter(({ key }) => key === "effective_ghz" || key === "cpu"));
    const rest = figures.filter((figure) => !leading.includes(figure));
    return [{ heading, key: "name" }, ...leading.map(column), ...own, ...rest.map(column)];
}

/** @param {Cells[]} rows @param {FigureColumn[]} figures @returns those that apply to the rows */
function figuresIn(rows, figures) {
    return figures.filter(({ key }) => rows.some((row) => key in row));
}

/** @param {RunPage} page @param {PackedRows} packed */
function rowsOf({ labels }, packed) {
    return { rows: unpacked(packed, labels), count: packed.count };
}

/** @param {RunPage} page @returns {Table["details"]} */
function threadsOfRow(page) {
    return (cells) => {
        const threads = /** @type {PackedRows} */ (cells.threads);
        return threads.length ? () => rowsOf(page, threads) : undefined;
    };
}

/** @param {RunPage} page @returns {Table} */
function threadTable(page) {
    const { common, threads } = page.columns, list = rowsOf(page, page.tables.threads);
    return {
        ...list,
        title: "By thread",
        columns: columnsOf("Thread", list.rows, [...common, ...threads]),
        total: { ...page.report.total, name: "total" },
    };
}

/** @param {RunPage} page @returns {Table[]} */
function groupTables(page) {
    return page.tables.groupings.map(({ by, rows }) => {
        const list = rowsOf(page, rows), heading = by[0].toUpperCase() + by.slice(1);
        const threads = { heading: "Busy threads", key: "busy_threads", format: asCount };
        for (const cells of by === "host" ? list.rows : [])
            cells.ranks = page.tables.ranks_by_host[String(cells.name)];
        const figures = figuresIn(list.rows, [...page.columns.common, ...page.columns.threads]);
        return { ...list, title: `By ${by}`,
                 columns: columnsOf(heading, list.rows, figures, [threads]) };
    });
}

/** @param {RunPage} page @returns {Table} */
function waitTable(page) {
    return {
        ...rowsOf(page, page.tables.waits),
        title: "Waiting by rank",
        columns: [
            { heading: "Rank", key: "name" },
            { heading: "Share waiting", key: "waiting_share", format: asPercent, hasBar: true },
            { heading: "GHz", key: "ghz", format: asThousandths },
            { heading: "Working s", key: "working_s", format: asSeconds },
            { heading: "Waiting s", key: "waiting_s", format: asSeconds },
            { heading: "MPI s", key: "mpi_s", format: asSeconds },
        ],
        note: "The rank that waits least comes first. If the work is uneven, the others wait for " +
            `that one. ${page.mpi ?? ""}`,
    };
}

/**
 * @param {RunPage} page
 * @param {string} heading
 * @param {(Span & Cells)[]} spans
 * @param {Column[]} own
 * @returns {Table}
 */
function spanTable(page, heading, spans, own) {
    const rows = spans.map((span) => ({ ...span, thread_count: span.threads.count }));
    return {
        title: `${heading}s`,
        rows,
        columns: [
            ...columnsOf(heading, rows, [...page.columns.common, ...page.columns.spans], own),
            { heading: "Busy threads", key: "thread_count", format: asCount },
            { heading: "Slowest GHz", key: "slowest_ghz", format: asThousandths },
        ],
        details: threadsOfRow(page),
    };
}

/** @param {Cells} cells of a phase */
function zoomButton({ name, from, to }) {
    return button("enlarge", () => {
        zoomTo({ from: Number(from), to: Number(to) });
        byId("timeline").scrollIntoView();
        byId("timeline").focus({ preventScroll: true });
    }, { class: "control link", "aria-label": `Enlarge ${name}` });
}

/** @param {RunPage} page @param {Phase[]} phases @returns {Table} */
function phaseTable(page, phases) {
    const spans = phases.map(({ figures, ...phase }) => ({ ...figures, ...phase }));
    const isPaged = spans.length > MOST_UNPAGED_ROWS && !page.everything;
    if (isPaged)
        spans.sort((a, b) =>
            Number(b.kind === "compute") - Number(a.kind === "compute") || b.wall_s - a.wall_s);
    return {
        ...spanTable(page, "Phase", spans, [{ heading: "From s", key: "from", format: asSeconds },
                                            { heading: "To s", key: "to", format: asSeconds }]),
        action: zoomButton,
        note: isPaged ? 'The longest compute phases come first. "From s" sorts by time.' : null,
    };
}

/** @param {RunPage} page @returns {Table} */
function regionTable(page) {
    return spanTable(page, "Region", page.tables.regions.map((region) => ({ ...region })),
                     [{ heading: "Calls", key: "calls", format: asCount }]);
}

/** @param {RunPage} page @returns {Table} */
function parallelTable(page) {
    return {
        title: "Parallel regions",
        columns: [
            { heading: "Region", key: "name" },
            { heading: "Threads", key: "thread_count", format: asCount },
            { heading: "Working s", key: "working_s", format: asSeconds },
            { heading: "Waiting s", key: "waiting_s", format: asSeconds },
            { heading: "Least work s", key: "min_work_s", format: asSeconds },
            { heading: "Most work s", key: "max_work_s", format: asSeconds },
        ],
        rows: page.tables.parallel_regions
            .map((region) => ({ ...region, thread_count: region.threads.count })),
        details: threadsOfRow(page),
    };
}

/** @param {RunPage} page @returns {Table} */
function eventTable(page) {
    const { names, rows } = page.tables.events;
    return {
        ...rowsOf(page, rows),
        title: "Events",
        columns: [
            { heading: "Thread", key: "name" },
            ...names.map((heading, i) => ({ heading, key: String(i), format: asCount })),
        ],
    };
}

/** @param {RunPage} page @returns {Table} */
function processTable(page) {
    const list = rowsOf(page, page.tables.processes);
    return {
        ...list,
        title: "Processes",
        columns: columnsOf("Command", list.rows, page.columns.common, [
            { heading: "Host", key: "host", isWord: true },
            { heading: "PID", key: "pid", format: asId },
            { heading: "Rank", key: "rank", format: asId },
            { heading: "Record", key: "record", isWord: true },
            { heading: "Exit status", key: "exit_status", format: asId },
        ]),
    };
}

/**
 * Those of loops, functions or libraries. The rate follows the first, for a narrow window.
 * @param {RunPage} page
 * @param {Cells[]} rows
 * @returns {Column[]}
 */
function workColumns({ columns, report }, rows) {
    const [first, ...rest] =
        figuresIn(rows, columns.code).filter(({ key }) => key !== "of_roof" || report.roofs);
    rest.sort((a, b) => Number(b.unit === "mflops") - Number(a.unit === "mflops"));
    return (first ? [first, ...rest] : []).map(({ heading, key, unit }) => ({
        key,
        ...(unit === "mflops" ? rateHeading(rows, key) : { heading, format: UNIT_FORMATS[unit] }),
        isWord: unit === "text",
        mark: (cells) => boundSign(cells[`${key}_bound`]),
    }));
}

/** @param {Work} work @returns {Cells} */
function workCells(work) {
    const intensity = work.bytes === 0 ? Infinity : work.intensity;
    const share = work.cpu_s === null ? null : work.share;
    return { ...work, share, intensity, main_width: widthsText(work, 2) };
}

/** @param {Work[]} rows */
function workNote(rows) {
    const bounds = rows.flatMap((row) => [row.flops_bound, row.bytes_bound, row.total_flops_bound]);
    return [
        rows.some((row) => row.mflops) ? "Rates are those of one thread." : "",
        bounds.includes("lower") ? ">= marks a partial count." : "",
        bounds.includes("upper") ? "<= marks an upper bound." : "",
        bounds.includes("estimate") ? "~ marks an estimate." : "",
    ].join(" ").trim();
}

/** @param {RunPage} page @returns {Table} */
function functionTable(page) {
    const { functions } = page.report;
    const rows = functions.map((hot) => ({
        ...workCells(hot),
        place: hot.display_name.split("+0x")[0] === placeOf(hot) ? null : placeOf(hot),
    }));
    return {
        title: "Hottest functions",
        columns: [{ heading: "Function", key: "display_name", beneath: "place" },
                  ...workColumns(page, rows)],
        rows,
        note: workNote(functions),
    };
}

/** @param {RunPage} page @returns {Table} */
function loopTable(page) {
    const { loops } = page.report;
    const rows = loops.map((loop) => {
        const outer = loops.find(({ id }) => id === loop.parent);
        const nest = outer ? `in the loop at ${outer.label}, of` : "in";
        const place = [`${nest} ${loop.in_function}`, loop.parts_text].filter(Boolean).join("; ");
        return { ...workCells(loop), place };
    });
    return {
        title: "Hottest loops",
        columns: [{ heading: "Loop", key: "display_name", beneath: "place" },
                  ...workColumns(page, rows)],
        rows,
        note: `A loop's figures leave out the loops in it. ${workNote(loops)}`,
    };
}

/** @param {RunPage} page @returns {Table} */
function chargeTable({ report }) {
    const leastShare = 0.005;
    const rows = [...report.waits ?? [], ...report.kernel_times ?? []]
        .filter(({ elapsed_share: share }) => (share ?? 0) >= leastShare)
        .sort((a, b) => (b.elapsed_share ?? 0) - (a.elapsed_share ?? 0));
    return {
        title: "Sleep and the kernel, by caller",
        columns: [
            { heading: "Caller", key: "caller", beneath: "place" },
            { heading: "Kind", key: "kind", isWord: true },
            { heading: "Call", key: "calling", isWord: true },
            { heading: "Elapsed time", key: "elapsed_share", format: asPercent },
            { heading: "Thread s", key: "seconds", format: asSeconds },
        ],
        rows: rows.map((charge) => ({
            ...charge, caller: charge.function ?? "?", place: shortPlace(charge),
            calling: [charge.call, charge.through].filter(Boolean).join(" in ") || "-",
        })),
    };
}

/** @param {RunPage} page @returns {Table} */
function causeTable({ report }) {
    return {
        title: "Causes",
        columns: [
            { heading: "Cause", key: "cause", beneath: "message" },
            { heading: "Place", key: "caller", isWord: true, beneath: "place" },
            { heading: "Elapsed time", key: "share", format: asPercent },
            { heading: "A fix saves", key: "saving", format: asPercent },
        ],
        rows: report.causes.map((cause) =>
            ({ ...cause, caller: cause.function ?? "-", place: shortPlace(cause) })),
        note: "Savings are estimates, from a model of the core. One is n/a where no fix is known.",
    };
}

/** @param {{file: string | null, line: Figure}} source */
function shortPlace({ file, line }) {
    return file && `${file.split("/").pop()}:${line}`;
}

/** @param {RunPage} page @returns {Table} */
function libraryTimeTable({ report }) {
    return {
        title: "Time in libraries, by caller",
        columns: [
            { heading: "Caller", key: "caller", beneath: "place" },
            { heading: "Doing", key: "doing", isWord: true },
            { heading: "CPU time", key: "share", format: asPercent },
            { heading: "CPU s", key: "cpu_s", format: asSeconds },
        ],
        rows: report.library_times.map((time) => ({ ...time, place: shortPlace(time) })),
    };
}

/** @param {RunPage} page @returns {Table} */
function libraryTable(page) {
    const { libraries } = page.report, rows = libraries.map(workCells);
    return {
        title: "Libraries",
        columns: [{ heading: "Library", key: "module" }, ...workColumns(page, rows)],
        rows,
        note: workNote(libraries),
    };
}
