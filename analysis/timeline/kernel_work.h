/* Gives a thread's time in the kernel to the samples that caused it.
 *
 * A timer that expires in the kernel signals on the way out. So a sample just after a system call
 * stands for that call's time. The rest of the kernel's time is page faults, as far as there were
 * any, and goes to the samples that may have come after one. */
#ifndef TACHO_TIMELINE_KERNEL_WORK_H
#define TACHO_TIMELINE_KERNEL_WORK_H

#include "timeline/history.h"

void kernel_work_place(struct history *history);

/* Adds the I/O that only the kernel counted, whose moment is not known, by the CPU time. */
void kernel_work_add_untimed_io(struct history *history);

#endif
