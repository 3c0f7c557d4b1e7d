/* Which records belong to one launch, which of them are its ranks, and whether it has them all.
 * Each function that takes the records reorders them. */
#ifndef TACHO_REPORT_SURVEY_RANKS_H
#define TACHO_REPORT_SURVEY_RANKS_H

#include "model/finding.h"
#include "report/survey/surveyed_record.h"

/* Whether this is a shell, a launcher or the like, which only runs other programs. */
bool ranks_is_wrapper(const char *program);

/* A rank's wrappers and children inherit its variables. This sets is_rank in the process that is
 * the rank, and returns how many there are. */
size_t ranks_identify(struct surveyed_record *records, size_t count);

/* A launcher may not pass the batch job's variable to every node. This gives the ranks there the
 * job, launch and run of their fellows. */
void ranks_reunite(struct surveyed_record *records, size_t count);

/* Returns how many ranks have no record, and names them in a finding. Where a launcher does not
 * say how many it started, only those below the highest recorded one are known. If no rank
 * has a record, there is only the finding. */
size_t ranks_find_missing(struct surveyed_record *records, size_t count, finding_list *findings);

#endif
