/* Turns a Python frame into a function and a line, and records each function's names once.
 *
 * A code object can be freed, and another made at its address. So an answer is remembered by what
 * the object holds. It is safe in signal handlers on many threads at once, and takes no lock. */
#ifndef TACHO_PYTHON_PLACES_H
#define TACHO_PYTHON_PLACES_H

#include "python/frames.h"

#define PLACE_UNKNOWN UINT64_MAX

/* The address of a FRAME_PYTHON. It is 0 for a frame that Python would not show or that holds no
 * code, and PLACE_UNKNOWN if there is no room or credit for the answer. */
uint64_t python_place_of(struct python_reader *reader, const struct python_frame *frame);

/* The same, but it may be the answer for what lay at those addresses earlier in the same period,
 * which saves reading the code. */
uint64_t python_recent_place_of(struct python_reader *reader, const struct python_frame *frame,
                                uint64_t period);

void python_places_after_fork(void);

#endif
