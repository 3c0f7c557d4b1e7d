/* A rank's wrappers and children inherit its variables. This finds the process that is the rank. */
#ifndef TACHO_REPORT_SURVEY_RANKS_H
#define TACHO_REPORT_SURVEY_RANKS_H

#include "report/survey/surveyed_record.h"

/* Whether this is a shell, a launcher or the like, which only runs other programs. */
bool ranks_is_wrapper(const char *program);

/* Sets is_rank, and returns how many there are. It reorders the records. */
size_t ranks_identify(struct surveyed_record *records, size_t count);

#endif
