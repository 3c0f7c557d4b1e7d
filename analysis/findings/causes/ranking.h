/* The report's causes: all leads and verdicts in one list, the largest saving first. */
#ifndef TACHO_FINDINGS_CAUSES_RANKING_H
#define TACHO_FINDINGS_CAUSES_RANKING_H

#include "model/report.h"

/* After the verdicts and the bounds. */
void causes_rank(struct report *report);

#endif
