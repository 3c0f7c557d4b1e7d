/* One flat table, whose first column says what each line is. A figure that was not measured is an
 * empty cell, and a finding's line says why. */
#include "model/waits.h"
#include "render/csv_cells.h"
#include "render/figures.h"
#include "render/formats.h"

#include <math.h>
#include <string.h>

/* A figure of a line that has no row. */
struct cell {
    const char *key;
    double value;
};

struct line {
    const char *scope, *name, *message;
    const struct process_report *process;
    const struct thread_report *thread;
    const double *count, *inside_s;
    const struct window *window;
    const struct row *row;
    const struct code_row *code; /* in place of a row */
    const char *module, *bound;
    struct cell cells[2];
};

static const struct code_figure *code_figure_named(const char *key)
{
    for (const struct code_figure *figure = code_figures; figure->key; figure++)
        if (!strcmp(figure->key, key))
            return figure;
    return NULL;
}

/* The others share a column with the figure of the same name that every row has. */
static bool has_own_column(const struct code_figure *code_figure)
{
    figures_each (figure, IN_CSV | IN_CSV_FIXED)
        if (!strcmp(figure->key, code_figure->key))
            return false;
    return true;
}

static void put_code_figure(const struct code_figure *figure, const struct code_row *code,
                            FILE *out)
{
    csv_put_number(figure && code ? figure->of(code) : NAN, figure ? figure->decimals : 0, out);
}

static double cell_of(const struct line *line, const char *key)
{
    for (size_t i = 0; i < COUNT_OF(line->cells); i++)
        if (line->cells[i].key && !strcmp(line->cells[i].key, key))
            return line->cells[i].value;
    return NAN;
}

static void put_figures(const struct line *line, enum figure_place place, FILE *out)
{
    static const int decimals[FIGURE_UNITS] = {
        [UNIT_SECONDS] = 9, [UNIT_GHZ] = 4, [UNIT_MFLOPS] = 3, [UNIT_RATIO] = 4, [UNIT_SHARE] = 4,
    };
    figures_each (figure, place) {
        if (line->code && figure->unit == UNIT_TEXT)
            csv_put_text(figure->text_of_tally(&line->code->tally), out);
        else if (line->code)
            put_code_figure(code_figure_named(figure->key), line->code, out);
        else if (!line->row)
            csv_put_number(cell_of(line, figure->key), decimals[figure->unit], out);
        else if (figure->unit == UNIT_TEXT)
            csv_put_text(figure_text(figure, line->row), out);
        else
            csv_put_number(figure_number(figure, line->row), decimals[figure->unit], out);
    }
}

static void put_header(FILE *out)
{
    fputs("scope,name,host,pid,rank,tid,cpu,count,start_s,end_s", out);
    figures_each (figure, IN_CSV_FIXED)
        csv_put_text(figure->key, out);
    fputs(",nominal_ghz,message", out);
    figures_each (figure, IN_CSV)
        csv_put_text(figure->key, out);
    for (const struct code_figure *figure = code_figures; figure->key; figure++)
        if (has_own_column(figure))
            csv_put_text(figure->key, out);
    fputs(",module,bound,inside_s", out);
    fputc('\n', out);
}

static void put_line(struct line line, FILE *out)
{
    const struct process_report *process = line.process;

    fputs(line.scope, out);
    csv_put_text(line.name, out);
    csv_put_text(process ? process->host : NULL, out);
    csv_put_number(process ? (double)process->pid : NAN, 0, out);
    csv_put_number(process && process->rank >= 0 ? (double)process->rank : NAN, 0, out);
    csv_put_number(line.thread ? (double)line.thread->tid : NAN, 0, out);
    csv_put_number(line.thread ? (double)line.thread->cpu : NAN, 0, out);
    csv_put_number(line.count ? *line.count : NAN, 0, out);
    csv_put_number(line.window ? line.window->start_s : NAN, 6, out);
    csv_put_number(line.window ? line.window->end_s : NAN, 6, out);
    put_figures(&line, IN_CSV_FIXED, out);
    csv_put_number(process ? process->nominal_ghz : NAN, 4, out);
    csv_put_text(line.message, out);
    put_figures(&line, IN_CSV, out);
    for (const struct code_figure *figure = code_figures; figure->key; figure++)
        if (has_own_column(figure))
            put_code_figure(figure, line.code, out);
    csv_put_text(line.module, out);
    csv_put_text(line.bound, out);
    csv_put_number(line.inside_s ? *line.inside_s : NAN, 9, out);
    fputc('\n', out);
}

static void put_threads(const struct report *report, struct line line, const char *scope,
                        thread_rows rows, FILE *out)
{
    bool is_region = !strcmp(line.scope, "region");
    put_line(line, out);
    list_each (row, rows)
        put_line((struct line){ scope, line.name, .process = report_process_of(report, row->thread),
                                .thread = &report->threads.at[row->thread], .window = line.window,
                                .row = &row->row, .inside_s = is_region ? &row->inside_s : NULL },
                 out);
}

static void put_mpi_spread(const struct report *report, FILE *out)
{
    struct spread spread = waits_in_mpi(report).mpi_s;
    const struct cell statistics[] = { { "min", spread.min },
                                       { "median", spread.median },
                                       { "max", spread.max } };
    for (size_t i = 0; spread.count && i < COUNT_OF(statistics); i++)
        put_line((struct line){ "ranks", statistics[i].key,
                                .cells = { { "mpi_s", statistics[i].value } } },
                 out);
}

static void put_parallel_region(const struct report *report, const struct parallel_region *region,
                                FILE *out)
{
    put_line((struct line){ "parallel", region->name, .module = region->module,
                            .cells = { { "working_s", region->working_s },
                                       { "waiting_s", region->waiting_s } } },
             out);
    list_each (member, region->members)
        put_line((struct line){ "parallel-thread", region->name,
                                .process = report_process_of(report, member->thread),
                                .thread = &report->threads.at[member->thread],
                                .module = region->module,
                                .cells = { { "working_s", member->working_s },
                                           { "waiting_s", member->waiting_s } } },
                 out);
}

void render_csv(const struct report *report, const struct render_options *options, FILE *out)
{
    (void)options;
    put_header(out);
    put_line((struct line){ "total", .window = &report->window, .row = &report->total }, out);
    if (report->job.wall_s > 0)
        put_line((struct line){ "job", .window = &report->common, .row = &report->job }, out);
    put_mpi_spread(report, out);
    list_each (group, report->groups)
        put_line((struct line){ grouping_names[report->grouping], group->name, .row = &group->row },
                 out);
    list_each (process, report->processes)
        put_line((struct line){ "process", process->command, .process = process,
                                .window = &process->life, .row = &process->row },
                 out);
    list_each (thread, report->threads) {
        const struct process_report *process = &report->processes.at[thread->process];
        put_line((struct line){ "thread", thread->name, .process = process, .thread = thread,
                                .window = &thread->life, .row = &thread->row },
                 out);
        list_each (event, thread->events)
            put_line((struct line){ "event", event->name, .process = process, .thread = thread,
                                    .count = &event->count },
                     out);
    }
    list_each (region, report->regions)
        put_threads(
            report,
            (struct line){ "region", region->name, .count = &region->calls, .row = &region->row },
            "region-thread", region->threads, out);
    list_each (region, report->parallel_regions)
        put_parallel_region(report, region, out);
    list_each (phase, report->phases) {
        thread_rows threads = report_phase_threads(report, phase);
        put_threads(report,
                    (struct line){ "phase", phase_kind_names[phase->kind], .window = &phase->window,
                                   .row = &phase->row },
                    "phase-thread", threads, out);
        free(threads.at);
    }
    list_each (function, report->functions)
        put_line((struct line){ "function", function->name, .code = &function->row,
                                .module = function->module,
                                .bound = code_bound_names[function->bound] },
                 out);
    list_each (library, report->libraries)
        put_line((struct line){ "library", library->module, .code = &library->row,
                                .module = library->module },
                 out);
    list_each (finding, report->findings)
        put_line((struct line){ "finding", finding->code, finding->message, .row = NULL }, out);
}
