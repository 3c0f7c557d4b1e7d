// The JSON that html.c puts in the page. Only the type checker reads this file.

/** null where it was not measured. */
type Figure = number | null;

interface Row {
    wall_s: Figure;
    cpu_s: Figure;
    ghz: Figure;
    unhalted: Figure;
    ipc: Figure;
    mflops: Figure;
    flops_source: string | null;
    samples: Figure;
}

interface Thread extends Row {
    cpu: number;
    idle: boolean;
    vector_share: Figure;
    spin_share: Figure;
    run_queue_wait_s: Figure;
    migrations: Figure;
    events: Record<string, Figure>;
}

interface Process extends Row {
    host: string;
    pid: number;
    rank: Figure;
    command: string;
    complete: boolean;
    threads: Thread[];
}

interface Span extends Row {
    name: string;
    thread_count: number;
    /** The slowest first; the fastest may be left out. */
    threads: (Row & { thread: number })[];
}

interface Phase extends Span {
    start_s: number;
    end_s: number;
}

interface Finding {
    code: string;
    level: "verdict" | "warning" | "note" | "clear";
    message: string;
}

interface RunReport {
    start_s: number;
    end_s: number;
    total: Row;
    efficiency: Row & {
        compute_phases: number;
        nominal_ghz: Figure;
        flops_per_cycle: Figure;
        share_of_peak: Figure;
        share_of_nominal_peak: Figure;
    };
    groups: (Row & { by: string; name: string; busy_threads: number })[];
    processes: Process[];
    phases: Phase[];
    regions: (Span & { calls: Figure })[];
    functions: { name: string; module: string; share: Figure }[];
    findings: Finding[];
}

type Measure = "ghz" | "mflops" | "cpus";

/** A value for each equal part of the report's window. */
type Series = Record<Measure, Figure[]>;

interface Track {
    /** Counts through the threads of all processes. */
    thread: number;
    series: Series;
}

interface PageData {
    run: string;
    answer: string;
    sources: string;
    everything: boolean;
    /** One for each thread. */
    labels: string[];
    series: Series;
    tracks: Track[];
    report: RunReport;
}
