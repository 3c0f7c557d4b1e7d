/* Finds a core's stops without counters. A chain of instructions that lasts microseconds fits
 * between two stops, as the clock probe's does. A long one takes them in, and so runs slower. */
#ifndef TACHO_CHECK_LOAD_CHAIN_H
#define TACHO_CHECK_LOAD_CHAIN_H

/* Returns the speed of a chain of a million cycles over that of short ones just before and after
 * it. That is NAN if they were disturbed, or if the CPU's timer is too coarse for them. */
double chain_duty(void);

#endif
