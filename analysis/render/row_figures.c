/* The figures of a row: the total, a process, a group, a thread, a phase or a region. */
#include "render/figures.h"
#include "render/json_values.h"
#include "util/strings.h"

#include <math.h>

/* A thread that waits outside MPI for more than both brings the terminal its column. */
static const double least_wait_share = 0.1, least_wait_s = 0.1;

FIGURE_GETTER(wall_s, subject->row->wall_s)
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
FIGURE_GETTER(is_idle, !subject->thread->is_busy)
FIGURE_GETTER(uncounted_s, subject->thread->events.count ? subject->row->tally.uncounted_s : NAN)

/* Of a region's time off the CPU, only its callers' sleep is known. */
static double part_s(const struct row *row, enum time_part part)
{
    bool is_known =
        part <= PART_KERNEL ? row->tally.has_system_time : !row->is_sampled || part == PART_ASLEEP;
    return is_known ? tally_part_s(&row->tally, part) : NAN;
}

FIGURE_GETTER(user_s, part_s(subject->row, PART_USER))
FIGURE_GETTER(system_s, part_s(subject->row, PART_KERNEL))
FIGURE_GETTER(queued_s,
              subject->thread ? subject->thread->wait_s : part_s(subject->row, PART_QUEUED))
FIGURE_GETTER(stolen_s,
              subject->thread ? subject->thread->stolen_s : part_s(subject->row, PART_STOLEN))
FIGURE_GETTER(stopped_s, part_s(subject->row, PART_STOPPED))
FIGURE_GETTER(asleep_s, subject->row->has_peers && !subject->thread
                            ? subject->row->peers_asleep_s
                            : part_s(subject->row, PART_ASLEEP))
FIGURE_GETTER(page_faults, subject->row->tally.has_faults ? subject->row->tally.page_faults : NAN)
FIGURE_GETTER(major_faults, subject->row->tally.has_faults ? subject->row->tally.major_faults : NAN)
FIGURE_GETTER(read_bytes, tally_bytes(&subject->row->tally, READ))
FIGURE_GETTER(written_bytes, tally_bytes(&subject->row->tally, WRITTEN))
FIGURE_GETTER(bytes_a_read, tally_bytes_a_call(&subject->row->tally, READ))
FIGURE_GETTER(bytes_a_write, tally_bytes_a_call(&subject->row->tally, WRITTEN))
FIGURE_GETTER(read_rate, ratio(read_bytes(subject), subject->row->wall_s))
FIGURE_GETTER(write_rate, ratio(written_bytes(subject), subject->row->wall_s))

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

enum { IN_JSON_WITH_TIME = IN_JSON_WITH_CODE | IN_JSON_OF_THREADS };
enum { IN_EVERY_TABLE = IN_THREAD_TABLE | IN_SPAN_TABLES | IN_PAGE_TABLES };

const struct figure row_figures[] = {
    { "cpu", UNIT_ID, IN_JSON_OF_THREADS | IN_CSV | IN_THREAD_TABLE | IN_PAGE_THREADS, "CPU", "CPU",
      .needs_thread = true, .of = cpu },
    { "wall_s", UNIT_SECONDS, IN_JSON | IN_CSV | IN_EVERY_TABLE, "TIME s", "Time s", .of = wall_s },
    { "cpu_s", UNIT_SECONDS, IN_JSON | IN_CSV | IN_EVERY_TABLE, "CPU s", "CPU s",
      .of_row = row_cpu_s },
    { "mpi_s", UNIT_SECONDS, IN_JSON | IN_CSV | IN_THREAD_TABLE | IN_PAGE_TABLES, "MPI s", "MPI s",
      .shown_if = has_mpi, .of_tally = tally_mpi_s },
    { "ghz", UNIT_GHZ, IN_JSON | IN_CSV | IN_EVERY_TABLE, "GHz", "GHz", .of_tally = tally_ghz },
    { "effective_ghz", UNIT_GHZ, IN_JSON | IN_CSV | IN_EVERY_TABLE, "EFFECTIVE", "Effective GHz",
      .shown_if = loses_cycles, .of_tally = tally_effective_ghz },
    { "ghz_source", UNIT_TEXT, IN_JSON | IN_CSV, .text_of_tally = tally_ghz_source_name },
    { "unhalted", UNIT_SHARE, IN_JSON | IN_CSV | IN_THREAD_TABLE | IN_PAGE_THREADS, "UNHALTED%",
      "Unhalted", .is_spare = true, .of_tally = tally_unhalted },
    { "ipc", UNIT_RATIO, IN_JSON | IN_CSV | IN_THREAD_TABLE | IN_PAGE_THREADS, "IPC", "IPC",
      .of_tally = tally_ipc },
    { "flops", UNIT_COUNT, IN_JSON | IN_CSV, .of_tally = tally_flops },
    { "mflops", UNIT_MFLOPS, IN_JSON | IN_CSV | IN_EVERY_TABLE, "MFLOPS", "MFLOPS",
      .of_row = row_mflops },
    { "flops_source", UNIT_TEXT, IN_JSON | IN_CSV, .text_of_tally = tally_flops_source_name },
    { "flops_bound", UNIT_TEXT, IN_JSON | IN_CSV, .text_of_tally = tally_flops_bound_name },
    { "flops_error", UNIT_SHARE, IN_JSON_OF_PROCESSES, .of_tally = tally_flops_error },
    { "samples", UNIT_COUNT, IN_JSON | IN_SPAN_TABLES | IN_PAGE_SPANS, "SAMPLES", "Samples",
      .of = samples },
    { "vector_share", UNIT_SHARE, IN_JSON_WITH_CODE | IN_THREAD_TABLE | IN_PAGE_THREADS, "VEC",
      "Vector", .of = vector_share },
    { "scalar_share", UNIT_SHARE, IN_JSON_WITH_CODE | IN_THREAD_TABLE | IN_PAGE_THREADS, "SCALAR",
      "Scalar", .joins_column = true, .of = scalar_share },
    { "spin_share", UNIT_SHARE, IN_JSON_WITH_CODE | IN_THREAD_TABLE | IN_PAGE_THREADS, "SPIN%",
      "Spin", .joins_column = true, .of = spin_share },
    { "other_share", UNIT_SHARE, IN_JSON_WITH_CODE, .of = other_share },
    { "widest_vector_bits", UNIT_BITS, IN_JSON_WITH_CODE | IN_THREAD_TABLE | IN_PAGE_THREADS,
      "BITS", "Vector bits", .of = widest_vector_bits },
    { "flops_coverage", UNIT_SHARE, IN_JSON | IN_CSV, .of_tally = tally_coverage },
    { "core", UNIT_ID, IN_JSON_OF_THREADS, .needs_thread = true, .of = core },
    { "socket", UNIT_ID, IN_JSON_OF_THREADS, .needs_thread = true, .of = socket_number },
    { "migrations", UNIT_COUNT, IN_JSON_OF_THREADS | IN_PAGE_THREADS, NULL, "Migrations",
      .needs_thread = true, .of = migrations },
    { "voluntary_switches", UNIT_COUNT, IN_JSON_OF_THREADS, .needs_thread = true,
      .of = voluntary_switches },
    { "involuntary_switches", UNIT_COUNT, IN_JSON_OF_THREADS, .needs_thread = true,
      .of = forced_switches },
    { "scheduling_source", UNIT_TEXT, IN_JSON_OF_THREADS, .needs_thread = true,
      .text_of = scheduling_source },
    { "idle", UNIT_FLAG, IN_JSON_OF_THREADS, .needs_thread = true, .of = is_idle },
    { "events", UNIT_OBJECT, IN_JSON_OF_THREADS, .needs_thread = true, .object_of = events },
    { "uncounted_s", UNIT_SECONDS, IN_JSON_OF_THREADS, .needs_thread = true, .of = uncounted_s },
    { "working_s", UNIT_SECONDS, IN_JSON_OF_THREADS | IN_CSV | IN_PAGE_THREADS, NULL, "Working s",
      .of_row = row_working_s },
    { "waiting_s", UNIT_SECONDS, IN_JSON_OF_THREADS | IN_CSV | IN_THREAD_TABLE | IN_PAGE_THREADS,
      "WAIT s", "Waiting s", .shown_if = waits_besides_mpi, .of_row = row_waiting_s },
    { "user_s", UNIT_SECONDS, IN_JSON | IN_CSV, .of = user_s },
    { "system_s", UNIT_SECONDS, IN_JSON | IN_CSV | IN_PAGE_THREADS, NULL, "Kernel s",
      .of = system_s },
    { "run_queue_wait_s", UNIT_SECONDS, IN_JSON_WITH_TIME | IN_PAGE_THREADS, NULL, "Queued s",
      .of = queued_s },
    { "stolen_s", UNIT_SECONDS, IN_JSON_WITH_TIME, .of = stolen_s },
    { "stopped_s", UNIT_SECONDS, IN_JSON_WITH_TIME, .of = stopped_s },
    { "asleep_s", UNIT_SECONDS, IN_JSON | IN_CSV | IN_PAGE_THREADS | IN_PAGE_SPANS, NULL,
      "Asleep s", .of = asleep_s },
    { "page_faults", UNIT_COUNT, IN_JSON | IN_CSV, .of = page_faults },
    { "major_page_faults", UNIT_COUNT, IN_JSON_WITH_TIME, .of = major_faults },
    { "read_bytes", UNIT_COUNT, IN_JSON_WITH_TIME | IN_CSV, .of = read_bytes },
    { "written_bytes", UNIT_COUNT, IN_JSON_WITH_TIME | IN_CSV, .of = written_bytes },
    { "read_bytes_per_s", UNIT_COUNT, IN_JSON_OF_PROCESSES, .of = read_rate },
    { "written_bytes_per_s", UNIT_COUNT, IN_JSON_OF_PROCESSES, .of = write_rate },
    { "bytes_per_read", UNIT_RATIO, IN_JSON_OF_PROCESSES, .of = bytes_a_read },
    { "bytes_per_write", UNIT_RATIO, IN_JSON_OF_PROCESSES, .of = bytes_a_write },
    { .key = NULL },
};
