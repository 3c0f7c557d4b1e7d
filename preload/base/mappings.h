/* What the kernel says of our address space: the only account that is right however the program
 * changed it. Safe in a signal handler, but each question holds a descriptor for a moment. */
#ifndef TACHO_BASE_MAPPINGS_H
#define TACHO_BASE_MAPPINGS_H

#include "base/span.h"

#include <sys/ioctl.h>

/* PROCMAP_QUERY, from Linux 6.11. */
struct mappings_query {
    uint64_t size, flags, address, start, end, permissions, unused[7];
};
#define MAPPINGS_QUERY _IOWR('f', 17, struct mappings_query)

struct mapping {
    struct span pages;
    int protection;
    bool is_shared;
};

/* A descriptor for the next function, or a negative errno. */
long mappings_open(void);

/* Reads on in that file and visits the mappings, in order of address, until a visit returns false.
 */
void mappings_each(long file, bool (*visit)(const struct mapping *mapping, void *context),
                   void *context);

/* The pages around an address, within the bounds, that are mapped as its own is. They are none if
 * it is not mapped. False if the kernel cannot be asked, as without /proc. */
bool mapping_around(struct span bounds, uintptr_t address, struct mapping *found);

/* From now on that reads the file, and makes no ioctl call. */
void mappings_forgo_query(void);

#endif
