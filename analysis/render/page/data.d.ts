// The JSON that render/html and compare put in a page. Only the type checker reads this file.

/** null where it was not measured. */
type Figure = number | null;

type Unit = "seconds" | "ghz" | "mflops" | "ratio" | "share" | "count" | "billions" |
    "intensity" | "amount" | "bits" | "id" | "text";

/** null for a whole count. */
type Bound = "lower" | "upper" | "estimate" | null;

type Precision = "double" | "single" | "half" | "bf16";

type Measure = "ghz" | "mflops" | "cpus";

/** What a report is about: a window, if --from or --to has left out a part of the run. */
type Scope = "run" | "window";

type Cells = Record<string, unknown>;

/**
 * The first `length` of `count` rows, stored by column. A column that is the same in every row is
 * one value. A name that is a number is an index into the page's labels.
 */
interface PackedRows {
    count: number;
    length: number;
    columns: Record<string, unknown>;
}

interface FigureColumn {
    key: string;
    heading: string;
    unit: Unit;
}

/** Only the figures that the script names are listed. Tables find the rest by a column's key. */
interface Row {
    wall_s: number;
    cpu_s: Figure;
    ghz: Figure;
    effective_ghz: Figure;
    mflops: Figure;
    flops_source: string | null;
    flops_bound: Bound;
}

interface Span extends Row {
    slowest_ghz: Figure;
    threads: PackedRows;
}

interface PhaseWindow {
    kind: string;
    /** Counts the compute phases from 1. */
    number: Figure;
    start_s: number;
    end_s: number;
}

interface Finding {
    code: string;
    level: "verdict" | "warning" | "note" | "clear" | "advice";
    message: string;
}

/** What a loop, a function or a library did. */
interface Work {
    module: string;
    share: Figure;
    cpu_s: Figure;
    mflops: Figure;
    flops_bound: Bound;
    flops_by_width: Record<string, number> | null;
    /** As in the terminal. Without a count, it comes from samples. */
    main_width: string;
    bytes: Figure;
    bytes_bound: Bound;
    total_flops_bound?: Bound;
    language?: string | null;
    intensity: Figure;
}

interface HotFunction extends Work {
    id: number;
    display_name: string;
    /** A short name. */
    label: string;
    file: string | null;
    line: Figure;
    precision: Precision | null;
    bound: "memory" | "cache" | "compute" | "scalar" | null;
    bound_or_wait: string | null;
    roof: { name: string; share: number } | null;
}

interface HotLoop extends HotFunction {
    function_id: number;
    in_function: string;
    parent: Figure;
    parts_text: string | null;
}

/** A line, or an instruction. */
interface ListingRow {
    calls?: string | null;
    place: number | string;
    line?: Figure;
    share: Figure;
    flops: Figure;
    text: string | null;
    follows_gap: boolean;
}

interface Listing {
    /** An index in the report. */
    function: number;
    files: { path: string; caveat: string | null; rows: PackedRows }[];
    instructions: PackedRows;
    opens_instructions: boolean;
}

interface Cause {
    cause: string;
    function: string | null;
    file: string | null;
    line: Figure;
    share: number;
    saving: Figure;
    message: string;
}

interface LibraryTime {
    /** In words, with the call. */
    doing: string;
    caller: string;
    file: string | null;
    line: Figure;
    cpu_s: number;
    share: number;
}

/** Sleep, or time in the kernel, by its caller. */
interface Charge {
    kind: string;
    call: string | null;
    through: string | null;
    function: string | null;
    file: string | null;
    line: Figure;
    seconds: number;
    elapsed_share: Figure;
}

/** In equal bins from the timeline's start to its end. */
interface ElapsedTime {
    summary: string | null;
    /** Shares of each bin, by the part's name. */
    parts: Record<string, number[]>;
    /** Bytes a second, and bytes. */
    read: Figure[];
    written: Figure[];
    resident: Figure[];
}

interface FlameFrame {
    label: string;
    module: string | null;
    kind: "code" | "library" | "mark";
}

/** A node's. The FLOPs are those of the whole, with what it calls. */
interface FlameFigures {
    frame: number;
    depth: number;
    flops: Figure;
    mflops: Figure;
    bound: Bound;
    called_at: string | null;
    is_inlined: boolean;
}

interface FlamePart {
    /** A number is the index of a phase. */
    name: string | number;
    /** For each node. */
    own_s: number[];
    /** In a comparison: the time that one sample stands for. */
    sample_s?: Figure;
    /** Otherwise the times are CPU time. A run's last part is so. */
    is_elapsed?: boolean;
}

/** Each node comes before its children. The first part is the whole; in a comparison, A and B follow. */
interface Flames {
    frames: PackedRows;
    nodes: PackedRows;
    parts: FlamePart[];
    sources: string;
}

interface SavedRoofs {
    host: string;
    gflops: Record<string, Figure>;
    gb_per_s: Record<string, Figure>;
}

interface RunReport {
    total: Row;
    efficiency: Row & {
        compute_phases: number;
        nominal_ghz: Figure;
        precision: Precision;
        flops_per_cycle: Figure;
        peak_flops_per_cycle: Figure;
        share_of_peak: Figure;
        share_of_nominal_peak: Figure;
    };
    functions: HotFunction[];
    loops: HotLoop[];
    libraries: Work[];
    library_times: LibraryTime[];
    waits: Charge[] | null;
    kernel_times: Charge[] | null;
    advice: string | null;
    causes: Cause[];
    roofs: SavedRoofs | null;
    findings: Finding[];
}

/** All threads. Each list has a value for each equal step from the start to the end. */
interface Timeline extends Record<Measure, Figure[]> {
    start_s: number;
    end_s: number;
    busy_threads: number;
    flops_bound: Bound;
    phases: PhaseWindow[];
    lowest_ghz: Figure[];
    highest_ghz: Figure[];
    /** Sampled arithmetic, by whether its FLOPs were counted. */
    counted_s: number[];
    missed_s: number[];
    /** The share of it that a whole count may miss. */
    tolerated_gap: number;
}

/** A host, a process or a thread through time. html/timeline.c says how its strings are coded. */
interface PackedTrack extends Record<Measure, string>, Record<`top_${Measure}`, number> {
    name: string;
    kind: 1 | 2 | 3;
    /** An index, or -1. */
    parent: number;
    busy_threads: number;
    first_step: number;
    steps_a_bin: number;
    is_partial: boolean;
}

/** By their headings. */
type Facts = Record<string, string | null>;

interface Page {
    version: string;
    everything: boolean;
    answer: string;
}

interface RunPage extends Page {
    kind: "run";
    /** Every table of rows has the common columns; those of threads and spans have more. */
    columns: Record<"common" | "threads" | "spans" | "code", FigureColumn[]>;
    command: string;
    scope: Scope;
    extent: string;
    repeats: string | null;
    mpi: string | null;
    sources: string;
    /** The headline's effective clock is well below its unhalted one. */
    loses_cycles: boolean;
    facts: Facts;
    labels: string[];
    report: RunReport;
    /** Without the verdict that the report's own may open with. */
    advice: string | null;
    elapsed: ElapsedTime;
    timeline: Timeline;
    tracks: PackedRows;
    flames: Flames | null;
    listings: { functions: Listing[]; has_source: boolean };
    tables: {
        groupings: { by: string; rows: PackedRows }[];
        ranks_by_host: Record<string, number[]>;
        waits: PackedRows;
        threads: PackedRows;
        /** One for each of the timeline's. */
        phases: Span[];
        regions: (Span & { name: string })[];
        parallel_regions: { name: string; threads: PackedRows }[];
        events: { names: string[]; rows: PackedRows };
        processes: PackedRows;
    };
}

interface ComparedRun {
    path: string;
    extent: string;
    sources: string;
    nominal_ghz: Figure;
    facts: Facts;
    timeline: Timeline;
}

/** In its rows, a plain key holds B over A, and the keys from "a_" and "b_" the two figures. */
interface ComparisonPage
    extends Page, Record<"phases" | "regions" | "functions" | "threads", PackedRows> {
    kind: "comparison";
    runs: [ComparedRun, ComparedRun];
    noise: string;
    causes: string | null;
    ranking: PackedRows;
    flames: Flames | null;
    figures: Cells[];
    findings: Finding[];
}

type NodeFigure = "ghz" | "gflops" | "gb_per_s";

interface RackNode extends Record<NodeFigure, Figure> {
    name: string;
    group: number;
    behind: NodeFigure[];
    /** Of its group's figures. */
    share: Record<NodeFigure, Figure>;
    date: string | null;
    kernel_release: string | null;
    ghz_source: string | null;
    own_verdicts: string | null;
}

interface RackPage extends Page {
    kind: "rack";
    groups: { cpu_model: string | null; cpus: number; nodes: number }[];
    nodes: RackNode[];
    findings: Finding[];
}
