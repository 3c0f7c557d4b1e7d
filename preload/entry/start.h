#ifndef TACHO_ENTRY_START_H
#define TACHO_ENTRY_START_H

/* Starts recording unless that was already tried. Libraries create threads before our constructor
 * runs, so whatever can lead to a new thread calls this first. */
void start_once(void);

#endif
