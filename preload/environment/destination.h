/* Chooses the directory for this process's record, and passes the choice on to its children. */
#ifndef TACHO_ENVIRONMENT_DESTINATION_H
#define TACHO_ENVIRONMENT_DESTINATION_H

#include "shared/record.h"

#include <stdbool.h>

/* Fills in the header's run, job and rank, and opens the store. */
bool destination_open(struct record_header *header);

/* In a new child, while it has one thread and its signals are blocked: opens its own record. */
bool destination_reopen_after_fork(const struct record_header *header);

/* Where the first process chose the directory or the run's name, it adds them to its environment.
 * The C library must have set environ by now. */
void destination_export(void);

/* Copies a closed record from node-local storage to the output directory, if it was kept there. */
void destination_deliver(void);

#endif
