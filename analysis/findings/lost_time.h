/* The sentences of the advice on time that the program's own code did not get. Each is NULL unless
 * that was much of it. The caller frees them. */
#ifndef TACHO_FINDINGS_LOST_TIME_H
#define TACHO_FINDINGS_LOST_TIME_H

#include "model/report.h"

char *advice_on_sleep(const struct report *report);
char *advice_on_kernel_time(const struct report *report);

#endif
