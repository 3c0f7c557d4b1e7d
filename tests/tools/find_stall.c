/* find-stall RECORD...: describes the longest stall of a virtual CPU that the records show, and
 * fails if they show none.
 *
 * The kernel gives a stall to the running thread as stolen time. If another CPU looks at that
 * thread meanwhile, the stall so far becomes the thread's own CPU time, which no tick interrupted.
 */
#include "read/inputs.h"

#include <stdio.h>

enum { LEAST_STALL_NS = 40000000 };

struct stall {
    int64_t ns;
    uint32_t tid;
};

static int64_t user_or_stolen_ns(const struct reading *reading)
{
    return (int64_t)(reading->cpu_ns - reading->system_ns + reading->stolen_ns);
}

static void search_thread(const struct thread_log *log, int64_t interval_ns, struct stall *longest)
{
    struct sample before = { 0 };
    struct sample end = { .reading = log->totals.reading, .samples = log->totals.samples + 1 };
    for (size_t i = 0; i <= log->samples.count; i++) {
        const struct sample *sample = i < log->samples.count ? &log->samples.at[i] : &end;
        int64_t ns = user_or_stolen_ns(&sample->reading) - user_or_stolen_ns(&before.reading) -
                     interval_ns * (sample->samples - before.samples);
        if (ns > longest->ns)
            *longest = (struct stall){ ns, log->totals.tid };
        before = *sample;
    }
}

int main(int argc, char **argv)
{
    struct inputs inputs = { 0 };
    struct stall longest = { 0 };
    for (int i = 1; i < argc; i++)
        inputs_add(&inputs, argv[i]);
    list_each (input, inputs.files) {
        struct recording recording;
        if (!input_read(input, &recording) && recording.process.interval_us)
            list_each (log, recording.threads)
                if (!log->totals.missed_samples)
                    search_thread(log, recording.process.interval_us * INT64_C(1000), &longest);
        recording_free(&recording);
    }
    inputs_free(&inputs);
    if (longest.ns < LEAST_STALL_NS)
        return 1;
    printf("thread %u stalled for %.0f ms\n", longest.tid, (double)longest.ns / 1e6);
    return 0;
}
