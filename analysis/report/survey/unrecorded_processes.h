/* The finding about processes that belong in a report and are not in it. */
#ifndef TACHO_REPORT_SURVEY_UNRECORDED_PROCESSES_H
#define TACHO_REPORT_SURVEY_UNRECORDED_PROCESSES_H

#include "report/survey/survey.h"

/* It judges the whole run, whatever the window. The survey must have a record. */
void unrecorded_processes_report(const struct survey *survey, finding_list *findings);

/* Looks for records that went to the temporary directory for want of access to the output. */
void unrecorded_processes_seek(const struct survey *survey, const struct inputs *inputs,
                               finding_list *findings);

#endif
