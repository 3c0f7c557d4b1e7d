#include "report/functions/footprints.h"

#include "util/pair_map.h"

#include <math.h>

enum { LEAST_ADDRESSES = 8, LEAST_ARRAYS = 3, ADDRESSES_FOR_AN_ARRAY = 8, LINE_BYTES = 64 };

/* Of the cache. Between the two, the evidence says nothing. */
static const double near_footprint = 0.6, far_footprint = 1.2;

static const double many_repeats = 0.5; /* of the addresses */

static int by_value(const void *left, const void *right)
{
    return ORDER(*(const uint64_t *)left, *(const uint64_t *)right);
}

/* Gaps between random points are exponentially distributed, so the narrowest of them hold a known
 * part of the whole. Where many points meet, as in a few entries of a large table, the number of
 * pairs that do so tells more. */
double footprint_bytes(uint64_t *addresses, size_t count)
{
    if (count < LEAST_ADDRESSES)
        return NAN;
    size_t gaps = count - 1, widest = LEAST_ARRAYS + count / ADDRESSES_FOR_AN_ARRAY;
    double bytes = 0, meetings = 0, repeats = 0, left_out = (double)widest / (double)count;
    sort_items(addresses, count, sizeof *addresses, by_value);
    for (size_t i = 1, run = 0; i < count; i++) {
        run = addresses[i] / LINE_BYTES == addresses[i - 1] / LINE_BYTES ? run + 1 : 0;
        meetings += (double)run;
        repeats += run > 0;
    }
    for (size_t i = 0; i < gaps; i++)
        addresses[i] = addresses[i + 1] - addresses[i];
    sort_items(addresses, gaps, sizeof *addresses, by_value);
    for (size_t i = 0; i < gaps - widest; i++)
        bytes += (double)addresses[i];
    bytes /= 1 - left_out + left_out * log(left_out);
    return repeats > many_repeats * (double)count
               ? fmin(bytes, LINE_BYTES * (double)(count * gaps) / 2 / meetings)
               : bytes;
}

/* A last-level cache serves a group of CPUs, and the busy ones among them share it. */
static double cache_bytes_for(const struct report *report, size_t process, double threads)
{
    const struct process_report *facts = &report->processes.at[process];
    double processes_on_host = fmax(ratio((double)report->ranks, (double)report->hosts), 1);
    double sharers = fmin(facts->last_cache_cpus, threads * processes_on_host);
    return facts->last_cache_bytes > 0 && sharers >= 1 ? facts->last_cache_bytes * threads / sharers
                                                       : NAN;
}

static int by_process_then_store(const void *left, const void *right)
{
    const struct touch *a = left, *b = right;
    return a->process != b->process ? ORDER(a->process, b->process)
                                    : ORDER(a->stored_address, b->stored_address);
}

/* In a large array two samples seldom meet in a line. But threads that each skip a part of every
 * line, all over the same stretch, write between each other. */
static bool meet(const struct touch *a, const struct touch *b)
{
    return a->thread != b->thread &&
           (a->stored_address / LINE_BYTES == b->stored_address / LINE_BYTES ||
            (a->leaves_gaps && b->leaves_gaps));
}

/* They are in order of their stores. */
static double share_of_meeting_stores(const struct touch *first, const struct touch *end)
{
    double meetings = 0;
    while (first < end && !first->stored_address)
        first++;
    for (const struct touch *touch = first, *line = first; touch < end; touch++) {
        bool meets = touch > first && meet(touch - 1, touch);
        line =
            line->stored_address / LINE_BYTES == touch->stored_address / LINE_BYTES ? line : touch;
        meetings += meets || (line < touch && meet(line, touch));
    }
    return end - first < LEAST_ADDRESSES ? 0 : meetings / (double)(end - first);
}

static struct footprint footprint_in_process(const struct touch *first, const struct touch *end,
                                             const struct report *report)
{
    LIST(uint64_t) addresses = { 0 };
    struct pair_map threads = { 0 };
    uint32_t number;
    for (const struct touch *touch = first; touch < end; touch++)
        if (touch->address) {
            *list_add(&addresses) = touch->address;
            pair_map_number(&threads, touch->thread, 0, &number);
        }
    double bytes = footprint_bytes(addresses.at, addresses.count);
    double share = bytes / cache_bytes_for(report, first->process, (double)threads.count);
    struct footprint footprint = { bytes / (double)threads.count,
                                   share_of_meeting_stores(first, end),
                                   share > far_footprint ? (double)addresses.count : 0,
                                   share < near_footprint ? (double)addresses.count : 0 };
    free(addresses.at);
    pair_map_free(&threads);
    return footprint;
}

struct footprint footprint_of(touch_list touches, const struct report *report)
{
    size_t best = 0, most = 0;
    list_sort(&touches, by_process_then_store);
    for (size_t first = 0, end = 0; first < touches.count; first = end) {
        while (end < touches.count && touches.at[end].process == touches.at[first].process)
            end++;
        best = end - first > most ? first : best;
        most = end - first > most ? end - first : most;
    }
    return most ? footprint_in_process(&touches.at[best], &touches.at[best + most], report)
                : (struct footprint){ .bytes = NAN };
}
