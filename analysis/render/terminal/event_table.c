/* The counts of the events that the user asked for, a few events to a table. */
#include "render/terminal/grid.h"
#include "render/terminal/row_cells.h"
#include "render/terminal/sections.h"

#include <math.h>
#include <string.h>

enum { MAX_EVENT_ROWS = 8, EVENTS_ACROSS = 3 };

static double count_of(const struct thread_report *thread, const char *name)
{
    list_each (event, thread->events)
        if (event->name == name)
            return event->count;
    return NAN;
}

static void add_count(struct grid *grid, double count, const struct tally *tally)
{
    if (!isnan(count) && tally_has_counter_gap(tally))
        grid_text(grid, ">=%.0f", count);
    else
        grid_figure(grid, count, 0);
}

static void print_events(const struct report *report, const char *const *names, size_t count,
                         const struct render_options *options, FILE *out)
{
    const char *headings[EVENTS_ACROSS + 3] = { "THREAD", "TID" };
    double sums[EVENTS_ACROSS] = { NAN, NAN, NAN };
    size_t rows = 0, most = rows_shown(options, report->threads.count, MAX_EVENT_ROWS);
    memcpy(headings + 2, names, count * sizeof *names);
    struct grid *grid = grid_create(headings, 1);

    for (size_t i = 0; i < report->threads.count; i++) {
        const struct thread_report *thread = &report->threads.at[i];
        bool shown = (options->everything || thread->is_busy) && rows++ < most;
        if (shown)
            grid_thread_row(grid, report, i);
        for (size_t j = 0; j < count; j++) {
            double value = count_of(thread, names[j]);
            sums[j] = isnan(sums[j]) ? value : sums[j] + fmax(value, 0);
            if (shown)
                add_count(grid, value, &thread->row.tally);
        }
    }
    grid_row(grid, "total");
    grid_text(grid, "%s", "");
    for (size_t j = 0; j < count; j++)
        add_count(grid, sums[j], &report->total.tally);
    fputc('\n', out);
    grid_print(grid, out);
    if (rows > most)
        fprintf(out, "Busy threads folded: %zu. See --all.\n", rows - most);
}

static bool was_asked_for(const struct report *report, const char *name)
{
    list_each (thread, report->threads)
        list_each (event, thread->events)
            if (event->name == name && event->asked_for)
                return true;
    return false;
}

void table_of_events(const struct report *report, const struct render_options *options, FILE *out)
{
    enum { NAME_ROOM = 66 };
    const char *names[EVENTS_ACROSS];
    size_t count = 0, width = 0;
    list_each (name, report->event_names) {
        if (!was_asked_for(report, *name))
            continue;
        if (count == EVENTS_ACROSS || (count && width + strlen(*name) > NAME_ROOM)) {
            print_events(report, names, count, options, out);
            count = width = 0;
        }
        names[count++] = *name;
        width += strlen(*name);
    }
    if (count)
        print_events(report, names, count, options, out);
}
