/* Which directories a report takes saved names from, and where it saves those that it finds. */
#ifndef TACHO_REPORT_FUNCTIONS_KEPT_NAMES_H
#define TACHO_REPORT_FUNCTIONS_KEPT_NAMES_H

#include "model/finding.h"
#include "report/survey/survey.h"
#include "symbols/saved_names.h"

/* Adds the directories of the records to `names`. Returns the one to save names in, which the
 * caller frees. That is NULL unless one directory has all the records, lies in the first that the
 * user named, and is theirs. */
char *kept_names_find(struct saved_names *names, const struct survey *survey,
                      const struct inputs *inputs);

/* The file gets the permissions of the records. */
void kept_names_save(struct saved_names *names, const char *directory, const struct survey *survey,
                     finding_list *findings);

#endif
