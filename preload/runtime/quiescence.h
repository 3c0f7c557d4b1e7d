/* Waits until no other thread can be in code of ours that has been retired.
 *
 * That code makes no system call, so a thread that sleeps is not in it. A thread that runs is taken
 * out of a copy by its next sample, and passes through a thunk at once. */
#ifndef TACHO_RUNTIME_QUIESCENCE_H
#define TACHO_RUNTIME_QUIESCENCE_H

/* With no lock held. It gives up after a second, since a thread may have been stopped. */
void quiescence_wait(void);

#endif
