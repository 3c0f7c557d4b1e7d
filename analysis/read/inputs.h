/* The record files that the user's paths lead to. */
#ifndef TACHO_READ_INPUTS_H
#define TACHO_READ_INPUTS_H

#include "read/recording.h"

#include <sys/types.h>

#define SAVED_NAMES_FILE "tacho-names.json"

struct input {
    char *path;
    bool was_named;   /* by the user, so it may be a link */
    size_t directory; /* which of those that the user named it is in, from 1; or 0 */
    bool is_left_out; /* it is of another run than the report's */
    int error;        /* of a directory that could not be searched */
    dev_t device;
    ino_t inode;
    size_t bytes;
    uint64_t verified_checksum; /* see parse_recording */
};

struct inputs {
    LIST(struct input) files;
    /* A site's records lie deep among its users' other files, so the search goes further. Below the
     * given directories it goes by name alone, and opens nothing else. */
    bool is_site;
    LIST(char *) directories; /* that the user named */
};

bool inputs_is_record_name(const char *name);

/* Adds a file, or the files of a directory. Returns 0 or an errno. */
int inputs_add(struct inputs *inputs, const char *path);

/* Adds the records that this user's running processes have staged for the directories. */
void inputs_add_staged(struct inputs *inputs);

/* Sorts the files by name, and drops one that two paths lead to. */
void inputs_finish(struct inputs *inputs);

void inputs_free(struct inputs *inputs);

/* How many threads should read the files: one for a few files, and few for large ones. */
size_t inputs_reader_count(const struct inputs *inputs);

/* Returns NULL, or why the file cannot be used; either way the recording must be freed. */
const char *input_read(const struct input *input, struct recording *recording);

/* Reads the header alone. False unless that says which run and job the file is of. */
bool input_read_origin(const struct input *input, struct process_facts *facts);

#endif
