/* Threads that are in each other's way by the program's own design, and not by the machine's. */
#ifndef TACHO_FINDINGS_CROWDING_H
#define TACHO_FINDINGS_CROWDING_H

#include "model/report.h"

/* Adds the verdicts on Python's GIL, and on processes that each start a full pool of threads. */
void crowding_judge(struct report *report);

#endif
