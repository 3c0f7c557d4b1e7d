/* Closing and replacing descriptors as if ours were not there. */
#ifndef TACHO_ENTRY_CLOSES_H
#define TACHO_ENTRY_CLOSES_H

#include <stdbool.h>

/* Whether the program must be told that this descriptor is not open. */
bool closes_must_hide(int fd);

/* Before the program puts a file at this number. */
void closes_make_way(int fd);

/* close_range, with ours left out. */
int closes_range(unsigned first, unsigned last, int flags);

#endif
