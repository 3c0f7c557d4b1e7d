/* Divides the time for which a thread was off its CPU: queued, stolen, stopped or asleep.
 *
 * Between two samples with no sleep, a reading has it all. Otherwise sleep and queueing are mixed,
 * and only the whole life's queueing is known, from the kernel. What the readings lack of that is
 * spread over the mixed intervals: first by their CPU time, since only a thread with work queues,
 * and then by what is left of them. The rest is sleep, so the parts always add up. */
#ifndef TACHO_TIMELINE_OFF_CPU_H
#define TACHO_TIMELINE_OFF_CPU_H

#include "timeline/readings.h"
#include "timeline/window.h"

/* From one reading to the next. */
struct interval {
    struct window window;
    const struct reading *before, *after;
};

/* A zeroed one, with its stops, is ready. */
struct off_cpu_plan {
    const window_list *stops;
    double read_queued_s, by_cpu_s, mixed_s; /* sums over the intervals */
    double queued_share;                     /* of what readings call queued; the rest is stolen */
    double first_share, second_share;        /* see above */
    double stolen_share;                     /* of what is spread */
};

/* Each of a thread's intervals goes to the first, then the second is called, and then each goes to
 * the third. */
void off_cpu_plan_add(struct off_cpu_plan *plan, const struct interval *interval);
void off_cpu_plan_close(struct off_cpu_plan *plan, const struct thread_totals *totals,
                        const struct process_facts *facts);
void off_cpu_divide(const struct off_cpu_plan *plan, const struct interval *interval,
                    struct tally *tally);

#endif
