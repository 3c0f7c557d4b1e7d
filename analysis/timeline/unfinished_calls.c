#include "timeline/unfinished_calls.h"

#include <math.h>

/* Much shorter calls say little of a long one's rate. */
static const double least_mean_call_s = 1e-3, least_share_of_length = 0.01;

/* A caller that is on its CPU for less of its calls sleeps while other threads work. */
static const double least_running_share = 0.1;

struct window unfinished_call_window(const struct history *history,
                                     const struct thread_history *thread,
                                     const struct credit *credit)
{
    if (isnan(credit->open_since_s))
        return (struct window){ 0, 0 };
    return (struct window){ history_time_of_offset(history, credit->open_since_s),
                            thread->log->totals.has_ended ? thread->life.end_s
                                                          : history->life.end_s };
}

/* It goes by CPU time where it can, since a job may have been suspended or crowded. */
double unfinished_call_flops(const struct history *history, const struct thread_history *thread,
                             const struct credit *credit)
{
    struct window open = unfinished_call_window(history, thread, credit);
    if (window_length(open) <= 0 || !credit->open_flops || credit->calls < 2 ||
        history->recording->process.flops_mode != FLOPS_BLAS)
        return 0;
    double mean_call_s = credit->inside_s / (double)(credit->calls - 1);
    if (mean_call_s < fmin(least_mean_call_s, least_share_of_length * window_length(open)))
        return 0;
    double running_s = credit->inside_s - credit->off_cpu_s;
    double length = running_s > least_running_share * credit->inside_s
                        ? thread_history_tally(thread, open).cpu_s / running_s
                        : window_length(open) / credit->inside_s;
    return fmin(length * (double)credit->blas_flops, (double)credit->open_flops);
}
