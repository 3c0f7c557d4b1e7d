#include "timeline/blas_sharing.h"

#include "timeline/unfinished_calls.h"

enum call_kind { SHORT_CALLS, LISTED_CALL, UNFINISHED_CALL };

struct deposit {
    size_t thread;
    struct window window;
    double flops;
    enum call_kind kind;
};

struct sharing {
    struct history *history;
    LIST(size_t) helpers;
    double *weights;
    LIST(struct deposit) deposits;
};

/* The edges of a listed call are known, so all work within them counts except a thread's own
 * calls. Short calls are placed only to within a sample, and so is the help that they get. */
static double helping_cpu_s(const struct thread_history *thread, struct window window,
                            bool is_listed)
{
    double cpu_s = 0;
    for (size_t i = thread_history_seek(thread, window.start_s); i < thread->stretches.count; i++) {
        const struct stretch *stretch = &thread->stretches.at[i];
        if (stretch->window.start_s > window.end_s)
            break;
        cpu_s += stretch->tally.cpu_s * stretch_share(stretch, window) *
                 (is_listed ? 1 - stretch->calling_share : stretch->helping_share);
    }
    return cpu_s;
}

static void share(struct sharing *sharing, size_t caller, double caller_cpu_s, struct window window,
                  double flops, enum call_kind kind)
{
    double total_s = caller_cpu_s, left = flops;
    for (size_t i = 0; i < sharing->helpers.count; i++) {
        size_t helper = sharing->helpers.at[i];
        sharing->weights[i] =
            helper == caller
                ? 0
                : helping_cpu_s(&sharing->history->threads.at[helper], window, kind != SHORT_CALLS);
        total_s += sharing->weights[i];
    }
    for (size_t i = 0; i < sharing->helpers.count; i++)
        if (sharing->weights[i] > 0) {
            double part = flops * sharing->weights[i] / total_s;
            *list_add(&sharing->deposits) =
                (struct deposit){ sharing->helpers.at[i], window, part, kind };
            left -= part;
        }
    if (left > 0)
        *list_add(&sharing->deposits) = (struct deposit){ caller, window, left, kind };
}

static void share_calls_of(struct sharing *sharing, size_t caller)
{
    const struct thread_history *thread = &sharing->history->threads.at[caller];
    list_each (call, thread->log->calls) {
        struct window window = history_window_of_call(sharing->history, call);
        if (call->is_outermost_blas && call->blas_flops && window.end_s >= window.start_s)
            share(sharing, caller, thread_history_tally(thread, window).cpu_s, window,
                  (double)call->blas_flops, LISTED_CALL);
    }
    list_each (credit, thread->log->credits) {
        struct window open = unfinished_call_window(sharing->history, thread, credit);
        double flops = unfinished_call_flops(sharing->history, thread, credit);
        if (flops > 0)
            share(sharing, caller, thread_history_tally(thread, open).cpu_s, open, flops,
                  UNFINISHED_CALL);
    }
    if (!thread->log->totals.short_blas_flops)
        return;

    /* One sample says too little about how much of its interval the calls took. */
    double cpu_s = 0, calling_s = 0;
    list_each (stretch, thread->stretches)
        if (stretch->short_blas_flops > 0) {
            cpu_s += stretch->tally.cpu_s;
            calling_s += stretch->tally.cpu_s * stretch->calling_share;
        }
    double calling_share = calling_s > 0 ? calling_s / cpu_s : 1;
    list_each (stretch, thread->stretches)
        if (stretch->short_blas_flops > 0)
            share(sharing, caller, stretch->tally.cpu_s * calling_share, stretch->window,
                  stretch->short_blas_flops, SHORT_CALLS);
}

/* A thread that mostly makes calls of its own is not at work on the others' in between. */
static bool is_helper(const struct thread_history *thread)
{
    double calling = 0, helping = 0;
    list_each (stretch, thread->stretches) {
        calling += stretch->calling_share;
        helping += stretch->helping_share;
    }
    return helping > calling;
}

void blas_share_flops(struct history *history)
{
    struct sharing sharing = { .history = history };
    if (history->recording->process.flops_mode != FLOPS_BLAS || !history->recording->regions.count)
        return;
    for (size_t i = 0; i < history->threads.count; i++)
        if (is_helper(&history->threads.at[i]))
            *list_add(&sharing.helpers) = i;
    sharing.weights = allocate(sharing.helpers.count, sizeof *sharing.weights);
    for (size_t i = 0; i < history->threads.count; i++)
        share_calls_of(&sharing, i);

    list_each (deposit, sharing.deposits) {
        struct stretch stretch = {
            .window = deposit->window,
            .tally = { .flops = deposit->flops, .flops_source = FLOPS_BY_BLAS },
        };
        stretch.tally.estimated_flops = deposit->kind == UNFINISHED_CALL ? deposit->flops : 0;
        thread_history_add(&history->threads.at[deposit->thread], &stretch);
    }
    list_each (thread, history->threads)
        thread_history_sort(thread);
    free(sharing.helpers.at);
    free(sharing.weights);
    free(sharing.deposits.at);
}
