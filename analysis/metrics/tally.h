/* Sums of what was measured over some stretch of some threads, and the figures that follow.
 * Every figure divides sums; none averages ratios. One that was not measured is NAN. */
#ifndef TACHO_METRICS_TALLY_H
#define TACHO_METRICS_TALLY_H

#include "abi/query.h"
#include "util/numbers.h"

/* Best first. */
enum clock_source { CLOCK_BY_REF_CYCLES, CLOCK_BY_CYCLES, CLOCK_BY_PROBE, CLOCK_SOURCES };

enum flops_source {
    FLOPS_BY_NOTHING,
    FLOPS_BY_COUNTERS,
    FLOPS_BY_BLAS,
    FLOPS_BY_CODE,
    FLOPS_GIVEN,
};

struct clock_sum {
    double cycles, seconds;
    double cpu_s; /* the CPU time that this source speaks for */
};

struct tally {
    double cpu_s;
    struct clock_sum clock[CLOCK_SOURCES];
    double unhalted_of_s; /* elapsed time of the threads that had reference cycles */
    double instructions, instruction_cycles;
    double flops;
    double kind_s[CODE_KINDS]; /* sampled CPU time */
    double single_lead_s;      /* arithmetic in single precision, less that in double */
    double counted_s;          /* arithmetic in code that --flops code was counting */
    double counting_s;         /* in code so short that its counter slows it */
    double samples;
    unsigned short flops_source, widest_bits;
};

struct row {
    double wall_s;
    struct tally tally;
    bool is_sampled; /* a region: its CPU time is unknown, not 0, if nothing measured it */
};

void tally_add(struct tally *restrict sum, const struct tally *restrict part, double share);

/* The best source that speaks for most of the CPU time, or CLOCK_SOURCES. */
enum clock_source tally_clock_source(const struct tally *tally);

double tally_ghz(const struct tally *tally);
double tally_unhalted(const struct tally *tally);
double tally_ipc(const struct tally *tally);
double tally_flops(const struct tally *tally);
double tally_flops_per_cycle(const struct tally *tally);
double tally_kind_share(const struct tally *tally, enum code_kind kind);
double tally_arithmetic_s(const struct tally *tally);

/* CPU time that was not spent spinning. */
double tally_working_s(const struct tally *tally);

/* With --flops code: the share of sampled arithmetic that was being counted. */
double tally_coverage(const struct tally *tally);

/* The time that threads were ready to run over the time that they ran; 1 if that is unknown. */
double queueing_factor(double waited, double ran);

/* For rows that follow one another, so that their times add up too. */
void row_append(struct row *sum, const struct row *part);

double row_cpu_s(const struct row *row);
double row_mflops(const struct row *row);

/* NULL where there is no figure. */
const char *tally_ghz_source_name(const struct tally *tally);
const char *tally_flops_source_name(const struct tally *tally);

#endif
