#include "report/regions/regions.h"

#include "findings/codes.h"
#include "report/regions/region_rows.h"
#include "symbols/display_name.h"
#include "util/strings.h"

#include <math.h>
#include <search.h>
#include <string.h>

struct merged_region {
    char *name;
    size_t index;
    double wall_sum_s, longest_s;
    window_list extents;
};

struct regions {
    struct report *report;
    void *by_name;
    LIST(struct merged_region *) merged;
};

struct regions *regions_create(struct report *report)
{
    struct regions *regions = allocate(1, sizeof *regions);
    regions->report = report;
    return regions;
}

static int by_name(const void *a, const void *b)
{
    return strcmp(((const struct merged_region *)a)->name, ((const struct merged_region *)b)->name);
}

static struct merged_region *find_region(const struct regions *regions, const char *bytes)
{
    struct merged_region key = { .name = string_from_bytes(bytes) };
    struct merged_region **found = tfind(&key, &regions->by_name, by_name);
    free(key.name);
    return found ? *found : NULL;
}

static struct merged_region *add_region(struct regions *regions, const char *bytes, bool is_blas)
{
    char *name = string_from_bytes(bytes);
    struct merged_region *merged = allocate(1, sizeof *merged);
    *merged = (struct merged_region){ .name = name, .index = regions->merged.count };
    *list_add(&regions->merged) = merged;
    *list_add(&regions->report->regions) = (struct region_report){
        .name = name, .is_blas = is_blas, .display_name = display_name_of_hook(bytes, is_blas)
    };
    must_exist(tsearch(merged, &regions->by_name, by_name));
    return merged;
}

static bool is_openmp_bodies(const char *name)
{
    size_t length = strlen(name), suffix = strlen(OPENMP_BODIES_SUFFIX);
    return length > suffix && !strcmp(name + length - suffix, OPENMP_BODIES_SUFFIX);
}

/* The name that a recorded region is reported under, allocated, or NULL if it is left out. A
 * function's OpenMP bodies stand in for it only if it was never called, having been inlined. */
static char *reported_name(const struct recording *recording, size_t id)
{
    const char *recorded = recording->regions.at[id].name;
    if (!recorded || !is_openmp_bodies(recorded))
        return string_copy(recorded);
    char *name = must_exist(strndup(recorded, strlen(recorded) - strlen(OPENMP_BODIES_SUFFIX)));
    list_each (region, recording->regions)
        if (region->name && !strcmp(region->name, name)) {
            free(name);
            return NULL;
        }
    return name;
}

/* Every thread of a team enters a body, and together they make one call. */
static void count_teams(struct regions *regions, const char *name, const struct region_uses *uses,
                        struct region_rows *rows)
{
    enum { NAME_COLUMNS = 100 };
    double most = 0;
    list_each (use, uses->credits)
        most = fmax(most, (double)use->credit->calls);
    rows->calls = fmin(rows->calls, most);
    char *whole = display_name_of(name), *shown = display_name_fitted(whole, NAME_COLUMNS);
    findings_add(&regions->report->findings, FINDING_SYMBOL_SPLIT,
                 "%s was inlined, so its region holds only its OpenMP constructs, and each of "
                 "those counts as a call.",
                 shown);
    free(whole);
    free(shown);
}

static void merge(struct regions *regions, const char *name, bool is_blas,
                  const struct region_rows *rows, const size_t *report_threads)
{
    struct merged_region *known = find_region(regions, name);
    struct merged_region *merged = known ? known : add_region(regions, name, is_blas);
    struct region_report *region = &regions->report->regions.at[merged->index];
    region->row.is_sampled = true;
    region->calls += rows->calls;
    merged->wall_sum_s += rows->wall_s;
    merged->longest_s = fmax(merged->longest_s, rows->wall_s);
    *list_add(&merged->extents) = rows->extent;
    list_each (row, rows->threads) {
        if (report_threads[row->thread] == SIZE_MAX)
            continue;
        *list_add(&region->threads) =
            (struct thread_row){ report_threads[row->thread], row->row, row->inside_s };
        tally_add(&region->row.tally, &row->row.tally, 1);
    }
}

void regions_list_calls(struct regions *regions, const struct history *history,
                        const size_t *report_threads)
{
    struct report *report = regions->report;
    for (size_t i = 0; i < history->threads.count; i++)
        list_each (call, history->threads.at[i].log->calls) {
            struct window whole = history_window_of_call(history, call);
            struct window window = window_overlap(whole, report->window);
            if (report_threads[i] == SIZE_MAX || window_length(window) <= 0 ||
                report->calls.count == MAX_LISTED_CALLS)
                continue;
            char *name = reported_name(history->recording, call->region);
            const struct merged_region *region = name ? find_region(regions, name) : NULL;
            free(name);
            if (!region)
                continue;
            double flops =
                (double)call->blas_flops * (window_length(window) / window_length(whole));
            *list_add(&report->calls) =
                (struct listed_call){ report_threads[i],
                                      report->regions.at[region->index].display_name, window,
                                      flops > 0 ? flops : NAN };
        }
}

void regions_add(struct regions *regions, const struct history *history,
                 const size_t *report_threads, const struct window *window)
{
    const struct recording *recording = history->recording;
    struct region_uses *uses = region_uses_collect(history);
    for (size_t id = 0; id < recording->regions.count; id++) {
        char *name = reported_name(recording, id);
        if (!name)
            continue;
        struct region_rows rows = window ? region_rows_in_window(history, &uses[id], *window)
                                         : region_rows_whole(history, &uses[id]);
        if (rows.calls > 0 && is_openmp_bodies(recording->regions.at[id].name))
            count_teams(regions, name, &uses[id], &rows);
        if (rows.calls > 0)
            merge(regions, name, recording->regions.at[id].is_blas, &rows, report_threads);
        free(name);
        free(rows.threads.at);
    }
    region_uses_free(uses, recording->regions.count);
}

static int longest_first(const void *left, const void *right)
{
    const struct region_report *a = left, *b = right;
    return a->row.wall_s != b->row.wall_s ? ORDER(b->row.wall_s, a->row.wall_s)
                                          : strcmp(a->name, b->name);
}

/* Processes that run one after another add their times, and ranks that run together do not. */
void regions_finish(struct regions *regions)
{
    list_each (entry, regions->merged) {
        struct merged_region *merged = *entry;
        double apart_s = 0;
        list_each (extent, merged->extents)
            apart_s += window_length(*extent);
        double together = apart_s > 0 ? windows_unite(&merged->extents) / apart_s : 1;
        regions->report->regions.at[merged->index].row.wall_s =
            fmax(merged->longest_s, merged->wall_sum_s * together);
        free(merged->extents.at);
    }
    list_each (region, regions->report->regions)
        region_rows_sort(&region->threads);
    list_sort(&regions->report->regions, longest_first);
    tdestroy(regions->by_name, free);
    free(regions->merged.at);
    free(regions);
}
