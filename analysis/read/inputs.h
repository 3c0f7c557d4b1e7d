/* The record files that the user's paths lead to. */
#ifndef TACHO_READ_INPUTS_H
#define TACHO_READ_INPUTS_H

#include "read/recording.h"

#include <sys/types.h>

struct input {
    char *path;
    bool was_named; /* by the user, so it may be a link */
    int error;      /* of a directory that could not be searched */
    dev_t device;
    ino_t inode;
    uint64_t verified_checksum; /* see parse_recording */
};

struct inputs {
    LIST(struct input) files;
};

/* Adds a file, or the files of a directory. Returns 0 or an errno. */
int inputs_add(struct inputs *inputs, const char *path);

/* Sorts them by name, and drops a file that two paths lead to. */
void inputs_finish(struct inputs *inputs);

void inputs_free(struct inputs *inputs);

/* Returns NULL, or why the file cannot be used; either way the recording must be freed. */
const char *input_read(const struct input *input, struct recording *recording);

#endif
