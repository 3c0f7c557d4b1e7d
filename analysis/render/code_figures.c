/* The figures of a function or a library. */
#include "render/figures.h"
#include "render/json_values.h"
#include "util/numbers.h"
#include "util/strings.h"

#include <math.h>

FIGURE_GETTER(share, subject->share)
FIGURE_GETTER(samples, round(subject->code->tally.samples))
FIGURE_GETTER(vector_share, tally_kind_share(&subject->code->tally, CODE_VECTOR))
FIGURE_GETTER(scalar_share, tally_kind_share(&subject->code->tally, CODE_SCALAR))
FIGURE_GETTER(bytes_loaded, code_work(subject->code, WORK_BYTES_LOADED))
FIGURE_GETTER(bytes_stored, code_work(subject->code, WORK_BYTES_STORED))
FIGURE_GETTER(instructions, code_work(subject->code, WORK_INSTRUCTIONS))
FIGURE_GETTER(of_roof, ratio(code_mflops(subject->code), subject->function->ceiling.mflops))

static enum flops_bound flops_bound(const struct code_row *code)
{
    return tally_flops_bound(&code->tally);
}

static char *bytes_bound(const struct subject *subject)
{
    return string_copy(flops_bound_names[code_bytes_bound(subject->code)]);
}

/* Such as "98% 256", or "-" where it shows no arithmetic. */
static char *main_width(const struct subject *subject)
{
    double part;
    enum work_measure width = code_main_width(subject->code, &part);
    return isnan(part) ? string_copy("-")
                       : string_format("%.0f%% %s", 100 * part, flop_width_names[width]);
}

static json_t *flops_by_width(const struct subject *subject)
{
    if (isnan(code_flops_at_width(subject->code, WORK_SCALAR_FLOPS)))
        return json_null();
    json_t *object = json_object();
    for (int width = 0; width < FLOP_WIDTHS; width++)
        json_object_set_new(
            object, flop_width_names[width],
            json_count(code_flops_at_width(subject->code, (enum work_measure)width)));
    return object;
}

static json_t *flops_by_precision(const struct subject *subject)
{
    if (isnan(code_flops_in_precision(subject->code, PRECISION_DOUBLE)))
        return json_null();
    json_t *object = json_object();
    for (enum precision precision = 0; precision < PRECISIONS; precision++)
        json_object_set_new(object, precision_names[precision],
                            json_count(code_flops_in_precision(subject->code, precision)));
    return object;
}

static char *precision_name(const struct subject *subject)
{
    return isnan(code_flops(subject->code))
               ? NULL
               : string_copy(precision_names[code_precision(subject->code)]);
}

static char *bound_name(const struct subject *subject)
{
    return string_copy(code_bound_names[subject->function->bound]);
}

static char *bound_or_wait(const struct subject *subject)
{
    const struct tally *tally = &subject->code->tally;
    if (!tally_mostly_waits(tally))
        return bound_name(subject);
    return string_copy(tally->mpi_s > tally->cpu_s / 2 ? "in MPI" : "waiting");
}

static json_t *roof(const struct subject *subject)
{
    const struct ceiling *ceiling = &subject->function->ceiling;
    if (ceiling->mflops <= 0)
        return json_null();
    return json_pack("{ss so so}", "name", roof_keys[ceiling->roof], "mflops",
                     json_figure(ceiling->mflops), "share", json_figure(of_roof(subject)));
}

enum {
    IN_DATA = IN_JSON | IN_CSV,
    IN_WIDE_TABLES = IN_FUNCTION_TABLE | IN_PAGE_TABLES,
    IN_EVERY_TABLE = IN_WIDE_TABLES | IN_LIBRARY_TABLE,
};

const struct figure code_figures[] = {
    { .key = "share",
      .heading = "%",
      .page_heading = "Time",
      .unit = UNIT_SHARE,
      .places = IN_JSON | IN_EVERY_TABLE,
      .of = share },
    { .key = "cpu_s",
      .heading = "CPU s",
      .page_heading = "CPU s",
      .unit = UNIT_SECONDS,
      .places = IN_DATA | IN_EVERY_TABLE,
      .of_code = code_cpu_s },
    { .key = "samples", .unit = UNIT_COUNT, .places = IN_DATA, .of = samples },
    { .key = "vector_share", .unit = UNIT_SHARE, .places = IN_DATA, .of = vector_share },
    { .key = "scalar_share", .unit = UNIT_SHARE, .places = IN_DATA, .of = scalar_share },
    { .key = "flops",
      .heading = "GFLOP",
      .page_heading = "GFLOP",
      .unit = UNIT_BILLIONS,
      .places = IN_DATA | IN_EVERY_TABLE,
      .bound = flops_bound,
      .of_code = code_flops },
    { .key = "mflops",
      .heading = "MFLOPS",
      .page_heading = "MFLOPS",
      .unit = UNIT_MFLOPS,
      .places = IN_DATA | IN_EVERY_TABLE,
      .bound = flops_bound,
      .of_code = code_mflops },
    { .key = "main_width",
      .heading = "WIDTH",
      .page_heading = "Width",
      .unit = UNIT_TEXT,
      .places = IN_EVERY_TABLE,
      .text_of = main_width },
    { .key = "bytes",
      .heading = "GB",
      .page_heading = "GB",
      .unit = UNIT_BILLIONS,
      .places = IN_DATA | IN_WIDE_TABLES,
      .is_spare = true,
      .bound = code_bytes_bound,
      .of_code = code_bytes },
    { .key = "bytes_loaded", .unit = UNIT_BILLIONS, .places = IN_DATA, .of = bytes_loaded },
    { .key = "bytes_stored", .unit = UNIT_BILLIONS, .places = IN_DATA, .of = bytes_stored },
    { .key = "intensity",
      .heading = "FLOP/B",
      .page_heading = "FLOP/B",
      .unit = UNIT_INTENSITY,
      .places = IN_DATA | IN_WIDE_TABLES,
      .is_spare = true,
      .of_code = code_intensity },
    { .key = "instructions", .unit = UNIT_BILLIONS, .places = IN_DATA, .of = instructions },
    { .key = "ipc",
      .heading = "IPC",
      .page_heading = "IPC",
      .unit = UNIT_RATIO,
      .places = IN_DATA | IN_WIDE_TABLES,
      .is_spare = true,
      .of_code = code_ipc },
    { .key = "flops_by_width",
      .unit = UNIT_OBJECT,
      .places = IN_JSON,
      .object_of = flops_by_width },
    { .key = "flops_by_precision",
      .unit = UNIT_OBJECT,
      .places = IN_JSON,
      .object_of = flops_by_precision },
    { .key = "ghz_source",
      .unit = UNIT_TEXT,
      .places = IN_CSV,
      .text_of_tally = tally_ghz_source_name },
    { .key = "flops_source",
      .unit = UNIT_TEXT,
      .places = IN_DATA,
      .text_of_tally = tally_flops_source_name },
    { .key = "flops_bound",
      .unit = UNIT_TEXT,
      .places = IN_DATA,
      .text_of_tally = tally_flops_bound_name },
    { .key = "bytes_bound", .unit = UNIT_TEXT, .places = IN_JSON, .text_of = bytes_bound },
    { .key = "precision",
      .unit = UNIT_TEXT,
      .places = IN_JSON,
      .needs_function = true,
      .text_of = precision_name },
    { .key = "bound",
      .unit = UNIT_TEXT,
      .places = IN_DATA,
      .needs_function = true,
      .text_of = bound_name },
    { .key = "bound_or_wait",
      .heading = "BOUND",
      .page_heading = "Bound",
      .unit = UNIT_TEXT,
      .places = IN_WIDE_TABLES,
      .needs_function = true,
      .text_of = bound_or_wait },
    { .key = "roof",
      .unit = UNIT_OBJECT,
      .places = IN_JSON,
      .needs_function = true,
      .object_of = roof },
    { .key = "of_roof",
      .page_heading = "Of roof",
      .unit = UNIT_SHARE,
      .places = IN_PAGE_TABLES,
      .needs_function = true,
      .bound = flops_bound,
      .of = of_roof },
    { .key = NULL },
};
