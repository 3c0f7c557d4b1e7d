/* A library whose function works for 0.1 s. ENTRY names it, so that it can be built many times. */
#include "../common/spin.h"

#ifndef ENTRY
#define ENTRY shared_work
#endif

void *ENTRY(void *argument);

void *ENTRY(void *argument)
{
    spin(0.1);
    return argument;
}
