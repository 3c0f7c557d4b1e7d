#include "render/figures.h"

#include <math.h>

static const double telling_wait = 0.1; /* of the time */
static const double least_wait_s = 0.1;

static double wall_s(const struct row *row)
{
    return row->wall_s;
}

static double asleep_s(const struct row *row)
{
    return row->has_peers ? row->asleep_s : NAN;
}

static double samples(const struct tally *tally)
{
    return tally->samples;
}

static double vector_share(const struct tally *tally)
{
    return tally_kind_share(tally, CODE_VECTOR);
}

static double scalar_share(const struct tally *tally)
{
    return tally_kind_share(tally, CODE_SCALAR);
}

static double spin_share(const struct tally *tally)
{
    return tally_kind_share(tally, CODE_SPIN);
}

static double other_share(const struct tally *tally)
{
    return tally_kind_share(tally, CODE_OTHER);
}

static double widest_vector_bits(const struct tally *tally)
{
    return tally->widest_bits;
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
    return row_waiting_s(row) - row->tally.mpi_s > fmax(telling_wait * row->wall_s, least_wait_s);
}

enum { IN_EVERY_TABLE = IN_THREAD_TABLE | IN_SPAN_TABLES | IN_PAGE_TABLES };

const struct figure figures[] = {
    { .key = "wall_s",
      .heading = "TIME s",
      .page_heading = "Time s",
      .unit = UNIT_SECONDS,
      .places = IN_JSON | IN_CSV_FIXED | IN_EVERY_TABLE,
      .of_row = wall_s },
    { .key = "cpu_s",
      .heading = "CPU s",
      .page_heading = "CPU s",
      .unit = UNIT_SECONDS,
      .places = IN_JSON | IN_CSV_FIXED | IN_EVERY_TABLE,
      .of_row = row_cpu_s },
    { .key = "mpi_s",
      .heading = "MPI s",
      .page_heading = "MPI s",
      .unit = UNIT_SECONDS,
      .places = IN_JSON | IN_CSV | IN_THREAD_TABLE | IN_PAGE_TABLES,
      .is_telling = has_mpi,
      .of_tally = tally_mpi_s },
    { .key = "ghz",
      .heading = "GHz",
      .page_heading = "GHz",
      .unit = UNIT_GHZ,
      .places = IN_JSON | IN_CSV_FIXED | IN_EVERY_TABLE,
      .of_tally = tally_ghz },
    { .key = "effective_ghz",
      .heading = "EFFECTIVE",
      .page_heading = "Effective GHz",
      .unit = UNIT_GHZ,
      .places = IN_JSON | IN_CSV | IN_EVERY_TABLE,
      .is_telling = loses_cycles,
      .of_tally = tally_effective_ghz },
    { .key = "ghz_source",
      .unit = UNIT_TEXT,
      .places = IN_JSON | IN_CSV_FIXED,
      .text_of_tally = tally_ghz_source_name },
    { .key = "unhalted",
      .heading = "UNHALTED%",
      .page_heading = "Unhalted",
      .unit = UNIT_SHARE,
      .places = IN_JSON | IN_CSV_FIXED | IN_THREAD_TABLE | IN_PAGE_THREADS,
      .gives_way = true,
      .of_tally = tally_unhalted },
    { .key = "ipc",
      .heading = "IPC",
      .page_heading = "IPC",
      .unit = UNIT_RATIO,
      .places = IN_JSON | IN_CSV_FIXED | IN_THREAD_TABLE | IN_PAGE_THREADS,
      .of_tally = tally_ipc },
    { .key = "flops",
      .unit = UNIT_COUNT,
      .places = IN_JSON | IN_CSV_FIXED,
      .of_tally = tally_flops },
    { .key = "mflops",
      .heading = "MFLOPS",
      .page_heading = "MFLOPS",
      .unit = UNIT_MFLOPS,
      .places = IN_JSON | IN_CSV_FIXED | IN_EVERY_TABLE,
      .of_row = row_mflops },
    { .key = "flops_source",
      .unit = UNIT_TEXT,
      .places = IN_JSON | IN_CSV_FIXED,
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
      .of_tally = samples },
    { .key = "vector_share",
      .heading = "VEC",
      .page_heading = "Vector",
      .unit = UNIT_SHARE,
      .places = IN_JSON_WITH_CODE | IN_THREAD_TABLE | IN_PAGE_THREADS,
      .of_tally = vector_share },
    { .key = "scalar_share",
      .heading = "SCALAR",
      .page_heading = "Scalar",
      .unit = UNIT_SHARE,
      .places = IN_JSON_WITH_CODE | IN_THREAD_TABLE | IN_PAGE_THREADS,
      .joins_column = true,
      .of_tally = scalar_share },
    { .key = "spin_share",
      .heading = "SPIN%",
      .page_heading = "Spin",
      .unit = UNIT_SHARE,
      .places = IN_JSON_WITH_CODE | IN_THREAD_TABLE | IN_PAGE_THREADS,
      .joins_column = true,
      .of_tally = spin_share },
    { .key = "other_share",
      .unit = UNIT_SHARE,
      .places = IN_JSON_WITH_CODE,
      .of_tally = other_share },
    { .key = "widest_vector_bits",
      .heading = "BITS",
      .unit = UNIT_BITS,
      .places = IN_JSON_WITH_CODE | IN_THREAD_TABLE,
      .of_tally = widest_vector_bits },
    { .key = "flops_coverage",
      .unit = UNIT_SHARE,
      .places = IN_JSON | IN_CSV,
      .of_tally = tally_coverage },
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
      .is_telling = waits_besides_mpi,
      .of_row = row_waiting_s },
    { .key = "asleep_s",
      .unit = UNIT_SECONDS,
      .places = IN_JSON_OF_THREADS | IN_CSV,
      .of_row = asleep_s },
    { .key = NULL },
};

double figure_number(const struct figure *figure, const struct row *row)
{
    if (figure->of_row)
        return figure->of_row(row);
    return figure->of_tally ? figure->of_tally(&row->tally) : NAN;
}

const char *figure_text(const struct figure *figure, const struct row *row)
{
    return figure->text_of_tally ? figure->text_of_tally(&row->tally) : NULL;
}
