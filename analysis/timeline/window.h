/* Stretches of time, in seconds. One that ends before it starts is empty. */
#ifndef TACHO_TIMELINE_WINDOW_H
#define TACHO_TIMELINE_WINDOW_H

#include "util/list.h"

struct window {
    double start_s, end_s;
};

typedef LIST(struct window) window_list;

static inline double window_length(struct window window)
{
    return window.end_s > window.start_s ? window.end_s - window.start_s : 0;
}

/* Inline and without fmax, since a merge does this several times for each sample. */
static inline struct window window_overlap(struct window a, struct window b)
{
    return (struct window){ a.start_s > b.start_s ? a.start_s : b.start_s,
                            a.end_s < b.end_s ? a.end_s : b.end_s };
}

/* The smallest window that holds both. */
struct window window_hull(struct window a, struct window b);

/* The time that the window shares with those of the list, which do not overlap each other. */
double windows_overlap_s(const window_list *windows, struct window window);

/* The share of the first that lies in the second. One with no length lies in it or not. */
static inline double window_share(struct window own, struct window window)
{
    if (own.start_s >= window.start_s && own.end_s <= window.end_s)
        return 1;
    double shared = window_length(window_overlap(own, window));
    return shared > 0 ? shared / window_length(own) : 0;
}

/* Joins the windows that overlap, and returns the time that they cover. */
double windows_unite(window_list *windows);

#endif
