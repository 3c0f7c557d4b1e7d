#include "metrics/tally.h"

#include <math.h>

void tally_add(struct tally *restrict sum, const struct tally *restrict part, double share)
{
    if (!sum->flops_source || (part->flops_source && part->flops * share > sum->flops))
        sum->flops_source = part->flops_source;
    if (part->widest_bits > sum->widest_bits)
        sum->widest_bits = part->widest_bits;
    sum->cpu_s += part->cpu_s * share;
    for (int i = 0; i < CLOCK_SOURCES; i++) {
        sum->clock[i].cycles += part->clock[i].cycles * share;
        sum->clock[i].seconds += part->clock[i].seconds * share;
        sum->clock[i].cpu_s += part->clock[i].cpu_s * share;
    }
    sum->unhalted_of_s += part->unhalted_of_s * share;
    sum->instructions += part->instructions * share;
    sum->instruction_cycles += part->instruction_cycles * share;
    sum->flops += part->flops * share;
    for (int i = 0; i < CODE_KINDS; i++)
        sum->kind_s[i] += part->kind_s[i] * share;
    sum->single_lead_s += part->single_lead_s * share;
    sum->counted_s += part->counted_s * share;
    sum->counting_s += part->counting_s * share;
    sum->samples += part->samples * share;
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

double tally_unhalted(const struct tally *tally)
{
    /* A sampled region can be credited with a little more than its length. */
    double share = ratio(tally->clock[CLOCK_BY_REF_CYCLES].seconds, tally->unhalted_of_s);
    return share > 1 ? 1 : share;
}

double tally_ipc(const struct tally *tally)
{
    return ratio(tally->instructions, tally->instruction_cycles);
}

/* No BLAS call does not mean no arithmetic. */
double tally_flops(const struct tally *tally)
{
    bool measured =
        tally->flops_source && (tally->flops_source != FLOPS_BY_BLAS || tally->flops > 0);
    return measured ? tally->flops : NAN;
}

double tally_flops_per_cycle(const struct tally *tally)
{
    bool by_reference = tally_clock_source(tally) == CLOCK_BY_REF_CYCLES;
    const struct clock_sum *counted = &tally->clock[CLOCK_BY_REF_CYCLES];
    double running = by_reference ? ratio(counted->seconds, counted->cpu_s) : 1;
    return ratio(tally_flops(tally), tally_ghz(tally) * 1e9 * tally->cpu_s * running);
}

double tally_kind_share(const struct tally *tally, enum code_kind kind)
{
    double sampled = 0;
    for (int i = 0; i < CODE_KINDS; i++)
        sampled += tally->kind_s[i];
    return ratio(tally->kind_s[kind], sampled);
}

double tally_arithmetic_s(const struct tally *tally)
{
    return tally->kind_s[CODE_VECTOR] + tally->kind_s[CODE_SCALAR];
}

double tally_working_s(const struct tally *tally)
{
    return tally->cpu_s - tally->kind_s[CODE_SPIN];
}

double tally_coverage(const struct tally *tally)
{
    return tally->flops_source == FLOPS_BY_CODE ? ratio(tally->counted_s, tally_arithmetic_s(tally))
                                                : NAN;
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
    static const char *const names[] = { NULL, "counters", "blas", "code", "given" };
    return isnan(tally_flops(tally)) ? NULL : names[tally->flops_source];
}
