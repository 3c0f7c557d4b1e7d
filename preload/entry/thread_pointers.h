/* Counted code finds its counters through the thread pointer, so it must go before the program
 * gives a thread a pointer of its own. */
#ifndef TACHO_ENTRY_THREAD_POINTERS_H
#define TACHO_ENTRY_THREAD_POINTERS_H

void thread_pointer_will_change(void);

/* With the number and the first argument of any system call. */
void thread_pointers_watch(long number, long first);

#endif
