// What each table holds.

/** @typedef {Parameters<typeof grid>[0]} Table */

/** @type {Column[]} */
const ROW_COLUMNS = [
    { heading: "Time s", key: "wall_s", format: asSeconds },
    { heading: "CPU s", key: "cpu_s", format: asSeconds },
    { heading: "GHz", key: "ghz", format: asThousandths },
    { heading: "MFLOPS", key: "mflops", format: asRate },
];

/** @type {Format} */
const asId = (value) => String(value ?? "");

/** @param {PageData} data @returns {Table} */
function threadTable(data) {
    const threads = labelledThreads(data).sort((a, b) => Number(a.idle) - Number(b.idle));
    // Where the table folds, the threads to look at must be above the fold.
    if (threads.length > FOLDED_ROWS)
        threads.sort((a, b) => Number(a.idle) - Number(b.idle) || compare(a.ghz, b.ghz));
    return {
        title: "By thread",
        columns: [
            { heading: "Thread", key: "name" },
            { heading: "CPU", key: "cpu", format: asId },
            ...ROW_COLUMNS,
            { heading: "Unhalted", key: "unhalted", format: asPercent },
            { heading: "IPC", key: "ipc", format: asRatio },
            { heading: "Vector", key: "vector_share", format: asPercent },
            { heading: "Spin", key: "spin_share", format: asPercent },
            { heading: "Queued s", key: "run_queue_wait_s", format: asSeconds },
            { heading: "Migrations", key: "migrations", format: asCount },
        ],
        rows: threads.map((cells) => ({ cells })),
        total: { ...data.report.total, name: "total" },
    };
}

/** @param {PageData} data @returns {Table} */
function groupTable({ report: { groups } }) {
    return {
        title: `By ${groups[0]?.by}`,
        columns: [
            { heading: "Name", key: "name" },
            { heading: "Busy threads", key: "busy_threads", format: asCount },
            ...ROW_COLUMNS,
        ],
        rows: groups.map((group) => ({ cells: { ...group } })),
    };
}

/** @param {PageData} data @param {Span} span @returns {Cells[]} */
function spanThreads(data, span) {
    const listed = span.threads.map((row) => ({ ...row, name: data.labels[row.thread] }));
    const more = span.thread_count - listed.length;
    return more ? [...listed, { name: `${asCount(more)} faster threads: see --all` }] : listed;
}

/**
 * @param {PageData} data
 * @param {string} title
 * @param {Column[]} leading
 * @param {Span[]} spans
 * @returns {Table}
 */
function spanTable(data, title, leading, spans) {
    return {
        title,
        columns: [
            ...leading,
            ...ROW_COLUMNS,
            { heading: "Samples", key: "samples", format: asCount },
            { heading: "Busy threads", key: "thread_count", format: asCount },
            { heading: "Slowest GHz", key: "slowest_ghz", format: asThousandths },
        ],
        rows: spans.map((span) => ({
            cells: { ...span, slowest_ghz: lowest(span.threads.map((row) => row.ghz)) },
            details: span.threads.length ? () => spanThreads(data, span) : undefined,
        })),
    };
}

/** @param {PageData} data @returns {Table} */
function eventTable(data) {
    const threads = labelledThreads(data).filter((thread) => Object.keys(thread.events).length);
    const names = [...new Set(threads.flatMap((thread) => Object.keys(thread.events)))];
    return {
        title: "Events",
        columns: [
            { heading: "Thread", key: "name" },
            ...names.map((heading, i) => ({ heading, key: String(i), format: asCount })),
        ],
        rows: threads.map(({ name, events }) => {
            const counts = names.map((event, i) => [i, events[event] ?? null]);
            return { cells: { name, ...Object.fromEntries(counts) } };
        }),
    };
}

/** @param {PageData} data @returns {Table} */
function functionTable({ report }) {
    return {
        title: "Hottest functions",
        columns: [
            { heading: "Function", key: "name" },
            { heading: "Module", key: "module" },
            { heading: "Share of CPU time", key: "share", format: asPercent },
        ],
        rows: report.functions.map((cells) => ({ cells })),
    };
}

/** @param {PageData} data @returns {Table} */
function processTable({ report }) {
    return {
        title: "Processes",
        columns: [
            { heading: "Command", key: "command" },
            { heading: "Host", key: "host" },
            { heading: "Record", key: "record" },
            { heading: "PID", key: "pid", format: asId },
            { heading: "Rank", key: "rank", format: asId },
            ...ROW_COLUMNS,
        ],
        rows: report.processes.map((process) => ({
            cells: { ...process, record: process.complete ? "complete" : "incomplete" },
        })),
    };
}

/** @param {PageData} data */
function drawTables(data) {
    const phaseColumns = [
        { heading: "Phase", key: "name" },
        { heading: "From s", key: "start_s", format: asSeconds },
        { heading: "To s", key: "end_s", format: asSeconds },
    ];
    const regionColumns = [
        { heading: "Region", key: "name" },
        { heading: "Calls", key: "calls", format: asCount },
    ];
    const tables = [
        groupTable(data),
        threadTable(data),
        spanTable(data, "Phases", phaseColumns, data.report.phases),
        spanTable(data, "Regions", regionColumns, data.report.regions),
        functionTable(data),
        eventTable(data),
        processTable(data),
    ].filter((table) => table.rows.length);
    byId("tables").replaceChildren(...tables.map((table) => grid(table, data.everything)));
}
