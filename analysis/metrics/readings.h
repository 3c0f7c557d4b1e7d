/* What a thread's raw counts mean, once the counters that misbehaved are set aside. */
#ifndef TACHO_METRICS_READINGS_H
#define TACHO_METRICS_READINGS_H

#include "metrics/tally.h"
#include "read/recording.h"

enum counter_fault {
    FAULT_BAD_READINGS = 1 << 0, /* replaced by a second reading */
    FAULT_VOID = 1 << 1,         /* ran backwards or too fast, and stayed so */
    FAULT_CLOCK = 1 << 2,        /* cycles stood still, or give a clock that no core has */
    FAULT_ZERO_FLOPS = 1 << 3,
};

struct interpreter {
    const struct recording *recording;
    int cycles, ref_cycles, instructions; /* words of a reading, or -1 */
    bool user_only_cycles;
    bool was_brief; /* mostly starting up in the kernel, for less than a tick that could show it */
    enum flops_source flops_source;
    uint32_t void_events; /* a bit for each event with no usable count */
    unsigned faults;
};

static inline double reading_cpu_s(const uint64_t *reading)
{
    return (double)reading[READING_CPU_NS] / 1e9;
}

/* Whether the FLOP counters of this process stayed at 0 while its samples show arithmetic. */
bool readings_show_dead_flops(const struct recording *recording);

bool readings_show_counted_flops(const struct recording *recording);

struct interpreter interpreter_for(const struct recording *recording, const struct thread_log *log,
                                   bool flop_counters_are_dead);

/* The tally of after - before, which took wall_s. before may be NULL for zero. BLAS FLOPs and
 * the kind of code are not in a reading; the caller adds them. */
struct tally interpret(const struct interpreter *interpreter, const uint64_t *before,
                       const uint64_t *after, double wall_s);

/* query_code, remembered: most samples land on code that was seen before. */
struct code_facts sample_code(const struct recording *recording,
                              const struct record_sample *sample);

#endif
