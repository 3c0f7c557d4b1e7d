/* The report's functions and libraries. The samples and the counted work of all records are first
 * gathered by their place in a module's file, as hot spots, so that each place is named once. */
#ifndef TACHO_REPORT_FUNCTIONS_FUNCTIONS_H
#define TACHO_REPORT_FUNCTIONS_FUNCTIONS_H

#include "model/report.h"
#include "symbols/saved_names.h"
#include "timeline/history.h"

struct hot_spots;

struct hot_spots *hot_spots_create(struct report *report, struct saved_names *names);

void hot_spots_add(struct hot_spots *spots, const struct history *history);

/* Lists the functions and libraries, and frees the spots. Reading a library's symbols takes time,
 * so unless everything is wanted, functions with very little of the time and of the FLOPs are left
 * out. With names_all they are still named, so that the names can be saved. */
void hot_spots_finish(struct hot_spots *spots, bool everything, bool names_all);

#endif
