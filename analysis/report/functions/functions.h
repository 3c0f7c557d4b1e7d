/* The report's functions and libraries, from the spots. */
#ifndef TACHO_REPORT_FUNCTIONS_FUNCTIONS_H
#define TACHO_REPORT_FUNCTIONS_FUNCTIONS_H

#include "report/loops/counted_graphs.h"
#include "symbols/function_finder.h"

/* Which code gets loops and a listing: what could be a cause by itself; the hot; all but the
 * system's; or all, with every line. */
enum code_detail { DETAIL_CAUSES, DETAIL_HOT, DETAIL_ALL_LOOPS, DETAIL_ALL_LINES };

/* Names every spot, and lists every function and library that has one. With a finder, which has the
 * spots' names, files stay open for the next report. */
void functions_list(struct report *report, struct spots *spots, struct counted_graphs *graphs,
                    enum code_detail detail, struct function_finder *finder);

/* Puts the hottest functions first. Unless everything is wanted, it drops those that have very
 * little of the time and of the FLOPs themselves. */
void functions_choose(struct report *report, bool everything);

#endif
