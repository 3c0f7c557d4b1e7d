/* The clocks of this process, in seconds. */
#ifndef TACHO_UTIL_CLOCK_H
#define TACHO_UTIL_CLOCK_H

#include <math.h>
#include <stdint.h>
#include <time.h>

static inline double clock_seconds(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static inline uint64_t clock_unix_ns(void)
{
    return (uint64_t)(clock_seconds(CLOCK_REALTIME) * 1e9);
}

static inline struct timespec timespec_of(double seconds)
{
    return (struct timespec){ (time_t)seconds, (long)(fmod(seconds, 1) * 1e9) };
}

#endif
