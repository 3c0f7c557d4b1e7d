/* Records the libraries that samples land in, so that a report can name the code.
 *
 * One library can take the place of another. So each module has a number, which the record holds
 * in the top 16 bits of every address in that module. */
#ifndef TACHO_STORE_MODULES_SEEN_H
#define TACHO_STORE_MODULES_SEEN_H

#include <limits.h>
#include <stdint.h>

/* Returns the address as the record is to hold it, which is unchanged if it is in no module.
 * Safe in a signal handler, for an address that the calling thread is running at. */
uint64_t modules_seen_add(uintptr_t pc);

/* The same, and quicker, where the module's key is known. */
uint64_t modules_seen_add_by_key(uintptr_t pc, uint64_t key);

/* The address in the process, for one that the record holds. */
uintptr_t modules_seen_address(uint64_t recorded);

/* A path that opens the program. */
const char *modules_program_file(void);

/* The path by which a report, made in any directory, finds the file. It may be in the buffer. */
const char *modules_whole_path(const char *file, char buffer[PATH_MAX]);

void modules_seen_after_fork(void);

#endif
