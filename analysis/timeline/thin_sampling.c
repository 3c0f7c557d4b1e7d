#include "timeline/thin_sampling.h"

static const double tuned_flops_per_s = 3e10; /* of a kernel that ran between two samples */

/* The samples around a region find most of its code. */
static const double enough_for_a_process = 100, enough_for_a_region = 3;

static bool is_in_doubt(const struct history *history, const struct tally *tally, double enough)
{
    const struct process_facts *facts = &history->recording->process;
    return process_counts_code(facts) && facts->flops_mode != FLOPS_COUNTERS &&
           tally->samples < enough &&
           tally->flops < tuned_flops_per_s * tally->cpu_s / (tally->samples + 1);
}

void thin_sampling_mark(struct history *history)
{
    struct tally all = { 0 };
    list_each (thread, history->threads) {
        all.cpu_s += reading_cpu_s(&thread->log->totals.reading);
        all.samples += thread->log->totals.samples;
    }
    if (all.samples >= enough_for_a_process)
        return;
    list_each (thread, history->threads)
        all.flops += thread_history_tally(thread, thread->life).flops;
    history->has_few_samples = is_in_doubt(history, &all, enough_for_a_process);
    list_each (thread, history->threads)
        list_each (stretch, thread->stretches)
            stretch->tally.thinly_sampled_s = history->has_few_samples ? stretch->tally.cpu_s : 0;
}

bool thin_sampling_in_region(const struct history *history, const struct tally *region)
{
    return history->has_few_samples || is_in_doubt(history, region, enough_for_a_region);
}
