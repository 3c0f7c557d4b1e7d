/* The order in which to list threads where not all fit: those that a reader is looking for first.
 * That is not a verdict, which has stricter rules. */
#ifndef TACHO_REPORT_TRACKS_THREAD_ORDER_H
#define TACHO_REPORT_TRACKS_THREAD_ORDER_H

#include "model/report.h"

/* Fills in the report's thread order, and each thread's place and is_behind. First come the hosts
 * that are behind the others in clock, then those behind in FLOP rate, then single threads behind
 * in clock, each slowest first. The rest follow by host and rank, except that those too short for
 * a sample come later, and the idle ones last. */
void order_threads(struct report *report);

#endif
