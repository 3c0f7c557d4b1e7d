/* Keeps the name in a thread's record up to date. Most programs never change one, and asking the
 * kernel is a good part of what a sample or a short thread costs. */
#ifndef TACHO_SAMPLING_THREAD_NAME_H
#define TACHO_SAMPLING_THREAD_NAME_H

#include "sampling/thread_state.h"

/* The program is about to name a thread. */
void thread_names_will_change(void);

/* On the thread itself. */
void thread_name_start(struct thread *thread);

/* On the thread itself. A name can also be changed unseen, as through /proc: only a thorough look
 * finds that. */
void thread_name_refresh(struct record_thread *record, bool thoroughly);

/* From any thread. */
void thread_name_read(struct record_thread *record);

#endif
