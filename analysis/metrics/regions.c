#include "metrics/regions.h"

#include "metrics/region_rows.h"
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

static struct merged_region *add_region(struct regions *regions, const char *bytes)
{
    char *name = string_from_bytes(bytes);
    struct merged_region *merged = allocate(1, sizeof *merged);
    *merged = (struct merged_region){ .name = name, .index = regions->merged.count };
    *list_add(&regions->merged) = merged;
    list_add(&regions->report->regions)->name = name;
    must_exist(tsearch(merged, &regions->by_name, by_name));
    return merged;
}

static void merge(struct regions *regions, const char *name, const struct region_rows *rows,
                  const size_t *report_threads)
{
    struct merged_region *known = find_region(regions, name);
    struct merged_region *merged = known ? known : add_region(regions, name);
    struct region_report *region = &regions->report->regions.at[merged->index];
    region->row.is_sampled = true;
    region->calls += rows->calls;
    merged->wall_sum_s += rows->wall_s;
    merged->longest_s = fmax(merged->longest_s, rows->wall_s);
    *list_add(&merged->extents) = rows->extent;
    list_each (row, rows->threads) {
        if (report_threads[row->thread] == SIZE_MAX)
            continue;
        *list_add(&region->threads) = (struct thread_row){ report_threads[row->thread], row->row };
        tally_add(&region->row.tally, &row->row.tally, 1);
    }
}

void regions_list_calls(struct regions *regions, const struct history *history,
                        const size_t *report_threads)
{
    struct report *report = regions->report;
    for (size_t i = 0; i < history->threads.count; i++)
        list_each (call, history->threads.at[i].log->calls) {
            struct window whole = history_window_of_call(history, *call);
            struct window window = window_overlap(whole, report->window);
            if (report_threads[i] == SIZE_MAX || window_length(window) <= 0 ||
                report->calls.count == MAX_LISTED_CALLS)
                continue;
            const char *name = history->recording->regions.at[(*call)->region]->name;
            const struct merged_region *region = find_region(regions, name);
            if (!region)
                continue;
            double flops =
                (double)(*call)->blas_flops * (window_length(window) / window_length(whole));
            *list_add(&report->calls) = (struct listed_call){ report_threads[i], region->name,
                                                              window, flops > 0 ? flops : NAN };
        }
}

void regions_add(struct regions *regions, const struct history *history,
                 const size_t *report_threads, const struct window *window)
{
    const struct recording *recording = history->recording;
    struct region_uses *uses = region_uses_collect(history);
    for (size_t id = 0; id < recording->regions.count; id++) {
        if (!recording->regions.at[id])
            continue;
        struct region_rows rows = window ? region_rows_in_window(history, &uses[id], *window)
                                         : region_rows_whole(history, &uses[id]);
        if (rows.calls > 0)
            merge(regions, recording->regions.at[id]->name, &rows, report_threads);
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
    list_sort(&regions->report->regions, longest_first);
    tdestroy(regions->by_name, free);
    free(regions->merged.at);
    free(regions);
}
