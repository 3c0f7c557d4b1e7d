/* The report's functions and libraries, from the spots. */
#ifndef TACHO_REPORT_FUNCTIONS_FUNCTIONS_H
#define TACHO_REPORT_FUNCTIONS_FUNCTIONS_H

#include "report/functions/spots.h"

/* Names every spot, and lists every function and library that has one. */
void functions_list(struct report *report, struct spots *spots);

/* Puts the hottest functions first. Unless everything is wanted, it drops those that have very
 * little of the time and of the FLOPs themselves. */
void functions_choose(struct report *report, bool everything);

#endif
