/* Copies into the record the symbols of the functions on the samples' stacks. The command saves
 * fuller names at its first report, but it may never see the files: they can be in a container, or
 * be rebuilt before then.
 *
 * Of a launch, only ranks 0 and 1 do this, as a master and a worker. Rank 0 takes every symbol of
 * a program that has few, for the sake of the other ranks. */
#ifndef TACHO_STORE_SAMPLED_SYMBOLS_H
#define TACHO_STORE_SAMPLED_SYMBOLS_H

#include <stdint.h>

/* One symbol, at an address as the record holds it. Safe in a signal handler. */
void sampled_symbols_add(const char *name, uint64_t start, uint64_t size);

/* At exit, once the record has its end time. It leaves out a file whose symbols would take long to
 * read, for a process of that length. */
void sampled_symbols_record(void);

#endif
