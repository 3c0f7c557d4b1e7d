/* The figures of a row: the total, a process, a group, a thread, a phase or a region. */
#include "render/figures.h"
#include "render/json_values.h"
#include "util/strings.h"

#include <math.h>

/* A thread that waits outside MPI for more than both brings the terminal its column. */
static const double least_wait_share = 0.1, least_wait_s = 0.1;

FIGURE_GETTER(wall_s, subject->row->wall_s)
FIGURE_GETTER(asleep_s, subject->row->has_peers ? subject->row->asleep_s : NAN)
FIGURE_GETTER(samples, subject->row->tally.samples)
FIGURE_GETTER(vector_share, tally_kind_share(&subject->row->tally, CODE_VECTOR))
FIGURE_GETTER(scalar_share, tally_kind_share(&subject->row->tally, CODE_SCALAR))
FIGURE_GETTER(spin_share, tally_kind_share(&subject->row->tally, CODE_SPIN))
FIGURE_GETTER(other_share, tally_kind_share(&subject->row->tally, CODE_OTHER))
FIGURE_GETTER(widest_vector_bits, subject->row->tally.widest_bits)
FIGURE_GETTER(cpu, subject->thread->cpu)
FIGURE_GETTER(core, subject->thread->core)
FIGURE_GETTER(socket_number, subject->thread->socket)
FIGURE_GETTER(migrations, subject->thread->migrations)
FIGURE_GETTER(voluntary_switches, subject->thread->voluntary_switches)
FIGURE_GETTER(forced_switches, subject->thread->involuntary_switches)
FIGURE_GETTER(queued_s, subject->thread->wait_s)
FIGURE_GETTER(stolen_s, subject->thread->stolen_s)
FIGURE_GETTER(is_idle, !subject->thread->is_busy)
FIGURE_GETTER(uncounted_s, subject->thread->events.count ? subject->row->tally.uncounted_s : NAN)

static char *scheduling_source(const struct subject *subject)
{
    if (subject->thread->exact_wait)
        return string_copy("kernel");
    return isnan(subject->thread->wait_s) ? NULL : string_copy("samples");
}

static json_t *events(const struct subject *subject)
{
    json_t *counts = json_object();
    list_each (event, subject->thread->events)
        json_object_set_new(counts, event->name, json_count(event->count));
    return counts;
}

static bool loses_cycles(const struct row *row)
{
    return tally_loses_cycles(&row->tally);
}

static bool has_mpi(const struct row *row)
{
    return row->tally.has_mpi;
}

static bool waits_besides_mpi(const struct row *row)
{
    return row_waiting_s(row) - row->tally.mpi_s >
           fmax(least_wait_share * row->wall_s, least_wait_s);
}

enum { IN_EVERY_TABLE = IN_THREAD_TABLE | IN_SPAN_TABLES | IN_PAGE_TABLES };
#define IN_THREAD_JSON .needs_thread = true, .places = IN_JSON_OF_THREADS

const struct figure row_figures[] = {
    { .key = "cpu",
      .heading = "CPU",
      .page_heading = "CPU",
      .unit = UNIT_ID,
      .places = IN_JSON_OF_THREADS | IN_CSV | IN_THREAD_TABLE | IN_PAGE_THREADS,
      .needs_thread = true,
      .of = cpu },
    { .key = "wall_s",
      .heading = "TIME s",
      .page_heading = "Time s",
      .unit = UNIT_SECONDS,
      .places = IN_JSON | IN_CSV | IN_EVERY_TABLE,
      .of = wall_s },
    { .key = "cpu_s",
      .heading = "CPU s",
      .page_heading = "CPU s",
      .unit = UNIT_SECONDS,
      .places = IN_JSON | IN_CSV | IN_EVERY_TABLE,
      .of_row = row_cpu_s },
    { .key = "mpi_s",
      .heading = "MPI s",
      .page_heading = "MPI s",
      .unit = UNIT_SECONDS,
      .places = IN_JSON | IN_CSV | IN_THREAD_TABLE | IN_PAGE_TABLES,
      .shown_if = has_mpi,
      .of_tally = tally_mpi_s },
    { .key = "ghz",
      .heading = "GHz",
      .page_heading = "GHz",
      .unit = UNIT_GHZ,
      .places = IN_JSON | IN_CSV | IN_EVERY_TABLE,
      .of_tally = tally_ghz },
    { .key = "effective_ghz",
      .heading = "EFFECTIVE",
      .page_heading = "Effective GHz",
      .unit = UNIT_GHZ,
      .places = IN_JSON | IN_CSV | IN_EVERY_TABLE,
      .shown_if = loses_cycles,
      .of_tally = tally_effective_ghz },
    { .key = "ghz_source",
      .unit = UNIT_TEXT,
      .places = IN_JSON | IN_CSV,
      .text_of_tally = tally_ghz_source_name },
    { .key = "unhalted",
      .heading = "UNHALTED%",
      .page_heading = "Unhalted",
      .unit = UNIT_SHARE,
      .places = IN_JSON | IN_CSV | IN_THREAD_TABLE | IN_PAGE_THREADS,
      .is_spare = true,
      .of_tally = tally_unhalted },
    { .key = "ipc",
      .heading = "IPC",
      .page_heading = "IPC",
      .unit = UNIT_RATIO,
      .places = IN_JSON | IN_CSV | IN_THREAD_TABLE | IN_PAGE_THREADS,
      .of_tally = tally_ipc },
    { .key = "flops", .unit = UNIT_COUNT, .places = IN_JSON | IN_CSV, .of_tally = tally_flops },
    { .key = "mflops",
      .heading = "MFLOPS",
      .page_heading = "MFLOPS",
      .unit = UNIT_MFLOPS,
      .places = IN_JSON | IN_CSV | IN_EVERY_TABLE,
      .of_row = row_mflops },
    { .key = "flops_source",
      .unit = UNIT_TEXT,
      .places = IN_JSON | IN_CSV,
      .text_of_tally = tally_flops_source_name },
    { .key = "flops_bound",
      .unit = UNIT_TEXT,
      .places = IN_JSON | IN_CSV,
      .text_of_tally = tally_flops_bound_name },
    { .key = "samples",
      .heading = "SAMPLES",
      .page_heading = "Samples",
      .unit = UNIT_COUNT,
      .places = IN_JSON | IN_SPAN_TABLES | IN_PAGE_SPANS,
      .of = samples },
    { .key = "vector_share",
      .heading = "VEC",
      .page_heading = "Vector",
      .unit = UNIT_SHARE,
      .places = IN_JSON_WITH_CODE | IN_THREAD_TABLE | IN_PAGE_THREADS,
      .of = vector_share },
    { .key = "scalar_share",
      .heading = "SCALAR",
      .page_heading = "Scalar",
      .unit = UNIT_SHARE,
      .places = IN_JSON_WITH_CODE | IN_THREAD_TABLE | IN_PAGE_THREADS,
      .joins_column = true,
      .of = scalar_share },
    { .key = "spin_share",
      .heading = "SPIN%",
      .page_heading = "Spin",
      .unit = UNIT_SHARE,
      .places = IN_JSON_WITH_CODE | IN_THREAD_TABLE | IN_PAGE_THREADS,
      .joins_column = true,
      .of = spin_share },
    { .key = "other_share", .unit = UNIT_SHARE, .places = IN_JSON_WITH_CODE, .of = other_share },
    { .key = "widest_vector_bits",
      .heading = "BITS",
      .page_heading = "Vector bits",
      .unit = UNIT_BITS,
      .places = IN_JSON_WITH_CODE | IN_THREAD_TABLE | IN_PAGE_THREADS,
      .of = widest_vector_bits },
    { .key = "flops_coverage",
      .unit = UNIT_SHARE,
      .places = IN_JSON | IN_CSV,
      .of_tally = tally_coverage },
    { .key = "core", IN_THREAD_JSON, .unit = UNIT_ID, .of = core },
    { .key = "socket", IN_THREAD_JSON, .unit = UNIT_ID, .of = socket_number },
    { .key = "migrations",
      .page_heading = "Migrations",
      .needs_thread = true,
      .places = IN_JSON_OF_THREADS | IN_PAGE_THREADS,
      .unit = UNIT_COUNT,
      .of = migrations },
    { .key = "voluntary_switches", IN_THREAD_JSON, .unit = UNIT_COUNT, .of = voluntary_switches },
    { .key = "involuntary_switches", IN_THREAD_JSON, .unit = UNIT_COUNT, .of = forced_switches },
    { .key = "run_queue_wait_s",
      .page_heading = "Queued s",
      .needs_thread = true,
      .places = IN_JSON_OF_THREADS | IN_PAGE_THREADS,
      .unit = UNIT_SECONDS,
      .of = queued_s },
    { .key = "stolen_s", IN_THREAD_JSON, .unit = UNIT_SECONDS, .of = stolen_s },
    { .key = "scheduling_source", IN_THREAD_JSON, .unit = UNIT_TEXT, .text_of = scheduling_source },
    { .key = "idle", IN_THREAD_JSON, .unit = UNIT_FLAG, .of = is_idle },
    { .key = "events", IN_THREAD_JSON, .unit = UNIT_OBJECT, .object_of = events },
    { .key = "uncounted_s", IN_THREAD_JSON, .unit = UNIT_SECONDS, .of = uncounted_s },
    { .key = "working_s",
      .page_heading = "Working s",
      .unit = UNIT_SECONDS,
      .places = IN_JSON_OF_THREADS | IN_CSV | IN_PAGE_THREADS,
      .of_row = row_working_s },
    { .key = "waiting_s",
      .heading = "WAIT s",
      .page_heading = "Waiting s",
      .unit = UNIT_SECONDS,
      .places = IN_JSON_OF_THREADS | IN_CSV | IN_THREAD_TABLE | IN_PAGE_THREADS,
      .shown_if = waits_besides_mpi,
      .of_row = row_waiting_s },
    { .key = "asleep_s",
      .unit = UNIT_SECONDS,
      .places = IN_JSON_OF_THREADS | IN_CSV,
      .of = asleep_s },
    { .key = NULL },
};
