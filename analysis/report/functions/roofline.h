/* Holds a report's functions against the roofs of a saved check. */
#ifndef TACHO_REPORT_FUNCTIONS_ROOFLINE_H
#define TACHO_REPORT_FUNCTIONS_ROOFLINE_H

#include "model/report.h"

/* The report takes the roofline over, and warns if it does not suit the run. */
void roofline_add(struct report *report, struct roofline roofline);

#endif
