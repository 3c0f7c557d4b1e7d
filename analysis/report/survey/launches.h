/* Which records belong to one launch, and whether it has all its ranks. Both functions reorder the
 * records. */
#ifndef TACHO_REPORT_SURVEY_LAUNCHES_H
#define TACHO_REPORT_SURVEY_LAUNCHES_H

#include "model/finding.h"
#include "report/survey/surveyed_record.h"

/* A launcher may not pass the batch job's variable to every node. This gives the ranks there the
 * job, launch and run of their fellows. */
void launches_reunite(struct surveyed_record *records, size_t count);

/* Returns how many ranks have no record, and names them in a finding. Where a launcher does not
 * say how many it started, only those below the highest recorded one are known. If no rank
 * has a record, there is only the finding. */
size_t launches_find_missing_ranks(struct surveyed_record *records, size_t count,
                                   finding_list *findings);

#endif
