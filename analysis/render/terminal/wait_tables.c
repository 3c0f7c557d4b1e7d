/* Where the elapsed time went that the program's own code did not get. */
#include "render/terminal/row_cells.h"
#include "render/terminal/sections.h"
#include "symbols/display_name.h"
#include "util/strings.h"

#include <math.h>
#include <string.h>

enum { MOST_ROWS = 3, CALL_COLUMNS = 20 };

static const double least_shown_share = 0.05, least_shown_s = 0.05;

static void add_charge(struct grid *grid, const struct report *report, const struct charge *charge,
                       bool is_sleep)
{
    const struct tree_frame *frames = report->stacks.tree.frames.at;
    const char *call = charge->call || is_sleep ? charge->call : "page faults";
    char *through = charge->through ? display_name_fitted(charge->through, CALL_COLUMNS) : NULL;
    char *words = is_sleep ? string_format("asleep %s", wait_kind_names[charge->kind].phrase)
                           : string_copy("in the kernel");
    if (call)
        string_append(&words, ": %s", call);
    if (through)
        string_append(&words, " in %s", through);
    if (charge->at.file)
        string_append(&words, ", %s:%d", basename(charge->at.file), charge->at.line);

    grid_row(grid, "%s", charge->caller ? frames[charge->caller].label : "?");
    grid_figure(grid, round(100 * charge->elapsed_s / elapsed_all_s(&report->elapsed)), 0);
    grid_seconds(grid, charge->seconds);
    grid_remark(grid, "%s%s", words, charge->is_unfinished ? "; never woke" : "");
    free(through);
    free(words);
}

/* Merges the two lists, down to this much of the elapsed time. With no grid, it only counts. */
static size_t add_charges(struct grid *grid, const struct report *report, size_t most,
                          double least_s)
{
    const charge_list *lists[] = { &report->stacks.kernel_times, &report->stacks.waits };
    size_t next[] = { 0, 0 }, rows = 0;
    for (; rows < most; rows++) {
        double elapsed_s[2];
        for (int i = 0; i < 2; i++)
            elapsed_s[i] = next[i] < lists[i]->count ? lists[i]->at[next[i]].elapsed_s : -1;
        bool is_sleep = elapsed_s[1] >= elapsed_s[0];
        if (elapsed_s[is_sleep] < least_s)
            break;
        if (grid)
            add_charge(grid, report, &lists[is_sleep]->at[next[is_sleep]], is_sleep);
        next[is_sleep]++;
    }
    return rows;
}

static double least_elapsed_s(const struct report *report)
{
    return fmax(least_shown_share * elapsed_all_s(&report->elapsed), least_shown_s);
}

bool shows_lost_time(const struct report *report)
{
    return add_charges(NULL, report, 1, least_elapsed_s(report));
}

static void add_bytes(struct grid *grid, double bytes)
{
    char *text = isnan(bytes) ? string_copy("n/a") : string_of_bytes(bytes);
    grid_text(grid, "%s", text);
    free(text);
}

static void print_processes(const struct report *report, const struct render_options *options,
                            FILE *out)
{
    struct grid *grid =
        grid_create((const char *[]){ "PROCESS", "READ", "A CALL", "WRITTEN", "A CALL", "FAULTS",
                                      "MAJOR", "PEAK RSS", "SWAPPED", NULL },
                    1);
    for (size_t i = 0; i < rows_shown(options, report->processes.count, SIZE_MAX); i++) {
        const struct process_report *process = &report->processes.at[i];
        const struct tally *tally = &process->row.tally;
        grid_row(grid, "%u %s", process->pid, process->program);
        for (enum direction direction = 0; direction < DIRECTIONS; direction++) {
            add_bytes(grid, tally_bytes(tally, direction));
            add_bytes(grid, tally_bytes_a_call(tally, direction));
        }
        grid_figure(grid, tally->has_faults ? tally->page_faults : NAN, 0);
        grid_figure(grid, tally->has_faults ? tally->major_faults : NAN, 0);
        add_bytes(grid, process->max_rss_bytes);
        add_bytes(grid, process->most_swapped_bytes);
    }
    print_row_table(grid, options, out);
}

void tables_of_lost_time(const struct report *report, const struct render_options *options,
                         FILE *out)
{
    bool is_asked_for = options->everything || options->top;
    struct grid *grid =
        grid_create((const char *[]){ "WAIT OR KERNEL", "ELAPSED%", "THREAD s", NULL }, 1);
    if (add_charges(grid, report, rows_shown(options, SIZE_MAX, MOST_ROWS),
                    is_asked_for ? 0 : least_elapsed_s(report)))
        print_row_table(grid, options, out);
    else
        grid_free(grid);
    if (options->everything && report->total.tally.has_faults)
        print_processes(report, options, out);
}
