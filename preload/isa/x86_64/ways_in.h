/* Finds the ways by which execution can arrive near a function's entry, other than by a call to it.
 * A hook must not overwrite an instruction that one of them leads to. */
#ifndef TACHO_ISA_X86_64_WAYS_IN_H
#define TACHO_ISA_X86_64_WAYS_IN_H

#include "isa/detour.h"

enum { WAYS_BEFORE = 128, WAYS_AFTER = 192 };

struct ways_in {
    struct detour_survey *survey;
    struct span text;
    uintptr_t entry, end; /* end is 0 if unknown */
    uintptr_t gap_before; /* where the padding that leads up to the entry begins, or 0 */
    enum { WAYS_UNTRACED, WAYS_ALL_KNOWN, WAYS_SOME_UNKNOWN } tracing;
    bool is_target[WAYS_BEFORE + WAYS_AFTER];
};

/* Notes the targets of all short jumps nearby, and of the long jumps, calls and address loads
 * within the survey's reach. */
void ways_in_find(struct ways_in *ways);

/* The same without decoding, which is much quicker. It takes every byte that looks like a short
 * jump for one, so it finds ways that do not exist too. */
void ways_in_overestimate(struct ways_in *ways);

/* Follows the function's own jumps and landing pads, into its cold parts however far off they lie,
 * and notes where they lead. False if it has ways that cannot be listed: an indirect jump, as of a
 * switch or a computed goto. */
bool ways_in_are_all_known(struct ways_in *ways);

/* Whether any way noted so far leads to an address from start up to end. */
bool ways_in_lead_to(const struct ways_in *ways, uintptr_t start, uintptr_t end);

#endif
