/* One flat table, whose first column says what each line is. A figure that was not measured is an
 * empty cell, and a finding's line says why. */
#include "model/waits.h"
#include "render/csv_cells.h"
#include "render/figures.h"
#include "render/formats.h"
#include "util/strings.h"

#include <math.h>
#include <string.h>

/* Scripts rely on these positions. A figure that is not listed comes after them, in the order of
 * its table; list it here once it is released. */
static const char released_columns[] =
    "name,host,pid,rank,tid,cpu,count,start_s,end_s,wall_s,cpu_s,ghz,ghz_source,unhalted,ipc,flops,"
    "mflops,flops_source,nominal_ghz,message,mpi_s,effective_ghz,flops_bound,flops_coverage,"
    "working_s,waiting_s,asleep_s,samples,vector_share,scalar_share,bytes,bytes_loaded,"
    "bytes_stored,intensity,instructions,module,bound,inside_s";

/* The columns that are no figure. */
enum field {
    NAME,
    HOST,
    PID,
    RANK,
    TID,
    COUNT,
    START,
    END,
    NOMINAL,
    MESSAGE,
    MODULE,
    INSIDE,
    FIELDS
};
static const char *const field_keys[FIELDS] = { "name",        "host",    "pid",     "rank",
                                                "tid",         "count",   "start_s", "end_s",
                                                "nominal_ghz", "message", "module",  "inside_s" };

struct column {
    char *key;
    enum field field;                      /* FIELDS for a figure */
    const struct figure *of_row, *of_code; /* either may be NULL */
};

struct sheet {
    LIST(struct column) columns;
    FILE *out;
};

/* A figure of a line that has no row. */
struct cell {
    const char *key;
    double value;
};

struct line {
    const char *scope, *name, *message, *module;
    const struct process_report *process;
    const double *count, *inside_s;
    const struct window *window;
    struct subject of;
    struct cell cells[2];
};

/* Adds it if it is new. */
static struct column *column_named(struct sheet *sheet, const char *key)
{
    enum field field = 0;
    list_each (column, sheet->columns)
        if (!strcmp(column->key, key))
            return column;
    while (field < FIELDS && strcmp(field_keys[field], key) != 0)
        field++;
    struct column *added = list_add(&sheet->columns);
    *added = (struct column){ .key = string_copy(key), .field = field };
    return added;
}

static void put_header(struct sheet *sheet)
{
    char *keys = string_copy(released_columns);
    for (char *rest = keys; rest;)
        column_named(sheet, strsep(&rest, ","));
    free(keys);
    figures_each (figure, row_figures, IN_CSV)
        column_named(sheet, figure->key)->of_row = figure;
    figures_each (figure, code_figures, IN_CSV)
        column_named(sheet, figure->key)->of_code = figure;
    fputs("scope", sheet->out);
    list_each (column, sheet->columns)
        csv_put_text(column->key, sheet->out);
    fputc('\n', sheet->out);
}

static void put_figure(const struct line *line, const struct column *column, FILE *out)
{
    static const int decimals[FIGURE_UNITS] = {
        [UNIT_SECONDS] = 9, [UNIT_GHZ] = 4,       [UNIT_MFLOPS] = 3,
        [UNIT_RATIO] = 4,   [UNIT_INTENSITY] = 4, [UNIT_SHARE] = 4,
    };
    const struct figure *figure = line->of.code ? column->of_code : column->of_row;
    /* A line with no row, such as an event's, still says where its thread ran. */
    bool has_subject = figure && (line->of.row || line->of.code ||
                                  (figure->needs_thread && figure->unit == UNIT_ID));
    double number = has_subject ? figure_number(figure, &line->of) : NAN;
    char *text = has_subject ? figure_text(figure, &line->of) : NULL;

    for (size_t i = 0; i < COUNT_OF(line->cells) && line->cells[i].key; i++)
        number = strcmp(line->cells[i].key, column->key) ? number : line->cells[i].value;
    if (text)
        csv_put_text(text, out);
    else
        csv_put_number(number, figure ? decimals[figure->unit] : 0, out);
    free(text);
}

static void put_line(const struct sheet *sheet, struct line line)
{
    const struct process_report *process = line.process;
    const struct {
        const char *text;
        double number;
        int decimals;
    } fields[FIELDS] = {
        [NAME] = { line.name, NAN, 0 },
        [HOST] = { process ? process->host : NULL, NAN, 0 },
        [PID] = { NULL, process ? (double)process->pid : NAN, 0 },
        [RANK] = { NULL, process && process->rank >= 0 ? (double)process->rank : NAN, 0 },
        [TID] = { NULL, line.of.thread ? (double)line.of.thread->tid : NAN, 0 },
        [COUNT] = { NULL, line.count ? *line.count : NAN, 0 },
        [START] = { NULL, line.window ? line.window->start_s : NAN, 6 },
        [END] = { NULL, line.window ? line.window->end_s : NAN, 6 },
        [NOMINAL] = { NULL, process ? process->nominal_ghz : NAN, 4 },
        [MESSAGE] = { line.message, NAN, 0 },
        [MODULE] = { line.module, NAN, 0 },
        [INSIDE] = { NULL, line.inside_s ? *line.inside_s : NAN, 9 },
    };

    fputs(line.scope, sheet->out);
    list_each (column, sheet->columns)
        if (column->field == FIELDS)
            put_figure(&line, column, sheet->out);
        else if (fields[column->field].text)
            csv_put_text(fields[column->field].text, sheet->out);
        else
            csv_put_number(fields[column->field].number, fields[column->field].decimals,
                           sheet->out);
    fputc('\n', sheet->out);
}

static void put_threads(const struct report *report, struct line line, const char *scope,
                        thread_rows rows, const struct sheet *sheet)
{
    bool is_region = !strcmp(line.scope, "region");
    put_line(sheet, line);
    list_each (row, rows)
        put_line(sheet, (struct line){
                            scope, line.name, .process = report_process_of(report, row->thread),
                            .of.thread = &report->threads.at[row->thread], .window = line.window,
                            .of.row = &row->row, .inside_s = is_region ? &row->inside_s : NULL });
}

static void put_mpi_spread(const struct report *report, const struct sheet *sheet)
{
    struct spread spread = waits_in_mpi(report).mpi_s;
    const struct cell statistics[] = { { "min", spread.min },
                                       { "median", spread.median },
                                       { "max", spread.max } };
    for (size_t i = 0; spread.count && i < COUNT_OF(statistics); i++)
        put_line(sheet, (struct line){ "ranks", statistics[i].key,
                                       .cells = { { "mpi_s", statistics[i].value } } });
}

static void put_parallel_region(const struct report *report, const struct parallel_region *region,
                                const struct sheet *sheet)
{
    put_line(sheet, (struct line){ "parallel", region->name, .module = region->module,
                                   .cells = { { "working_s", region->working_s },
                                              { "waiting_s", region->waiting_s } } });
    list_each (member, region->members)
        put_line(sheet, (struct line){ "parallel-thread", region->name,
                                       .process = report_process_of(report, member->thread),
                                       .of.thread = &report->threads.at[member->thread],
                                       .module = region->module,
                                       .cells = { { "working_s", member->working_s },
                                                  { "waiting_s", member->waiting_s } } });
}

void render_csv(const struct report *report, const struct render_options *options, FILE *out)
{
    struct sheet sheet = { .out = out };

    (void)options;
    put_header(&sheet);
    put_line(&sheet, (struct line){ "total", .window = &report->window, .of.row = &report->total });
    if (report->job.wall_s > 0)
        put_line(&sheet, (struct line){ "job", .window = &report->common, .of.row = &report->job });
    put_mpi_spread(report, &sheet);
    list_each (group, report->groups)
        put_line(&sheet, (struct line){ grouping_names[report->grouping], group->name,
                                        .of.row = &group->row });
    list_each (process, report->processes)
        put_line(&sheet, (struct line){ "process", process->command, .process = process,
                                        .window = &process->life, .of.row = &process->row });
    list_each (thread, report->threads) {
        const struct process_report *process = &report->processes.at[thread->process];
        put_line(&sheet,
                 (struct line){ "thread", thread->name, .process = process, .of.thread = thread,
                                .window = &thread->life, .of.row = &thread->row });
        list_each (event, thread->events)
            put_line(&sheet, (struct line){ "event", event->name, .process = process,
                                            .of.thread = thread, .count = &event->count });
    }
    list_each (region, report->regions)
        put_threads(report,
                    (struct line){ "region", region->name, .count = &region->calls,
                                   .of.row = &region->row },
                    "region-thread", region->threads, &sheet);
    list_each (region, report->parallel_regions)
        put_parallel_region(report, region, &sheet);
    list_each (phase, report->phases) {
        thread_rows threads = report_phase_threads(report, phase);
        put_threads(report,
                    (struct line){ "phase", phase_kind_names[phase->kind], .window = &phase->window,
                                   .of.row = &phase->row },
                    "phase-thread", threads, &sheet);
        free(threads.at);
    }
    list_each (function, report->functions)
        put_line(&sheet, (struct line){ "function", function->name, .module = function->module,
                                        .of = subject_of_function(function) });
    list_each (library, report->libraries)
        put_line(&sheet, (struct line){ "library", library->module, .module = library->module,
                                        .of = subject_of_library(library) });
    list_each (finding, report->findings)
        put_line(&sheet, (struct line){ "finding", finding->code, .message = finding->message });
    list_each (column, sheet.columns)
        free(column->key);
    free(sheet.columns.at);
}
