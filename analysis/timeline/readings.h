/* What a thread's raw counts mean, once the counters that misbehaved are set aside. */
#ifndef TACHO_TIMELINE_READINGS_H
#define TACHO_TIMELINE_READINGS_H

#include "read/recording.h"
#include "timeline/tally.h"

enum counter_fault {
    FAULT_BAD_READINGS = 1 << 0, /* replaced by a second reading */
    FAULT_VOID = 1 << 1,         /* ran backwards or too fast, and stayed so */
    FAULT_CLOCK = 1 << 2,        /* cycles stood still, or give a clock that no core has */
    FAULT_ZERO_FLOPS = 1 << 3,
};

struct interpreter {
    const struct recording *recording;
    int cycles, ref_cycles, instructions; /* indices of events, or -1 */
    bool user_only_cycles;
    bool trades_counters;
    bool ran_under_a_tick; /* it ran for less than a kernel tick, so its system time is unknown */
    enum flops_source flops_source; /* FLOPS_BY_NOTHING unless its count, even 0, is evidence */
    bool has_flops_source;          /* something was counting, whatever came of it */
    bool copying_failed;            /* some code that was to be counted could not be */
    bool counters_overcount, counters_count_idle_lanes, code_counts_idle_lanes, lacks_events;
    uint32_t void_events; /* a bit for each event with no usable count */
    unsigned faults;
};

/* A thread's, as it began. */
extern const struct reading zero_reading;

static inline double reading_cpu_s(const struct reading *reading)
{
    return (double)reading->cpu_ns / 1e9;
}

/* Whether the FLOP counters of this process stayed at 0 while its samples show arithmetic. */
bool readings_show_stuck_flop_counters(const struct recording *recording);

/* By the FLOP counters. */
double readings_counted_flops(const struct recording *recording, const struct reading *before,
                              const struct reading *after);

bool readings_show_counted_flops(const struct recording *recording);

/* Whether the thread had FLOP events for the arithmetic of its sample. What is not known is taken
 * to be counted. */
bool counters_cover(const struct interpreter *interpreter, const struct sample *sample);

/* Whether the note names FLOP events that are missing, where no sample can show what that cost. */
bool note_makes_flops_partial(const struct note *note, const struct process_facts *facts);

struct interpreter interpreter_for(const struct recording *recording, const struct thread_log *log,
                                   bool flop_counters_are_stuck);

/* Fills an empty tally with after - before, which took wall_s. BLAS
 * FLOPs and the kind of code are not in a reading; the caller adds them. */
void interpret(const struct interpreter *interpreter, const struct reading *before,
               const struct reading *after, double wall_s, struct tally *tally);

/* Calls query_code through a cache, since most samples land on code that was seen before. */
struct code_facts sample_code(const struct recording *recording, const struct sample *sample);

#endif
