/* The causes of a running job. A few seconds have too few samples, so they are those of all that
 * its busiest process has done so far. That takes a whole report, which is made only now and then.
 */
#ifndef TACHO_TOP_DIAGNOSES_H
#define TACHO_TOP_DIAGNOSES_H

#include "top/view.h"

/* A zeroed one is ready. */
struct diagnoses {
    LIST(struct kept_causes) runs;
    double next_s; /* none is made anew before then */
};

/* Gives each run its causes, which hold until the next call. */
void diagnoses_update(struct diagnoses *diagnoses, struct live_view *view);

void diagnoses_free(struct diagnoses *diagnoses);

#endif
