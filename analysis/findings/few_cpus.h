/* Whether a job's CPUs fit its threads. A process's CPUs are those of its affinity when it started,
 * and the processes of one host that have the same are judged together. The first case that applies
 * is reported:
 *
 *   1. It was confined, and more of its threads were ready to run than it had CPUs.
 *   2. It was confined, and a variable such as OMP_NUM_THREADS asked for more threads than that.
 *      Some libraries then start fewer, so that nothing waits.
 *   3. Its threads left most of its allocation idle.
 *   4. It was merely pinned, which is a note. */
#ifndef TACHO_FINDINGS_FEW_CPUS_H
#define TACHO_FINDINGS_FEW_CPUS_H

#include "model/report.h"

/* Returns how much of the busy threads' wait for a CPU its verdict explains, in seconds. */
double few_cpus_judge(struct report *report);

#endif
