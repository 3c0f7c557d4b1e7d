/* A report's opening and closing sentences, the same in every format that has prose.
 * The caller frees each. */
#ifndef TACHO_RENDER_SUMMARY_H
#define TACHO_RENDER_SUMMARY_H

#include "metrics/report.h"

/* What ran, where and for how long. */
char *summary_of_run(const struct report *report);

/* The rate and the clock, and how they stand to the peak. */
char *summary_of_answer(const struct report *report);

/* Where each figure came from. */
char *summary_of_sources(const struct report *report);

#endif
