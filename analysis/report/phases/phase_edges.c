#include "report/phases/phase_edges.h"

#include <string.h>

enum { PAGE_SHIFT = 12, PAGE_SLOTS = 1 << 16, IN_SOLVE = 1, ELSEWHERE = 2 };

void phase_edges_note_code(const struct thread_history *thread, struct window window,
                           uint64_t *pages, size_t count)
{
    double width_s = window_length(window) / (double)count;
    list_each (stretch, thread->stretches) {
        struct window inside = window_overlap(stretch->window, window);
        if (!stretch->sample || stretch->tally.kind_s[CODE_SPIN] > 0 || window_length(inside) <= 0)
            continue;
        for (size_t i = (size_t)((inside.start_s - window.start_s) / width_s + 0.5);
             i < count && window.start_s + ((double)i + 0.5) * width_s < inside.end_s; i++)
            pages[i] = stretch->sample->pc >> PAGE_SHIFT;
    }
}

/* For each page, whether it ran in a compute phase, and whether it ran far from any. */
static uint8_t *classify_pages(const bool *computes, const uint64_t *pages, size_t count,
                               size_t reach)
{
    uint8_t *uses = allocate(PAGE_SLOTS, 1);
    for (size_t i = 0; i < count; i++) {
        size_t first = i > reach ? i - reach : 0, end = i + reach < count ? i + reach + 1 : count;
        if (pages[i] && computes[i])
            uses[pages[i] % PAGE_SLOTS] |= IN_SOLVE;
        else if (pages[i] && !memchr(computes + first, true, end - first))
            uses[pages[i] % PAGE_SLOTS] |= ELSEWHERE;
    }
    return uses;
}

void phase_edges_extend(bool *computes, const uint64_t *pages, const double *votes, size_t count,
                        size_t reach)
{
    uint8_t *uses = classify_pages(computes, pages, count, reach);
    bool *before = memcpy(allocate(count, sizeof *before), computes, count * sizeof *before);

    /* Stepping down is adding SIZE_MAX, and a step past either end leaves the range. */
    for (size_t edge = 0; edge < count; edge++)
        for (int side = 0; before[edge] && side < 2; side++) {
            size_t step = side ? 1 : SIZE_MAX, at = edge + step, last_own = edge;
            for (size_t gone = 0; gone < reach && at < count && !before[at] &&
                                  !(uses[pages[at] % PAGE_SLOTS] & ELSEWHERE);
                 gone++, at += step)
                if (uses[pages[at] % PAGE_SLOTS] & IN_SOLVE || votes[at] > 0)
                    last_own = at;
            /* The edge moves only if the search met code that the rest of the run uses. Otherwise
             * nothing shows where the solve ends. */
            if (at >= count || before[at] || !(uses[pages[at] % PAGE_SLOTS] & ELSEWHERE))
                continue;
            for (; last_own != edge; last_own -= step)
                computes[last_own] = true;
        }
    free(before);
    free(uses);
}
