/* Turns hot spots into the report's functions and libraries. */
#ifndef TACHO_REPORT_FUNCTIONS_FUNCTIONS_H
#define TACHO_REPORT_FUNCTIONS_FUNCTIONS_H

#include "model/report.h"
#include "report/functions/hot_spots.h"

/* Reading a library's symbols takes time. Unless everything is wanted, functions with very little
 * of the time and of the FLOPs are left out. With names_all they are still named, so that the names
 * can be saved. It leaves the spots in another order. */
void hot_functions_list(struct hot_spots *spots, bool everything, bool names_all,
                        struct report *report);

#endif
