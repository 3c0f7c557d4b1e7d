/* What happens each time a thread's timer fires. */
#ifndef TACHO_SAMPLING_SAMPLER_H
#define TACHO_SAMPLING_SAMPLER_H

/* From process_run, at the start. */
void sampler_start(void);

#endif
