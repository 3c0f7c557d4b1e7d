/* From the paths on a command line to a report. */
#ifndef TACHO_CLI_MERGE_H
#define TACHO_CLI_MERGE_H

#include "metrics/build.h"

/* Returns 0, or an exit status after saying what went wrong. The report must be freed either way.
 * A long merge shows its progress if stderr is a terminal. */
int merge_records(struct report *report, char *const *paths, size_t count,
                  struct build_options options);

#endif
