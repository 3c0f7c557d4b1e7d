/* Sums of what was measured over some stretch of some threads, and the figures that follow.
 * Every figure divides sums; none averages ratios. One that was not measured is NAN. */
#ifndef TACHO_TIMELINE_TALLY_H
#define TACHO_TIMELINE_TALLY_H

#include "shared/query.h"
#include "util/numbers.h"

/* The share of the arithmetic that a whole count may lack. */
#define TOLERATED_GAP 0.05

/* Fewer FLOPs in a second of CPU time are strays, as from reading a clock. */
#define STEADY_FLOPS_PER_S 1e6

/* Best first. */
enum clock_source { CLOCK_BY_REF_CYCLES, CLOCK_BY_CYCLES, CLOCK_BY_PROBE, CLOCK_SOURCES };

enum flops_source {
    FLOPS_BY_NOTHING,
    FLOPS_BY_COUNTERS,
    FLOPS_BY_BLAS,
    FLOPS_BY_CODE,
    FLOPS_GIVEN,
    /* Only tally_flops_source gives these. */
    FLOPS_BY_COUNTERS_AND_CODE,
    FLOPS_BY_BLAS_AND_CODE,
    FLOPS_SOURCES,
};

/* The side of the truth on which a count lies. An estimate may lie on either. */
enum flops_bound { BOUND_NONE, BOUND_LOWER, BOUND_UPPER, BOUND_ESTIMATE };

/* NULL for BOUND_NONE. */
extern const char *const flops_bound_names[];

extern const char *const precision_names[PRECISIONS];

/* Why some arithmetic is not in the count. */
enum flops_gap {
    GAP_NOT_YET_FOUND,   /* code is counted only once a sample has found it */
    GAP_OUTSIDE_BLAS,    /* and no code was being counted */
    GAP_NO_EVENT,        /* no counter was left for its kind, and no code was being counted */
    GAP_LEFT_ALONE,      /* its code is not safe to copy */
    GAP_WITHDRAWN,       /* its code cost too much to count */
    GAP_COPYING_FAILED,  /* the system refused, or there was no more room */
    GAP_UNFINISHED_CALL, /* its BLAS call never returned, and has no estimate */
    GAP_UNSAMPLED,       /* short-lived threads took the time, and have no sample */
    GAP_NO_SOURCE,       /* nothing counted FLOPs in its thread */
    GAP_COUNTERS_OFF,    /* the counters were with another user, or on another kind of core */
    GAP_UNCOUNTABLE,     /* it was 16-bit arithmetic, which an older tacho did not count */
    FLOPS_GAPS,
};

/* The CPU time that samples found in arithmetic, by what became of its FLOPs. */
struct coverage {
    double counted_s, gap_s[FLOPS_GAPS];
    double missed_samples;
};

struct clock_sum {
    double cycles, seconds;
    double cpu_s; /* the CPU time that this source speaks for */
};

/* The time for which a core ran, and that for which it stood still though a thread was on it. */
struct duty_sum {
    double running_s, stopped_s;
};

/* What became of a thread's elapsed time. */
enum time_part {
    PART_USER,
    PART_KERNEL,
    PART_QUEUED, /* ready, but without a CPU */
    PART_STOLEN, /* on a CPU that the hypervisor or an interrupt had */
    PART_STOPPED,
    PART_ASLEEP,
    TIME_PARTS,
};

extern const char *const time_part_names[TIME_PARTS];

enum direction { READ, WRITTEN, DIRECTIONS };

struct traffic {
    double bytes;
    double timed_bytes, calls; /* the part whose calls were counted */
};

/* Every member before flops_source is made of doubles that add up. */
struct tally {
    double cpu_s;
    double system_s;                                /* the part of it in the kernel */
    double queued_s, stolen_s, stopped_s, asleep_s; /* the rest of the threads' elapsed time */
    double page_faults, major_faults;
    struct traffic traffic[DIRECTIONS];
    struct clock_sum clock[CLOCK_SOURCES];
    double ref_cycles_wall_s; /* elapsed time of the threads that had reference cycles */
    struct duty_sum duty;     /* of those threads, where it can be told */
    double efficiency_core_s; /* sampled CPU time on the slower cores of a hybrid CPU */
    double uncounted_s;       /* CPU time for which the counters were off the PMU */
    double instructions, instruction_cycles;
    double flops;
    double code_flops;             /* the part of those that counted code gave */
    double estimated_flops;        /* the part for bare turns, and for calls that did not finish */
    double turn_flops, turn_error; /* the first of those, and its error */
    struct coverage coverage;
    double thinly_sampled_s;        /* CPU time with too few samples to vouch for counted code */
    double kind_s[CODE_KINDS];      /* sampled CPU time, without tacho's own */
    double precision_s[PRECISIONS]; /* that in arithmetic, with little weight where in doubt */
    double slowed_by_counting_s;    /* CPU time in code so short that its counter slows it */
    double copying_s, hooks_s;      /* tacho's own parts of the CPU time */
    double mpi_s;                   /* sampled CPU time in MPI */
    double runtime_s;               /* that in MPI or an OpenMP runtime, unless it is CODE_SPIN */
    double samples;              /* that the figures rest on: not those that a long run dropped */
    unsigned short flops_source; /* counted code may add to it: see tally_flops_source */
    unsigned short widest_bits;
    bool may_overcount;     /* its source counts some operations more than once, or too wide */
    bool counts_idle_lanes; /* that is why */
    bool lacks_events; /* some FLOP events or ranks are missing, and samples cannot tell how much */
    bool has_system_time, has_faults, has_traffic; /* else those are unknown, not 0 */
    bool has_mpi;                                  /* its process had loaded MPI */
};

struct row {
    double wall_s;
    struct tally tally;
    bool is_sampled;      /* a region: its CPU time is unknown, not 0, if nothing measured it */
    bool has_peers;       /* it is, or holds, a rank's main thread or a thread of a pool */
    float peers_asleep_s; /* a float, since a large job has many rows */
};

void coverage_add(struct coverage *restrict sum, const struct coverage *restrict part,
                  double share);
double coverage_missed_s(const struct coverage *coverage);
enum flops_gap coverage_widest_gap(const struct coverage *coverage);

void tally_add(struct tally *restrict sum, const struct tally *restrict part, double share);

/* A copy without the members that are 0, as most are. The caller frees it. */
struct packed_tally *tally_pack(const struct tally *tally);
struct tally tally_unpack(const struct packed_tally *packed);

double tally_part_s(const struct tally *tally, enum time_part part);

/* CPU time, and that in which the threads wanted a CPU and had none. */
double tally_ready_s(const struct tally *tally);

double tally_bytes(const struct tally *tally, enum direction direction);
double tally_bytes_a_call(const struct tally *tally, enum direction direction);

/* The best source that speaks for most of the CPU time, or CLOCK_SOURCES. */
enum clock_source tally_clock_source(const struct tally *tally);

/* The clock while the core ran. */
double tally_ghz(const struct tally *tally);

/* The share of the CPU time in which the core ran. */
double tally_duty(const struct tally *tally);

/* Counted cycles over CPU time. */
double tally_effective_ghz(const struct tally *tally);

/* The clock that the work got, as far as is known: the effective one, or else tally_ghz. */
double tally_delivered_ghz(const struct tally *tally);

/* Whether the effective clock is far enough below the other to be worth showing. */
bool tally_loses_cycles(const struct tally *tally);

double tally_unhalted(const struct tally *tally);
double tally_ipc(const struct tally *tally);
double tally_flops(const struct tally *tally);
double tally_flops_per_cycle(const struct tally *tally);
double tally_kind_share(const struct tally *tally, enum code_kind kind);
double tally_arithmetic_s(const struct tally *tally);

/* A core's peak in this precision over that in double precision; NAN where that is not known. */
double peak_scale_of(enum precision precision);

/* The precision that has the largest of these amounts. */
enum precision main_precision(const double amounts[PRECISIONS]);

/* CPU time that was not tacho's own, and the part of it whose kind of code is known. */
double tally_program_s(const struct tally *tally);
double tally_classed_s(const struct tally *tally);

/* CPU time that was not spent spinning, in MPI or in an OpenMP runtime. */
double tally_working_s(const struct tally *tally);

double tally_mpi_s(const struct tally *tally);

/* The share of sampled arithmetic that was counted. */
double tally_coverage(const struct tally *tally);

/* Whether the counters were off for so much of the CPU time that their counts are partial. */
bool tally_has_counter_gap(const struct tally *tally);

/* Whether most of the time is in spin loops, MPI or an OpenMP runtime. */
static inline bool tally_mostly_waits(const struct tally *tally)
{
    return tally_working_s(tally) < tally->cpu_s / 2;
}

/* Whether more arithmetic went uncounted than a stray sample explains. */
bool tally_misses_arithmetic(const struct tally *tally);

/* Whether the count is mostly of counted code, and has too few samples to be sure of it. */
bool tally_lacks_samples(const struct tally *tally);

/* BOUND_NONE for a whole count, and where there is no count. */
enum flops_bound tally_flops_bound(const struct tally *tally);

/* The error of an estimate from turns, at 95%, as a share of the whole count; else NAN. */
double tally_flops_error(const struct tally *tally);

/* Whether the count is no more than strays. Chance decides which of those a sample finds, so their
 * shares and ratios mean nothing. */
bool tally_flops_are_strays(const struct tally *tally);

/* Whether the count can be held against another: it is neither partial nor strays. */
bool tally_flops_are_comparable(const struct tally *tally);

/* FLOPs a second of CPU time, or NAN if they are not comparable. */
double tally_comparable_rate(const struct tally *tally);

/* The sources that contributed, or FLOPS_BY_NOTHING where there is no count. */
enum flops_source tally_flops_source(const struct tally *tally);

/* The time that threads were ready to run over the time that they ran; 1 if that is unknown. */
double queueing_factor(double waited, double ran);

/* For rows that follow one another, so that their times add up too. */
void row_append(struct row *sum, const struct row *part);

/* For rows that run side by side. */
void row_add_sleep(struct row *sum, const struct row *part);

/* Only a row that has peers has these. Waiting is all the rest of its CPU time, and its sleep. */
double row_working_s(const struct row *row);
double row_waiting_s(const struct row *row);

double row_cpu_s(const struct row *row);
double row_mflops(const struct row *row);

/* NULL where there is no figure. */
const char *tally_ghz_source_name(const struct tally *tally);
const char *tally_flops_source_name(const struct tally *tally);
const char *tally_flops_bound_name(const struct tally *tally);

#endif
