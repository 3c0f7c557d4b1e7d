/* Finds the caller of code that has no unwind table. README.md in this folder says how. */
#ifndef TACHO_UNWIND_GUESS_H
#define TACHO_UNWIND_GUESS_H

#include "unwind/frame.h"

/* Moves the walk on. False, with its frame unchanged, if there is no likely caller. */
bool guess_caller(struct walk *walk);

/* A chain of frame pointers ends in 0, as a goroutine's does. */
bool guess_is_end_of_chain(struct walk *walk);

#endif
