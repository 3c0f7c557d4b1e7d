#include "check/load/capacity.h"

#include "check/load/team.h"
#include "check/node/memory_room.h"
#include "findings/codes.h"
#include "util/strings.h"

#include <errno.h>
#include <math.h>
#include <string.h>

enum { MAX_LOOPS = 2 * WIDTHS, MAX_ROUNDS = 16, CORE_PASSES = 3 };

/* Each loop gets some trial rounds, and the fastest then gets those that count. */
struct schedule {
    int trials, rounds;
    double round_s;
    double quantile; /* of the rounds' rates, which is the result */
};

/* Inside a core nothing but a disturbance changes the rate, so the best round counts. The rate of
 * main memory goes both ways. */
static const struct schedule for_core = { 1, 4, 0.005, 1 };
static const struct schedule for_memory = { 2, MAX_ROUNDS, 0.01, 0.75 };
static const struct schedule for_numa_node = { 1, 6, 0.01, 0.75 };

/* The three arrays together, as multiples of the caches. The first is STREAM's rule. */
static const double wanted_caches = 12, least_caches = 4;
static const double least_wanted_bytes = 200e6, most_wanted_bytes_a_core = 1e9;
static const double least_bytes_a_core = 4e6, unknown_cache_bytes = 64e6;
static const double usable_room = 0.5;   /* of the memory that is left */
static const double least_on_cpu = 0.75; /* of a round; with less, the roofs are rough */

struct survey {
    struct memory_room room;
    finding_list *findings;
};

struct loops {
    struct team_loop at[MAX_LOOPS];
    size_t count;
};

static struct loops triads_and(enum stream_kind other)
{
    struct loops loops = { .count = 0 };
    for (enum width width = 0; width < WIDTHS; width++)
        if (stream_kernel(STREAM_TRIAD, width)) {
            loops.at[loops.count++].stream = stream_kernel(STREAM_TRIAD, width);
            loops.at[loops.count++].stream = stream_kernel(other, width);
        }
    return loops;
}

static struct team_loop fastest_of(struct team *team, const struct loops *loops,
                                   const struct schedule *schedule)
{
    struct team_loop fastest = loops->at[0];
    double best = 0;
    for (size_t i = 0; loops->count > 1 && i < loops->count * (size_t)schedule->trials; i++) {
        struct team_loop loop = loops->at[i % loops->count];
        double rate = team_run_round(team, loop, schedule->round_s).rate;
        fastest = rate > best ? loop : fastest;
        best = fmax(best, rate);
    }
    return fastest;
}

static int by_rate(const void *left, const void *right)
{
    const struct round_result *a = left, *b = right;
    return ORDER(a->rate, b->rate);
}

static struct round_result run_rounds(struct team *team, struct team_loop loop,
                                      const struct schedule *schedule)
{
    struct round_result results[MAX_ROUNDS];
    for (int i = 0; i < schedule->rounds; i++)
        results[i] = team_run_round(team, loop, schedule->round_s);
    sort_items(results, (size_t)schedule->rounds, sizeof *results, by_rate);
    return results[(int)(schedule->quantile * (schedule->rounds - 1))];
}

/* `bytes` is the size of all the cores' arrays together. */
static double measure(const struct survey *survey, const char *what, core_places cores,
                      double bytes, const struct loops *loops, const struct schedule *schedule)
{
    if (bytes > usable_room * survey->room.bytes) {
        findings_add(survey->findings, FINDING_NO_ROOF,
                     "The rate of %s is n/a: it needs %.0f MB free, and %s leaves %.0f MB. Run the "
                     "check with more memory.",
                     what, ceil(bytes / usable_room / 1e6), survey->room.limit,
                     floor(survey->room.bytes / 1e6));
        return NAN;
    }
    struct team *team = team_start(cores, bytes / STREAM_ARRAYS / (double)cores.count);
    if (!team) {
        findings_add(survey->findings, FINDING_NO_ROOF,
                     "The rate of %s is n/a: its threads or its %.0f MB were refused (%s). Look at "
                     "ulimit -a.",
                     what, ceil(bytes / 1e6), strerror(errno));
        return NAN;
    }
    struct round_result result = run_rounds(team, fastest_of(team, loops, schedule), schedule);
    team_stop(team);
    if (cores.count > 1 && result.on_cpu < least_on_cpu)
        findings_add(survey->findings, FINDING_ROUGH_ROOFS,
                     "Other work kept the cores from loading main memory all at once, so its "
                     "bandwidth is rough. Check again when the node is idle.");
    return result.rate;
}

static void raise_roof(struct roofs *roofs, enum roof roof, double rate)
{
    roofs->rates[roof] = fmax(roofs->rates[roof], rate);
}

static void measure_peaks(const struct survey *survey, core_places core, struct roofs *roofs)
{
    for (enum width width = 0; width < WIDTHS; width++) {
        struct loops only = { { { .arithmetic = peak_kernel(width) } }, 1 };
        enum roof roof = ROOF_SCALAR + width;
        char *what = string_format("the %s", roof_titles[roof]);
        if (only.at->arithmetic)
            raise_roof(roofs, roof, measure(survey, what, core, 0, &only, &for_core));
        free(what);
    }
}

/* The data must be well inside the cache, and too large for the level below it. It stays small,
 * since a virtual machine is told of the whole of a cache that it shares. */
static double bytes_to_test(const struct data_cache *caches, int level)
{
    double size = caches[level].bytes, below = level ? caches[level - 1].bytes : 0;
    return below ? fmin(sqrt(size * below), 6 * below) : size / 2;
}

static void measure_caches(const struct survey *survey, core_places core, struct roofs *roofs)
{
    struct loops loops = triads_and(STREAM_LOADS);
    if (!topology_cache_bytes(core))
        findings_add(survey->findings, FINDING_NO_ROOF,
                     "The caches' rates are n/a, since /sys/devices/system/cpu does not give their "
                     "sizes; main memory was measured as if they held %.0f MB. Try outside any "
                     "container or virtual machine.",
                     unknown_cache_bytes / 1e6);
    for (int level = 0; level <= ROOF_L3 - ROOF_L1; level++) {
        char *what = string_format("the %s", roof_titles[ROOF_L1 + level]);
        if (core.at->caches[level].bytes)
            raise_roof(roofs, ROOF_L1 + level,
                       measure(survey, what, core, bytes_to_test(core.at->caches, level), &loops,
                               &for_core));
        free(what);
    }
}

static struct bandwidth measure_memory(const struct survey *survey, core_places cores,
                                       const struct schedule *schedule)
{
    struct loops loops = triads_and(STREAM_UNCACHED_TRIAD);
    double known = topology_cache_bytes(cores), caches = known ? known : unknown_cache_bytes;
    double count = (double)cores.count;
    double wanted =
        fmin(fmax(wanted_caches * caches, least_wanted_bytes), most_wanted_bytes_a_core * count);
    double least = fmax(least_caches * caches, least_bytes_a_core * count);
    double bytes = fmax(least, fmin(wanted, usable_room * survey->room.bytes));
    char *what = string_format("main memory on %zu core%s", cores.count, count > 1 ? "s" : "");
    struct bandwidth result = { measure(survey, what, cores, bytes, &loops, schedule),
                                cores.count };
    free(what);
    return result;
}

static void measure_numa_nodes(const struct survey *survey, core_places cores,
                               struct capacity *capacity)
{
    int last = 0;
    list_each (core, cores)
        last = core->numa_node > last ? core->numa_node : last;
    for (int node = 0; node <= last; node++) {
        core_places own = { 0 };
        list_each (core, cores)
            if (core->numa_node == node)
                *list_add(&own) = *core;
        if (own.count)
            *list_add(&capacity->numa_nodes) =
                (struct numa_bandwidth){ node, own.count == cores.count
                                                   ? capacity->whole
                                                   : measure_memory(survey, own, &for_numa_node) };
        free(own.at);
    }
}

struct capacity capacity_measure(const char *root, cpu_list cpus, finding_list *findings)
{
    struct survey survey = { memory_room(root), findings };
    struct capacity capacity = { .roofs = roofs_unmeasured() };
    core_places cores = topology_of(root, cpus), first = { cores.at, 1, 1 };

    /* A busy sibling thread can outlast one roof's rounds, so each roof gets several turns. */
    for (int pass = 0; pass < CORE_PASSES; pass++) {
        measure_peaks(&survey, first, &capacity.roofs);
        measure_caches(&survey, first, &capacity.roofs);
    }
    struct bandwidth alone = measure_memory(&survey, first, &for_memory);
    capacity.whole = cores.count > 1 ? measure_memory(&survey, cores, &for_memory) : alone;
    measure_numa_nodes(&survey, cores, &capacity);
    capacity.roofs.rates[ROOF_MEMORY] = alone.gb_per_s;
    if (cores.count > 1)
        capacity.roofs.rates[ROOF_MEMORY_SHARE] = capacity.whole.gb_per_s / (double)cores.count;
    free(cores.at);
    return capacity;
}
