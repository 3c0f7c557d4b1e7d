/* Working and waiting time by OpenMP region. */
#include "model/waits.h"
#include "render/terminal/row_cells.h"
#include "render/terminal/sections.h"

enum { MOST_REGIONS = 3 };

static const double least_shown_waiting = 0.05; /* of the time of the threads */

static void add_members(struct grid *grid, const struct report *report,
                        const struct parallel_region *region)
{
    list_each (member, region->members) {
        char *label = report_thread_label(report, member->thread);
        grid_row(grid, "  %s %u", label, report->threads.at[member->thread].tid);
        grid_text(grid, "%s", "");
        grid_seconds(grid, member->working_s);
        grid_seconds(grid, member->waiting_s);
        free(label);
    }
}

static void add_region(struct grid *grid, const struct parallel_region *region)
{
    struct spread work = waits_spread_of_work(region);
    grid_row(grid, "%s", region->display_name);
    grid_text(grid, "%zu", region->members.count);
    grid_seconds(grid, region->working_s);
    grid_seconds(grid, region->waiting_s);
    grid_seconds(grid, work.min);
    grid_seconds(grid, work.max);
}

/* Without --all, only the regions in which much time is lost take room on the screen. */
void table_of_parallel_regions(const struct report *report, const struct render_options *options,
                               FILE *out)
{
    double threads_s = report->total.tally.cpu_s + report->total.peers_asleep_s;
    struct grid *grid = NULL;
    size_t shown = 0;
    list_each (region, report->parallel_regions) {
        if (shown == rows_shown(options, report->parallel_regions.count, MOST_REGIONS) ||
            (!options->everything && !options->top &&
             region->waiting_s < least_shown_waiting * threads_s))
            continue;
        if (!shown++)
            grid = grid_create((const char *[]){ "PARALLEL REGION", "THREADS", "WORK s", "WAIT s",
                                                 "MIN WORK", "MAX WORK", NULL },
                               1);
        add_region(grid, region);
        if (options->everything)
            add_members(grid, report, region);
    }
    if (grid)
        print_row_table(grid, options, out);
}
