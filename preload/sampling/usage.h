/* The process's resident memory, and the I/O that bypasses the calls which waits/ times.
 *
 * /proc/PID/io would not do: it gains the traffic of each child that is reaped. A thread's own file
 * does not, but it lasts through an exec, and it counts our reads too. Both are taken off. */
#ifndef TACHO_SAMPLING_USAGE_H
#define TACHO_SAMPLING_USAGE_H

#include "sampling/thread_state.h"

/* At the start of a record, and at its end once every thread is finished. */
void usage_begin(void);
void usage_finish(void);

/* For a thread whose counts in the kernel did not begin at zero. */
void usage_start_thread(struct thread *thread);

/* From any thread. */
void usage_finish_thread(struct thread *thread);

/* With getrusage's peak, which is the present size whenever it has just risen. */
void usage_notice_peak(uint32_t max_rss_kb);

/* From a sample: reads the resident size, a few times a second. */
void usage_sample(uint64_t now_ns);

/* A file that we open takes the lowest free descriptor for a moment. A program that counts on
 * getting that one has just closed it, so a sample opens no file if another thread may have. */
void usage_notice_close(void);
bool usage_may_open_file(void);

#endif
