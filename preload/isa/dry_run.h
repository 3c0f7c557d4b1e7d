/* Works out what an interrupted thread is about to do, without running or changing anything.
 *
 * From the thread's registers, it follows the integer instructions, those that make a gather's
 * addresses, and comparisons of floats. It reads the memory that they would read. What any other
 * instruction writes is unknown. A branch on an unknown value is taken only if it leads backward.
 */
#ifndef TACHO_ISA_DRY_RUN_H
#define TACHO_ISA_DRY_RUN_H

#include <stdbool.h>
#include <stdint.h>
#include <ucontext.h>

enum { DRY_RUN_SITES = 128, DRY_RUN_ACCESSES = 192, DRY_RUN_OUTCOMES = 64 };

/* A site is an instruction, numbered as it was first met. */
struct dry_run {
    unsigned instructions, sites;
    unsigned effort; /* in instructions decoded, or their like */
    unsigned access_count;
    struct dry_access {
        uintptr_t address;
        uint8_t site; /* the first, if counting has made several copies of its instruction */
        uint8_t bytes;
        bool stores;
    } accesses[DRY_RUN_ACCESSES]; /* in order, without those to the frame */
    struct dry_branch {
        uint64_t taken; /* a bit for each outcome that is known, the latest lowest */
        uint8_t count;
    } branches[DRY_RUN_SITES];
};

/* From a signal handler, once the decoder is loaded. */
void dry_run(const ucontext_t *context, struct dry_run *run);

#endif
