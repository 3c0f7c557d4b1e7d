/* Reduces the report of one job to its row. */
#ifndef TACHO_SITE_JOB_ROW_H
#define TACHO_SITE_JOB_ROW_H

#include "model/report.h"
#include "site/site.h"

/* It takes over the report's causes and findings, and leaves the directory unset. */
struct job job_row_of(struct report *report);

#endif
