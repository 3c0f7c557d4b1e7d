/* Why a job's figures are n/a. */
#ifndef TACHO_SITE_GAPS_H
#define TACHO_SITE_GAPS_H

#include "site/site.h"

struct job_gap {
    const char *key;    /* of a column that the terminal shows */
    const char *reason; /* with its remedy */
    bool (*applies)(const struct job *job);
};

/* At most one applies for each figure. A NULL key ends the table. */
extern const struct job_gap job_gaps[];

#endif
