#include "report/functions/footprints.h"

#include <math.h>

enum { LEAST_ADDRESSES = 8, LEAST_ARRAYS = 3, ADDRESSES_FOR_AN_ARRAY = 8 };

/* Of the cache. Between the two, the evidence says nothing. */
static const double near_footprint = 0.6, far_footprint = 1.2;

struct access {
    uint64_t pc, address;
    size_t thread;
};

static int by_value(const void *left, const void *right)
{
    return ORDER(*(const uint64_t *)left, *(const uint64_t *)right);
}

/* Gaps between random points are exponentially distributed, so the narrowest of them hold a known
 * part of the whole. */
double footprint_bytes(uint64_t *addresses, size_t count)
{
    if (count < LEAST_ADDRESSES)
        return NAN;
    size_t gaps = count - 1, widest = LEAST_ARRAYS + count / ADDRESSES_FOR_AN_ARRAY;
    double bytes = 0, left_out = (double)widest / (double)count;
    sort_items(addresses, count, sizeof *addresses, by_value);
    for (size_t i = 0; i < gaps; i++)
        addresses[i] = addresses[i + 1] - addresses[i];
    sort_items(addresses, gaps, sizeof *addresses, by_value);
    for (size_t i = 0; i < gaps - widest; i++)
        bytes += (double)addresses[i];
    return bytes / (1 - left_out + left_out * log(left_out));
}

/* A last-level cache serves a group of CPUs, and the busy ones among them share it. */
static double cache_bytes_for(const struct process_facts *facts, double threads,
                              double processes_on_host)
{
    double sharers = fmin(facts->last_cache_cpus, threads * processes_on_host);
    return facts->last_cache_kb && sharers >= 1 ? 1024.0 * facts->last_cache_kb * threads / sharers
                                                : NAN;
}

static int by_pc(const void *left, const void *right)
{
    return ORDER(((const struct access *)left)->pc, ((const struct access *)right)->pc);
}

static bool is_before(const void *access, const void *pc)
{
    return ((const struct access *)access)->pc < *(const uint64_t *)pc;
}

struct footprints footprints_open(const struct recording *recording, const struct report *report)
{
    struct footprints footprints = {
        recording, .processes_on_host = fmax(ratio((double)report->ranks, (double)report->hosts), 1)
    };
    for (size_t i = 0; recording->counted_code.count && i < recording->threads.count; i++)
        list_each (sample, recording->threads.at[i].samples)
            if (sample->data_address)
                *list_add(&footprints.accesses) =
                    (struct access){ sample->pc, sample->data_address, i };
    list_sort(&footprints.accesses, by_pc);
    return footprints;
}

void footprints_close(struct footprints *footprints)
{
    free(footprints->accesses.at);
    free(footprints->taken.at);
    pair_map_free(&footprints->threads);
}

static size_t first_from(const struct footprints *footprints, uint64_t pc)
{
    return list_count_before(&footprints->accesses, &pc, is_before);
}

bool footprints_have_any(const struct footprints *footprints, uint64_t start, uint64_t end)
{
    return first_from(footprints, end) > first_from(footprints, start);
}

void footprints_take(struct footprints *footprints, uint64_t start, uint64_t end)
{
    uint32_t number;
    for (size_t i = first_from(footprints, start), last = first_from(footprints, end); i < last;
         i++) {
        *list_add(&footprints->taken) = footprints->accesses.at[i].address;
        pair_map_number(&footprints->threads, footprints->accesses.at[i].thread, 0, &number);
    }
}

void footprints_judge(struct footprints *footprints, double *far_samples, double *near_samples)
{
    double share =
        footprint_bytes(footprints->taken.at, footprints->taken.count) /
        cache_bytes_for(&footprints->recording->process, (double)footprints->threads.count,
                        footprints->processes_on_host);
    *far_samples += share > far_footprint ? (double)footprints->taken.count : 0;
    *near_samples += share < near_footprint ? (double)footprints->taken.count : 0;
    footprints->taken.count = 0;
    pair_map_free(&footprints->threads);
}
