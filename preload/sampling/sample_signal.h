/* The signal that brings samples.
 *
 * It is the one that glibc keeps for carrying setuid to all threads. glibc leaves it out of every
 * mask, wait and handler that a program can ask for, so the program cannot see or disturb it and
 * gives up no signal of its own. glibc's own uses are passed on to glibc's handler. */
#ifndef TACHO_SAMPLING_SAMPLE_SIGNAL_H
#define TACHO_SAMPLING_SAMPLE_SIGNAL_H

#include "base/signals.h"

#include <ucontext.h>

enum { SAMPLE_SIGNAL = 33 };

/* The thread pointer may be any when on_sample is called, so it is told the thread's index. */
typedef void sample_fn(ucontext_t *context, unsigned thread_index);
void sample_signal_install(sample_fn *on_sample);
bool sample_signal_is_installed(void);

/* From 2.34, glibc installs its handler when the process first starts a thread: call this after
 * anything that may have done so. Before, libpthread has installed it by the time that we start. */
void sample_signal_reclaim(void);

/* rt_sigaction on our signal, by a program that goes round glibc: our handler stays. */
void sample_signal_change_action(const struct kernel_action *wanted,
                                 struct kernel_action *previous);

/* What a timer must send for that thread to take a sample. */
struct sigevent sample_signal_event(pid_t tid, unsigned thread_index);

#endif
