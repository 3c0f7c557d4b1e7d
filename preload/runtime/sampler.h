/* What happens each time a thread's timer fires. */
#ifndef TACHO_RUNTIME_SAMPLER_H
#define TACHO_RUNTIME_SAMPLER_H

/* From process_run. */
void sampler_start(void);

#endif
