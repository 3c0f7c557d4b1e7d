#include "timeline/window.h"

#include <math.h>

struct window window_hull(struct window a, struct window b)
{
    return (struct window){ fmin(a.start_s, b.start_s), fmax(a.end_s, b.end_s) };
}

double windows_overlap_s(const window_list *windows, struct window window)
{
    double shared_s = 0;
    list_each (other, *windows)
        shared_s += window_length(window_overlap(*other, window));
    return shared_s;
}

static int by_start(const void *a, const void *b)
{
    return ORDER(((const struct window *)a)->start_s, ((const struct window *)b)->start_s);
}

double windows_unite(window_list *windows)
{
    size_t kept = 0;
    double covered_s = 0;
    list_sort(windows, by_start);
    list_each (window, *windows)
        if (kept && window->start_s <= windows->at[kept - 1].end_s)
            windows->at[kept - 1] = window_hull(windows->at[kept - 1], *window);
        else
            windows->at[kept++] = *window;
    windows->count = kept;
    list_each (window, *windows)
        covered_s += window_length(*window);
    return covered_s;
}
