#include "timeline/tally.h"

#include "util/list.h"

#include <math.h>
#include <stddef.h>

enum { SUMS = offsetof(struct tally, flops_source) / sizeof(double) };
enum { WORDS = sizeof(struct tally) / sizeof(uint64_t) };

union tally_words {
    struct tally tally;
    uint64_t at[WORDS];
};

struct packed_tally {
    uint64_t kept[(WORDS + 63) / 64]; /* a bit for each word of the tally */
    uint64_t words[];
};

static const double significant_share = 0.05;              /* of the CPU time */
static const double three_samples = 2.5, one_sample = 0.5; /* a window may cut through one */
static const double full_duty = 0.97; /* under it, a report gives both clocks */
static const double rounding = 1e-12;

void coverage_add(struct coverage *restrict sum, const struct coverage *restrict part, double share)
{
    sum->counted_s += part->counted_s * share;
    for (int gap = 0; gap < FLOPS_GAPS; gap++)
        sum->gap_s[gap] += part->gap_s[gap] * share;
    sum->missed_samples += part->missed_samples * share;
}

double coverage_missed_s(const struct coverage *coverage)
{
    double missed_s = 0;
    for (int gap = 0; gap < FLOPS_GAPS; gap++)
        missed_s += coverage->gap_s[gap];
    return missed_s;
}

enum flops_gap coverage_widest_gap(const struct coverage *coverage)
{
    enum flops_gap widest = 0;
    for (enum flops_gap gap = 0; gap < FLOPS_GAPS; gap++)
        if (coverage->gap_s[gap] > coverage->gap_s[widest])
            widest = gap;
    return widest;
}

static double flops_besides_code(const struct tally *tally)
{
    return tally->flops - tally->code_flops;
}

void tally_add(struct tally *restrict sum, const struct tally *restrict part, double share)
{
    if (!sum->flops_source ||
        (part->flops_source && flops_besides_code(part) * share > flops_besides_code(sum)))
        sum->flops_source = part->flops_source;
    sum->may_overcount |= part->may_overcount;
    sum->counts_idle_lanes |= part->counts_idle_lanes;
    sum->lacks_events |= part->lacks_events;
    sum->has_mpi |= part->has_mpi;
    sum->has_system_time |= part->has_system_time;
    sum->has_faults |= part->has_faults;
    sum->has_traffic |= part->has_traffic;
    if (part->widest_bits > sum->widest_bits)
        sum->widest_bits = part->widest_bits;
#pragma GCC unroll 80
    for (size_t i = 0; i < SUMS; i++)
        ((double *)sum)[i] += ((const double *)part)[i] * share;
}

struct packed_tally *tally_pack(const struct tally *tally)
{
    union tally_words words = { *tally };
    size_t count = 0;
    for (size_t i = 0; i < WORDS; i++)
        count += words.at[i] != 0;
    struct packed_tally *packed = allocate(1, sizeof *packed + count * sizeof *packed->words);
    for (size_t i = 0, next = 0; next < count; i++)
        if (words.at[i]) {
            packed->kept[i / 64] |= UINT64_C(1) << i % 64;
            packed->words[next++] = words.at[i];
        }
    return packed;
}

struct tally tally_unpack(const struct packed_tally *packed)
{
    union tally_words words;
    for (size_t i = 0, next = 0; i < WORDS; i++)
        words.at[i] = packed->kept[i / 64] >> i % 64 & 1 ? packed->words[next++] : 0;
    return words.tally;
}

const char *const time_part_names[TIME_PARTS] = { "user",   "kernel",  "queued",
                                                  "stolen", "stopped", "asleep" };

double tally_part_s(const struct tally *tally, enum time_part part)
{
    const double parts[TIME_PARTS] = { fmax(tally->cpu_s - tally->system_s, 0),
                                       tally->system_s,
                                       tally->queued_s,
                                       tally->stolen_s,
                                       tally->stopped_s,
                                       tally->asleep_s };
    return parts[part];
}

double tally_ready_s(const struct tally *tally)
{
    return tally->cpu_s + tally->queued_s + tally->stolen_s;
}

double tally_bytes(const struct tally *tally, enum direction direction)
{
    return tally->has_traffic ? tally->traffic[direction].bytes : NAN;
}

double tally_bytes_a_call(const struct tally *tally, enum direction direction)
{
    const struct traffic *traffic = &tally->traffic[direction];
    return traffic->timed_bytes >= traffic->bytes / 2 ? ratio(traffic->timed_bytes, traffic->calls)
                                                      : NAN;
}

enum clock_source tally_clock_source(const struct tally *tally)
{
    enum clock_source widest = CLOCK_SOURCES;
    for (enum clock_source source = 0; source < CLOCK_SOURCES; source++) {
        const struct clock_sum *sum = &tally->clock[source];
        if (sum->seconds <= 0 || sum->cycles <= 0)
            continue;
        if (sum->cpu_s >= tally->cpu_s / 2)
            return source;
        if (widest == CLOCK_SOURCES || sum->cpu_s > tally->clock[widest].cpu_s)
            widest = source;
    }
    return widest;
}

double tally_ghz(const struct tally *tally)
{
    enum clock_source source = tally_clock_source(tally);
    return source == CLOCK_SOURCES
               ? NAN
               : tally->clock[source].cycles / tally->clock[source].seconds / 1e9;
}

double tally_duty(const struct tally *tally)
{
    const struct duty_sum *duty = &tally->duty;
    if (tally_clock_source(tally) != CLOCK_BY_REF_CYCLES ||
        duty->running_s < tally->clock[CLOCK_BY_REF_CYCLES].seconds / 2)
        return NAN;
    return duty->running_s / (duty->running_s + fmax(duty->stopped_s, 0));
}

double tally_effective_ghz(const struct tally *tally)
{
    bool is_over_cpu_time = tally_clock_source(tally) == CLOCK_BY_CYCLES;
    return tally_ghz(tally) * (is_over_cpu_time ? 1 : tally_duty(tally));
}

double tally_delivered_ghz(const struct tally *tally)
{
    return tally_ghz(tally) * fmin(tally_duty(tally), 1);
}

bool tally_loses_cycles(const struct tally *tally)
{
    return tally_duty(tally) < full_duty;
}

double tally_unhalted(const struct tally *tally)
{
    /* A sampled region can be credited with a little more than its length. */
    double share = ratio(tally->clock[CLOCK_BY_REF_CYCLES].seconds, tally->ref_cycles_wall_s);
    return share > 1 ? 1 : share;
}

double tally_ipc(const struct tally *tally)
{
    return ratio(tally->instructions, tally->instruction_cycles);
}

/* A count of 0 needs a source that would have seen any arithmetic, which BLAS calls are not. */
double tally_flops(const struct tally *tally)
{
    if (!tally->flops_source)
        return NAN;
    if (tally->flops > 0 || tally->flops_source == FLOPS_GIVEN)
        return tally->flops;
    bool is_in_doubt = tally_misses_arithmetic(tally) || tally_lacks_samples(tally);
    return tally->flops_source == FLOPS_BY_BLAS || is_in_doubt ? NAN : 0;
}

double tally_flops_per_cycle(const struct tally *tally)
{
    bool by_reference = tally_clock_source(tally) == CLOCK_BY_REF_CYCLES;
    const struct clock_sum *counted = &tally->clock[CLOCK_BY_REF_CYCLES];
    double running = by_reference ? ratio(counted->seconds, counted->cpu_s) : 1;
    return ratio(tally_flops(tally), tally_ghz(tally) * 1e9 * tally->cpu_s * running);
}

double tally_program_s(const struct tally *tally)
{
    return fmax(tally->cpu_s - tally->copying_s - tally->hooks_s, 0);
}

double tally_classed_s(const struct tally *tally)
{
    double classed_s = 0;
    for (int i = 0; i < CODE_KINDS; i++)
        classed_s += tally->kind_s[i];
    return classed_s;
}

/* The time of a short-lived thread with no sample is classed by its peers', which holds only for
 * sums. */
double tally_kind_share(const struct tally *tally, enum code_kind kind)
{
    return tally->samples > 0 ? ratio(tally->kind_s[kind], tally_classed_s(tally)) : NAN;
}

double tally_arithmetic_s(const struct tally *tally)
{
    return tally->kind_s[CODE_VECTOR] + tally->kind_s[CODE_SCALAR];
}

double peak_scale_of(enum precision precision)
{
    return precision == PRECISION_DOUBLE ? 1 : precision == PRECISION_SINGLE ? 2 : NAN;
}

enum precision main_precision(const double amounts[PRECISIONS])
{
    enum precision main = PRECISION_DOUBLE;
    for (enum precision precision = 0; precision < PRECISIONS; precision++)
        main = amounts[precision] > amounts[main] ? precision : main;
    return main;
}

double tally_working_s(const struct tally *tally)
{
    return tally->cpu_s - tally->kind_s[CODE_SPIN] - tally->runtime_s;
}

double tally_mpi_s(const struct tally *tally)
{
    return tally->has_mpi && tally->samples > 0 ? tally->mpi_s : NAN;
}

double tally_coverage(const struct tally *tally)
{
    const struct coverage *coverage = &tally->coverage;
    if (!tally->flops_source || tally->flops_source == FLOPS_GIVEN || tally->samples <= 0)
        return NAN;
    return ratio(coverage->counted_s, coverage->counted_s + coverage_missed_s(coverage));
}

bool tally_has_counter_gap(const struct tally *tally)
{
    return tally->uncounted_s > TOLERATED_GAP * tally->cpu_s;
}

/* One or two samples are strays, unless they stand for much of the time, or the count shows that
 * the code they found went on to run steadily. Less than a sample is the edge of a neighbouring
 * window, unless it is most of what there is. */
bool tally_misses_arithmetic(const struct tally *tally)
{
    const struct coverage *coverage = &tally->coverage;
    double missed_s = coverage_missed_s(coverage);
    if (tally_has_counter_gap(tally) && tally->flops_source == FLOPS_BY_COUNTERS)
        return true;
    if (missed_s <= TOLERATED_GAP * (coverage->counted_s + missed_s))
        return false;
    if (coverage->missed_samples > three_samples)
        return true;
    bool rests_on_code =
        tally->code_flops > fmax(tally->flops / 2, STEADY_FLOPS_PER_S * tally->cpu_s);
    if (rests_on_code && coverage->missed_samples > one_sample)
        return true;
    return missed_s > significant_share * tally->cpu_s &&
           (coverage->missed_samples > one_sample || missed_s > coverage->counted_s ||
            coverage->gap_s[GAP_UNSAMPLED] > 0);
}

bool tally_lacks_samples(const struct tally *tally)
{
    return tally->thinly_sampled_s > tally->cpu_s / 2 && tally->code_flops >= tally->flops / 2;
}

/* Over the FLOPs that are in the count, if the rest ran at their rate. */
static double missed_part(const struct tally *tally)
{
    return tally_misses_arithmetic(tally)
               ? coverage_missed_s(&tally->coverage) / tally->coverage.counted_s
               : 0;
}

/* A partial count is no lower bound if its estimates could be too high by more than it misses. A
 * bound must hold in nearly every run, which an error does not. */
enum flops_bound tally_flops_bound(const struct tally *tally)
{
    if (isnan(tally_flops(tally)) || tally->flops_source == FLOPS_GIVEN)
        return BOUND_NONE;
    bool may_be_high =
        tally->turn_error > fmax(missed_part(tally) / 3, TOLERATED_GAP) * tally->flops;
    if (tally->lacks_events || (tally_misses_arithmetic(tally) && !may_be_high) ||
        tally_lacks_samples(tally))
        return BOUND_LOWER;
    if (tally->estimated_flops > TOLERATED_GAP * tally->flops)
        return BOUND_ESTIMATE;
    return tally->may_overcount ? BOUND_UPPER : BOUND_NONE;
}

double tally_flops_error(const struct tally *tally)
{
    return tally_flops_bound(tally) == BOUND_ESTIMATE &&
                   tally->turn_flops > tally->estimated_flops / 2
               ? tally->turn_error / tally->flops + missed_part(tally)
               : NAN;
}

bool tally_flops_are_strays(const struct tally *tally)
{
    return tally->flops_source != FLOPS_GIVEN && tally->flops < STEADY_FLOPS_PER_S * tally->cpu_s;
}

bool tally_flops_are_comparable(const struct tally *tally)
{
    return tally_flops_bound(tally) != BOUND_LOWER && !tally_flops_are_strays(tally);
}

double tally_comparable_rate(const struct tally *tally)
{
    return tally_flops_are_comparable(tally) ? ratio(tally_flops(tally), tally->cpu_s) : NAN;
}

enum flops_source tally_flops_source(const struct tally *tally)
{
    if (isnan(tally_flops(tally)))
        return FLOPS_BY_NOTHING;
    if (tally->flops_source == FLOPS_GIVEN || tally->code_flops <= 0)
        return tally->flops_source;
    if (tally->flops_source == FLOPS_BY_CODE ||
        flops_besides_code(tally) <= rounding * tally->flops)
        return FLOPS_BY_CODE;
    return tally->flops_source == FLOPS_BY_BLAS ? FLOPS_BY_BLAS_AND_CODE
                                                : FLOPS_BY_COUNTERS_AND_CODE;
}

double queueing_factor(double waited, double ran)
{
    return fmax(1, 1 + ratio(waited, ran));
}

void row_append(struct row *sum, const struct row *part)
{
    sum->wall_s += part->wall_s;
    tally_add(&sum->tally, &part->tally, 1);
}

void row_add_sleep(struct row *sum, const struct row *part)
{
    sum->has_peers |= part->has_peers;
    sum->peers_asleep_s += part->peers_asleep_s;
}

double row_working_s(const struct row *row)
{
    return row->has_peers ? fmax(tally_working_s(&row->tally), 0) : NAN;
}

double row_waiting_s(const struct row *row)
{
    const struct tally *tally = &row->tally;
    return row->has_peers ? tally->kind_s[CODE_SPIN] + tally->runtime_s + row->peers_asleep_s : NAN;
}

double row_cpu_s(const struct row *row)
{
    return row->is_sampled && row->tally.cpu_s <= 0 ? NAN : row->tally.cpu_s;
}

double row_mflops(const struct row *row)
{
    return ratio(tally_flops(&row->tally), row->wall_s) / 1e6;
}

const char *tally_ghz_source_name(const struct tally *tally)
{
    static const char *const names[CLOCK_SOURCES + 1] = { "ref-cycles", "cycles", "probe", NULL };
    return names[tally_clock_source(tally)];
}

const char *tally_flops_source_name(const struct tally *tally)
{
    static const char *const names[FLOPS_SOURCES] = { NULL,    "counters",      "blas",     "code",
                                                      "given", "counters+code", "blas+code" };
    return names[tally_flops_source(tally)];
}

const char *const precision_names[PRECISIONS] = { "double", "single", "half", "bf16" };
const char *const flops_bound_names[] = { NULL, "lower", "upper", "estimate" };

const char *tally_flops_bound_name(const struct tally *tally)
{
    return flops_bound_names[tally_flops_bound(tally)];
}
