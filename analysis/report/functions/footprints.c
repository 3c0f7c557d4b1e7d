#include "report/functions/footprints.h"

#include <math.h>

enum { LEAST_ADDRESSES = 8, LEAST_ARRAYS = 3, ADDRESSES_FOR_AN_ARRAY = 8 };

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

struct footprint *footprints_of(const struct recording *recording, double processes_on_host)
{
    struct footprint *footprints = allocate(recording->counted_code.count, sizeof *footprints);
    LIST(struct access) accesses = { 0 };
    for (size_t i = 0; recording->counted_code.count && i < recording->threads.count; i++)
        list_each (sample, recording->threads.at[i].samples)
            if (sample->data_address)
                *list_add(&accesses) = (struct access){ sample->pc, sample->data_address, i };
    list_sort(&accesses, by_pc);

    uint64_t *addresses = allocate(accesses.count, sizeof *addresses);
    size_t *last_seen_in = allocate(recording->threads.count, sizeof *last_seen_in);
    for (size_t i = 0; i < recording->counted_code.count; i++) {
        const struct counted_code *code = &recording->counted_code.at[i];
        size_t count = 0, threads = 0;
        for (size_t at = list_count_before(&accesses, &code->start, is_before);
             at < accesses.count && accesses.at[at].pc < code->end; at++) {
            addresses[count++] = accesses.at[at].address;
            threads += last_seen_in[accesses.at[at].thread] != i + 1;
            last_seen_in[accesses.at[at].thread] = i + 1;
        }
        double cache = cache_bytes_for(&recording->process, (double)threads, processes_on_host);
        footprints[i] =
            (struct footprint){ (double)count, footprint_bytes(addresses, count) / cache };
    }
    free(last_seen_in);
    free(addresses);
    free(accesses.at);
    return footprints;
}
