#include "model/code_row.h"

#include <math.h>
#include <string.h>

static const double least_timed_samples = 5; /* time is uncertain by 1 / sqrt(samples) */
static const double whole_enough = 0.95; /* of its time being counted, for bytes to have no mark */
static const double mostly_staying = 0.9;
static const double stalled_ipc = 1;
static const double least_arithmetic = 0.05; /* of its time, for samples to give a width */

const char *const flop_width_names[FLOP_WIDTHS] = { "scalar", "128", "256", "512" };

struct code_row code_row_of_counts(const double work[WORK_MEASURES], double estimated_flops)
{
    struct code_row row = { .tally.flops_source = FLOPS_BY_CODE };
    memcpy(row.work, work, sizeof row.work);
    row.tally.flops = row.tally.code_flops = work_flops(work);
    row.tally.estimated_flops = row.tally.turn_flops = fmin(estimated_flops, row.tally.flops);
    return row;
}

void code_row_drop_counts(struct code_row *row)
{
    struct tally *tally = &row->tally;
    tally->flops = fmax(tally->flops - tally->code_flops, 0);
    tally->estimated_flops = fmax(tally->estimated_flops - tally->turn_flops, 0);
    tally->code_flops = tally->turn_flops = 0;
    memset(row->work, 0, sizeof row->work);
}

void code_row_add(struct code_row *restrict sum, const struct code_row *restrict part)
{
    tally_add(&sum->tally, &part->tally, 1);
    for (int measure = 0; measure < WORK_MEASURES; measure++)
        sum->work[measure] += part->work[measure];
    for (int width = 0; width < FLOP_WIDTHS; width++)
        sum->width_s[width] += part->width_s[width];
    sum->elapsed_s += part->elapsed_s;
    sum->counted_s += part->counted_s;
    sum->avx_samples += part->avx_samples;
    sum->staying_samples += part->staying_samples;
    sum->fault_s += part->fault_s;
    sum->pacing_s += part->pacing_s;
    sum->blas_s += part->blas_s;
    sum->denormal_samples += part->denormal_samples;
    sum->surprises += part->surprises;
    for (int pattern = 0; pattern < ACCESS_PATTERNS; pattern++) {
        sum->patterns[pattern].looks += part->patterns[pattern].looks;
        sum->patterns[pattern].log_step += part->patterns[pattern].log_step;
        sum->patterns[pattern].used_bytes += part->patterns[pattern].used_bytes;
        sum->patterns[pattern].accesses += part->patterns[pattern].accesses;
    }
}

void code_row_add_samples(struct code_row *row, double samples, double cpu_s, double elapsed_share)
{
    const struct tally kept = row->tally;
    double all_s = fmax(kept.cpu_s + cpu_s, 0), scale = kept.cpu_s > 0 ? all_s / kept.cpu_s : 1;
    row->tally = (struct tally){ 0 };
    tally_add(&row->tally, &kept, scale);
    row->tally.cpu_s = all_s;
    row->tally.samples = kept.samples + samples;
    row->tally.flops = kept.flops;
    row->tally.code_flops = kept.code_flops;
    row->tally.estimated_flops = kept.estimated_flops;
    row->tally.turn_flops = kept.turn_flops;
    for (int width = 0; width < FLOP_WIDTHS; width++)
        row->width_s[width] *= scale;
    row->elapsed_s = kept.cpu_s > 0 ? row->elapsed_s * scale : all_s * elapsed_share;
    row->pacing_s = kept.cpu_s > 0 ? row->pacing_s * scale : all_s * elapsed_share;
    row->blas_s *= (float)scale;
    row->denormal_samples *= (float)(kept.samples > 0 ? row->tally.samples / kept.samples : 1);
    row->counted_s *= scale;
    row->fault_s *= scale;
}

bool code_matters(const struct code_row *row, const struct tally *all)
{
    return (all->cpu_s > 0 && row->tally.cpu_s >= LEAST_LISTED_SHARE * all->cpu_s) ||
           (row->tally.flops > LEAST_LISTED_SHARE * all->flops && !tally_flops_are_strays(all));
}

static bool has_counts(const struct code_row *row)
{
    return row->tally.code_flops > row->tally.flops / 2;
}

static bool has_widths(const struct code_row *row)
{
    return has_counts(row) && !tally_flops_are_strays(&row->tally);
}

bool code_is_counted(const struct code_row *row)
{
    return has_counts(row) && row->counted_s >= row->tally.cpu_s / 2;
}

enum flops_bound code_bytes_bound(const struct code_row *row)
{
    return code_is_counted(row) && row->counted_s < whole_enough * row->tally.cpu_s ? BOUND_LOWER
                                                                                    : BOUND_NONE;
}

bool code_is_timed(const struct code_row *row)
{
    return row->tally.samples >= least_timed_samples;
}

double code_flops_in_precision(const struct code_row *row, enum precision precision)
{
    double in_double = row->tally.code_flops;
    for (enum precision other = PRECISION_SINGLE; other < PRECISIONS; other++)
        in_double -= row->work[work_measure_of_precision(other)];
    if (!has_counts(row))
        return NAN;
    return precision == PRECISION_DOUBLE ? fmax(in_double, 0)
                                         : row->work[work_measure_of_precision(precision)];
}

enum precision code_precision(const struct code_row *row)
{
    double flops[PRECISIONS];
    for (enum precision precision = 0; precision < PRECISIONS; precision++)
        flops[precision] = code_flops_in_precision(row, precision);
    return main_precision(has_counts(row) ? flops : row->tally.precision_s);
}

bool code_runs_scalar(const struct code_row *row)
{
    return row->tally.kind_s[CODE_SCALAR] > row->tally.kind_s[CODE_VECTOR];
}

bool code_stalls(const struct code_row *row)
{
    return code_counted_ipc(row) < stalled_ipc;
}

double code_cpu_s(const struct code_row *row)
{
    return row->tally.samples > 0 ? row->tally.cpu_s : NAN;
}

double code_flops(const struct code_row *row)
{
    return row->tally.flops > 0 ? row->tally.flops : NAN;
}

static double per_second(const struct code_row *row, double amount)
{
    return code_is_timed(row) ? ratio(amount, row->tally.cpu_s) : NAN;
}

double code_mflops(const struct code_row *row)
{
    return tally_flops_are_strays(&row->tally) ? NAN : per_second(row, code_flops(row)) / 1e6;
}

double code_work(const struct code_row *row, enum work_measure measure)
{
    return code_is_counted(row) ? row->work[measure] : NAN;
}

double code_bytes(const struct code_row *row)
{
    return code_work(row, WORK_BYTES_LOADED) + code_work(row, WORK_BYTES_STORED);
}

double code_gb_per_s(const struct code_row *row)
{
    return per_second(row, code_bytes(row)) / 1e9;
}

double code_intensity(const struct code_row *row)
{
    return ratio(row->tally.code_flops, code_bytes(row));
}

double code_per_cycle(const struct code_row *row, double amount)
{
    return code_is_timed(row) && code_is_counted(row)
               ? ratio(amount, row->counted_s * tally_delivered_ghz(&row->tally) * 1e9)
               : NAN;
}

double code_counted_ipc(const struct code_row *row)
{
    return code_per_cycle(row, code_work(row, WORK_INSTRUCTIONS));
}

double code_steady_ipc(const struct code_row *row)
{
    return row->staying_samples >= mostly_staying * row->tally.samples ? tally_ipc(&row->tally)
                                                                       : NAN;
}

double pattern_step(const struct pattern_sums *sums)
{
    return exp((double)sums->log_step / sums->looks);
}

static bool has_ipc_of_counters(const struct code_row *row)
{
    return code_is_timed(row) && !isnan(tally_ipc(&row->tally)) &&
           (isnan(code_counted_ipc(row)) || !isnan(code_steady_ipc(row)));
}

double code_ipc(const struct code_row *row)
{
    return has_ipc_of_counters(row) ? tally_ipc(&row->tally) : code_counted_ipc(row);
}

const char *code_ipc_source(const struct code_row *row)
{
    return isnan(code_ipc(row)) ? NULL : has_ipc_of_counters(row) ? "counters" : "code";
}

double code_flops_at_width(const struct code_row *row, enum work_measure width)
{
    return has_widths(row) ? row->work[width] : NAN;
}

enum work_measure code_main_width(const struct code_row *row, double *share)
{
    const double *amounts = has_widths(row) ? row->work : row->width_s;
    enum work_measure main = WORK_SCALAR_FLOPS;
    double all = 0;
    for (enum work_measure width = 0; width < (enum work_measure)FLOP_WIDTHS; width++) {
        all += amounts[width];
        main = amounts[width] > amounts[main] ? width : main;
    }
    bool is_known = all > 0 && (has_widths(row) || tally_arithmetic_s(&row->tally) >=
                                                       least_arithmetic * row->tally.cpu_s);
    *share = is_known ? amounts[main] / all : NAN;
    return is_known ? main : (enum work_measure)FLOP_WIDTHS;
}
