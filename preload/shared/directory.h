/* Where records go. The command and the library must come to the same answer. */
#ifndef TACHO_SHARED_DIRECTORY_H
#define TACHO_SHARED_DIRECTORY_H

#include "shared/launch.h"

#include <limits.h>
#include <stdbool.h>
#include <string.h>

enum { RUN_NAME_BYTES = 64, DIRECTORY_BYTES = PATH_MAX - 256 };

/* Names a run: alike for the ranks of one launch, otherwise unique. */
void run_name(const struct launch *launch, char name[RUN_NAME_BYTES]);

/* A run of a series is named SERIES.repeatN. */
#define RUN_REPEAT_MARK ".repeat"

/* The length of the series' name, or 0 for a run of none. */
static inline size_t run_series_length(const char *run)
{
    const char *mark = strstr(run, RUN_REPEAT_MARK);
    return mark ? (size_t)(mark - run) : 0;
}

/* Takes over a name from the environment, made safe for use in a path. */
void run_name_adopt(const char *given, char name[RUN_NAME_BYTES]);

/* Creates the directory that was asked for, with its parents, and gives its absolute path.
 * With asked NULL it is the job's or the run's own tacho-* directory in the current one.
 * Returns 0 or an errno. */
int directory_prepare(const char *asked, const struct launch *launch, const char *run,
                      unsigned record_mode, char path[DIRECTORY_BYTES]);

/* Creates this user's directory for the run under a directory that others can write to. */
int directory_prepare_under(const char *parent, const char *run, char path[DIRECTORY_BYTES]);

/* Whether directory_prepare_under gives this name to some user's directory for the run. */
bool directory_is_fallback(const char *name, const char *run);

/* Creates the node-local directory in which records are kept while they are being written, unless
 * the output is known to be safe to map: on a network a mapped file is slow, and faults when the
 * server fails. It is SCRATCH/tacho-UID/OUTPUT, from which tacho-collect knows where a record
 * belongs. Returns 0 or an errno. The path is empty if records are to be written in place. */
int directory_prepare_staging(const char *output, char *const *environment,
                              char path[DIRECTORY_BYTES]);

/* The node's own directory for temporary files. */
const char *directory_temporary(char *const *environment);

#endif
