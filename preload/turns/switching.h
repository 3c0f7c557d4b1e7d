/* Takes the patches of the resting blocks out for a bare turn, and puts them back.
 *
 * This writes to libraries that the calling thread is not running in, so none may be unloaded
 * meanwhile. dlclose waits for a switch, and no switch begins during it. A library that binds to
 * the C library's own dlclose passes us by, and is noticed only by the loader's state. */
#ifndef TACHO_TURNS_SWITCHING_H
#define TACHO_TURNS_SWITCHING_H

#include <stdbool.h>

/* With the global lock. False if it must be tried later; otherwise switching_end must follow. */
bool switching_begin(void);
void switching_end(void);

/* Between those. Code that may no longer be patched is retired. */
void switching_rest(bool rests);

/* While the patches are in: tries to patch the blocks that would be progress points. Returns
 * whether there are new ones. */
bool switching_add_points(void);

/* Around dlclose, with no lock. */
void switching_pause(void);
void switching_resume(void);

void switching_after_fork(void);

#endif
