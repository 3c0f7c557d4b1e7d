/* The figures of a loop, a function or a library. */
#include "render/figures.h"
#include "render/json_values.h"
#include "util/numbers.h"
#include "util/strings.h"

#include <math.h>

FIGURE_GETTER(share, subject->share)
FIGURE_GETTER(system_s, subject->code->tally.has_faults ? subject->code->tally.system_s : NAN)
FIGURE_GETTER(samples, round(subject->code->tally.samples))
FIGURE_GETTER(vector_share, tally_kind_share(&subject->code->tally, CODE_VECTOR))
FIGURE_GETTER(scalar_share, tally_kind_share(&subject->code->tally, CODE_SCALAR))
FIGURE_GETTER(bytes_loaded, code_work(subject->code, WORK_BYTES_LOADED))
FIGURE_GETTER(bytes_stored, code_work(subject->code, WORK_BYTES_STORED))
FIGURE_GETTER(instructions, code_work(subject->code, WORK_INSTRUCTIONS))
FIGURE_GETTER(total_flops, stack_flops(&subject->function->stacks.total))
FIGURE_GETTER(is_only_inlined, subject->function->is_only_inlined)
FIGURE_GETTER(interpreter_s, subject->function->python.interpreter_s)
FIGURE_GETTER(native_s, python_native_s(&subject->function->python))
FIGURE_GETTER(asleep_s, subject->function->python.asleep_s)
FIGURE_GETTER(of_roof, ratio(code_mflops(subject->code), subject->limits->ceiling.mflops))

FIGURE_GETTER(total_share, subject->loop->total_share)
FIGURE_GETTER(trips, loop_trips(subject->loop))
FIGURE_GETTER(cycles_per_trip, loop_cycles_per_trip(subject->loop))

static enum flops_bound flops_bound(const struct subject *subject)
{
    return tally_flops_bound(&subject->code->tally);
}

/* A record of an earlier release has no stacks, and a function then has no total. */
static double own_s(const struct subject *subject)
{
    const struct frame_sums *sums = &subject->function->stacks;
    return sums->total.cpu_s > 0 ? sums->own.cpu_s : NAN;
}

static double total_s(const struct subject *subject)
{
    return subject->function->stacks.total.cpu_s > 0 ? subject->function->stacks.total.cpu_s : NAN;
}

static enum flops_bound total_flops_bound(const struct subject *subject)
{
    return stack_flops_bound(&subject->function->stacks.total);
}

static char *total_flops_bound_name(const struct subject *subject)
{
    return string_copy(flops_bound_names[total_flops_bound(subject)]);
}

static enum flops_bound bytes_bound(const struct subject *subject)
{
    return code_bytes_bound(subject->code);
}

static char *bytes_bound_name(const struct subject *subject)
{
    return string_copy(flops_bound_names[bytes_bound(subject)]);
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

static char *ipc_source(const struct subject *subject)
{
    return string_copy(code_ipc_source(subject->code));
}

static json_t *parts(const struct subject *subject)
{
    json_t *array = json_array();
    list_each (part, subject->loop->parts)
        if (part == subject->loop->parts.at || part->cpu_s > 0 || part->trips > 0)
            json_array_append_new(
                array,
                json_pack("{ss sI so so so so so}", "kind", loop_part_names[part->kind], "address",
                          (json_int_t)part->address, "vector_bits",
                          json_known(part->vector_bits ? (int)part->vector_bits : -1), "share",
                          json_figure(ratio(part->cpu_s, subject->code->tally.cpu_s)), "flops",
                          json_count(part->flops), "total_trips", json_count(part->trips),
                          "entries", json_count(part->entries)));
    return array;
}

static char *language(const struct subject *subject)
{
    return string_copy(subject->function->is_python ? "python" : NULL);
}

static json_t *lines(const struct subject *subject)
{
    json_t *array = json_array();
    for (size_t i = 0; i < subject->function->lines.count; i++) {
        const struct python_line *line = &subject->function->lines.at[i];
        const struct stack_sums *sums = &line->figures.sums;
        json_array_append_new(array, json_pack("{so so so so so so ss? so ss?}", "line",
                                               json_known(line->number ? line->number : -1),
                                               "cpu_s", json_figure(sums->cpu_s), "interpreter_s",
                                               json_figure(line->figures.interpreter_s), "native_s",
                                               json_figure(python_native_s(&line->figures)),
                                               "flops", json_count(stack_flops(sums)), "mflops",
                                               json_figure(stack_mflops(sums)), "flops_bound",
                                               flops_bound_names[stack_flops_bound(sums)],
                                               "asleep_s", json_figure(line->figures.asleep_s),
                                               "calls", line->callee));
    }
    return array;
}

static char *bound_name(const struct subject *subject)
{
    return string_copy(code_bound_names[subject->limits->bound]);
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
    const struct ceiling *ceiling = &subject->limits->ceiling;
    if (ceiling->mflops <= 0)
        return json_null();
    return json_pack("{ss so so}", "name", roof_keys[ceiling->roof], "mflops",
                     json_figure(ceiling->mflops), "share", json_figure(of_roof(subject)));
}

enum {
    IN_DATA = IN_JSON | IN_CSV,
    IN_WIDE_TABLES = IN_FUNCTION_TABLE | IN_PAGE_TABLES,
    IN_EVERY_TABLE = IN_WIDE_TABLES | IN_LIBRARY_TABLE | IN_LOOP_TABLE,
    IN_TABLES_OF_LOOPS = IN_LOOP_TABLE | IN_PAGE_TABLES,
};

const struct figure code_figures[] = {
    { "share", UNIT_SHARE, IN_JSON | IN_EVERY_TABLE, "CPU%", "CPU time", .of = share },
    { "cpu_s", UNIT_SECONDS, IN_DATA | IN_EVERY_TABLE, "CPU s", "CPU s", .of_code = code_cpu_s },
    { "samples", UNIT_COUNT, IN_DATA, .of = samples },
    { "system_s", UNIT_SECONDS, IN_DATA, .of = system_s },
    { "vector_share", UNIT_SHARE, IN_DATA, .of = vector_share },
    { "scalar_share", UNIT_SHARE, IN_DATA, .of = scalar_share },
    { "flops", UNIT_BILLIONS, IN_DATA | IN_EVERY_TABLE, "GFLOP", "GFLOP", .bound = flops_bound,
      .of_code = code_flops },
    { "mflops", UNIT_MFLOPS, IN_DATA | IN_EVERY_TABLE, "MFLOPS", "MFLOPS", .bound = flops_bound,
      .of_code = code_mflops },
    { "main_width", UNIT_TEXT, IN_EVERY_TABLE, "WIDTH", "Width", .text_of = main_width },
    { "bytes", UNIT_BILLIONS, IN_DATA | IN_WIDE_TABLES, "GB", "GB", .is_spare = true,
      .bound = bytes_bound, .of_code = code_bytes },
    { "bytes_loaded", UNIT_BILLIONS, IN_DATA, .of = bytes_loaded },
    { "bytes_stored", UNIT_BILLIONS, IN_DATA, .of = bytes_stored },
    { "intensity", UNIT_INTENSITY, IN_DATA | IN_WIDE_TABLES, "FLOP/B", "FLOP/B", .is_spare = true,
      .of_code = code_intensity },
    { "instructions", UNIT_BILLIONS, IN_DATA, .of = instructions },
    { "ipc", UNIT_RATIO, IN_DATA | IN_WIDE_TABLES, "IPC", "IPC", .is_spare = true,
      .of_code = code_ipc },
    { "ipc_source", UNIT_TEXT, IN_JSON, .text_of = ipc_source },
    { "trips", UNIT_AMOUNT, IN_JSON | IN_TABLES_OF_LOOPS, "TRIPS", "Trips", .needs_loop = true,
      .of = trips },
    { "cycles_per_trip", UNIT_AMOUNT, IN_JSON | IN_TABLES_OF_LOOPS, "CYCLES", "Cycles a trip",
      .needs_loop = true, .of = cycles_per_trip },
    { "total_share", UNIT_SHARE, IN_JSON | IN_LOOP_TABLE | IN_PAGE_TABLES, "NEST%",
      "With inner loops", .needs_loop = true, .of = total_share },
    { "parts", UNIT_OBJECT, IN_JSON, .needs_loop = true, .object_of = parts },
    { "flops_by_width", UNIT_OBJECT, IN_JSON, .object_of = flops_by_width },
    { "flops_by_precision", UNIT_OBJECT, IN_JSON, .object_of = flops_by_precision },
    { "ghz_source", UNIT_TEXT, IN_CSV, .text_of_tally = tally_ghz_source_name },
    { "flops_source", UNIT_TEXT, IN_DATA, .text_of_tally = tally_flops_source_name },
    { "flops_bound", UNIT_TEXT, IN_DATA, .text_of_tally = tally_flops_bound_name },
    { "bytes_bound", UNIT_TEXT, IN_JSON, .text_of = bytes_bound_name },
    { "precision", UNIT_TEXT, IN_JSON, .needs_limits = true, .text_of = precision_name },
    { "bound", UNIT_TEXT, IN_DATA, .needs_limits = true, .text_of = bound_name },
    { "bound_or_wait", UNIT_TEXT, IN_WIDE_TABLES | IN_LOOP_TABLE, "BOUND", "Bound",
      .needs_limits = true, .text_of = bound_or_wait },
    { "roof", UNIT_OBJECT, IN_JSON, .needs_limits = true, .object_of = roof },
    { "of_roof", UNIT_SHARE, IN_PAGE_TABLES, NULL, "Of roof", .needs_limits = true,
      .bound = flops_bound, .of = of_roof },
    { "own_s", UNIT_SECONDS, IN_DATA | IN_TOTALS_TABLE | IN_PAGE_TABLES, "OWN s", "Own s",
      .needs_function = true, .of = own_s },
    { "total_s", UNIT_SECONDS, IN_DATA | IN_TOTALS_TABLE | IN_PAGE_TABLES, "TOTAL s", "Total s",
      .needs_function = true, .of = total_s },
    { "total_flops", UNIT_BILLIONS, IN_DATA | IN_TOTALS_TABLE | IN_PAGE_TABLES, "TOTAL GFLOP",
      "Total GFLOP", .needs_function = true, .bound = total_flops_bound, .of = total_flops },
    { "total_flops_bound", UNIT_TEXT, IN_DATA, .needs_function = true,
      .text_of = total_flops_bound_name },
    { "inlined", UNIT_FLAG, IN_JSON, .needs_function = true, .of = is_only_inlined },
    { "language", UNIT_TEXT, IN_DATA, .needs_function = true, .text_of = language },
    { "interpreter_s", UNIT_SECONDS, IN_DATA, .needs_python = true, .of = interpreter_s },
    { "native_s", UNIT_SECONDS, IN_DATA, .needs_python = true, .of = native_s },
    { "asleep_s", UNIT_SECONDS, IN_DATA, .needs_python = true, .of = asleep_s },
    { "lines", UNIT_OBJECT, IN_JSON, .needs_python = true, .object_of = lines },
    { .key = NULL },
};
