/* Is this node slow, and why? Each verdict gives its evidence and a next step. */
#ifndef TACHO_FINDINGS_VERDICTS_H
#define TACHO_FINDINGS_VERDICTS_H

#include "model/report.h"

/* The clock: low, stopping, sagging, or behind on one core or host. */
void verdicts_on_clock(struct report *report);

/* Time that the threads lost: to other work, to waiting for each other, to serial code.
 * It comes last, and says so if the run was too short for any verdict. */
void verdicts_on_io(struct report *report);
void verdicts_on_lost_time(struct report *report);

/* Of the time that threads were ready to run. */
#define MUCH_WAITING 0.25

static inline bool waited_much(double wait_s, double cpu_s)
{
    return wait_s > MUCH_WAITING * (wait_s + cpu_s);
}

#endif
