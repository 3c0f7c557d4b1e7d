/* Reads the record of a running process again and again, at a cost that does not grow with its age.
 * Each look leaves out the threads that had ended, and the samples and calls that are old. Of
 * waits and stacks it has only those that are open. */
#ifndef TACHO_READ_FOLLOWER_H
#define TACHO_READ_FOLLOWER_H

#include "read/recording.h"

struct follower;

/* Of a process that started after since_ns, nothing is old at the first look. */
struct follower *follower_create(const char *path, uint64_t since_ns);

/* Returns NULL, or why the file cannot be used; either way the recording must be freed. */
const char *follower_look(struct follower *follower, struct recording *recording);

void follower_free(struct follower *follower);

#endif
