/* The sentences that open a report: its first one or two causes, or without any, where the time
 * goes. */
#ifndef TACHO_FINDINGS_ADVICE_H
#define TACHO_FINDINGS_ADVICE_H

#include "model/report.h"

/* After causes_rank. NULL if nothing stands out; else the caller frees it. */
char *advice_for(const struct report *report);

#endif
