/* Puts the hosts of a job on one wall clock. The ranks of a launch run together, and within the
 * life of their launcher. So where a host's both start and end later than another's, or both
 * earlier, its clock is taken to differ by the lesser of the two. */
#ifndef TACHO_REPORT_SURVEY_HOST_CLOCKS_H
#define TACHO_REPORT_SURVEY_HOST_CLOCKS_H

#include "model/finding.h"
#include "report/survey/surveyed_record.h"

/* Sets clock_lead_ns and corrects start_unix_ns. It reorders the records. */
void host_clocks_align(struct surveyed_record *records, size_t count, finding_list *findings);

#endif
