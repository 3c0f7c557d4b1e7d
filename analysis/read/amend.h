/* What only an outsider can know of a process: when it was killed, and when it was stopped. */
#ifndef TACHO_READ_AMEND_H
#define TACHO_READ_AMEND_H

#include "read/recording.h"

struct amendment {
    const char *run, *batch_job; /* only their records get the rest; either may be NULL */
    uint64_t gone_by_unix_ns;    /* a moment just after their processes ended, or 0 */
    struct stop stops[MAX_STOPS];
};

/* Writes these into a record of a process of this host that has gone, with the time of death that
 * the file's date gives: a copy would lose that. It leaves any other file alone. */
void amend_record(const char *path, const struct amendment *amendment);

/* For the reader: the time of death by the date of this open record, or 0. */
struct record_header;
uint64_t amend_death_by_date(int fd, const struct record_header *header);

#endif
