/* What the program's surroundings make unsafe, whatever the settings ask for. */
#ifndef TACHO_RUNTIME_RESTRICTIONS_H
#define TACHO_RUNTIME_RESTRICTIONS_H

/* Once the record is open: takes what is unsafe out of the settings, and notes why. */
void restrictions_apply(void);

#endif
