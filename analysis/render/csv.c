/* One flat table, whose first column says what each line is. A figure that was not measured is an
 * empty cell, and a finding's line says why. */
#include "render/renderers.h"
#include "util/strings.h"

#include <math.h>
#include <string.h>

struct line {
    const char *scope, *name, *message;
    const struct process_report *process;
    const struct thread_report *thread;
    const double *count;
    const struct window *window;
    const struct row *row;
};

/* A spreadsheet would run a cell that begins like a formula. */
static void put_text(const char *text, FILE *out)
{
    fputc(',', out);
    if (!text)
        return;
    char *printable = string_printable(text, "\n");
    char first = printable[strspn(printable, " \n")];
    bool quoted = strpbrk(printable, ",;\"\n");
    fputs(quoted ? "\"" : "", out);
    if (first && strchr("=+-@", first))
        fputc('\'', out);
    for (const char *at = printable; *at; at++)
        *at == '"' ? fputs("\"\"", out) : fputc(*at, out);
    fputs(quoted ? "\"" : "", out);
    free(printable);
}

static void put_number(double value, int decimals, FILE *out)
{
    fputc(',', out);
    if (isfinite(value))
        fprintf(out, "%.*f", decimals, value);
}

static void put_line(struct line line, FILE *out)
{
    static const struct row no_row = { .wall_s = NAN, .tally.cpu_s = NAN };
    const struct row *row = line.row ? line.row : &no_row;
    const struct process_report *process = line.process;

    fputs(line.scope, out);
    put_text(line.name, out);
    put_text(process ? process->host : NULL, out);
    put_number(process ? (double)process->pid : NAN, 0, out);
    put_number(process && process->rank >= 0 ? (double)process->rank : NAN, 0, out);
    put_number(line.thread ? (double)line.thread->tid : NAN, 0, out);
    put_number(line.thread ? (double)line.thread->cpu : NAN, 0, out);
    put_number(line.count ? *line.count : NAN, 0, out);
    put_number(line.window ? line.window->start_s : NAN, 6, out);
    put_number(line.window ? line.window->end_s : NAN, 6, out);
    put_number(row->wall_s, 9, out);
    put_number(row_cpu_s(row), 9, out);
    put_number(tally_ghz(&row->tally), 4, out);
    put_text(tally_ghz_source_name(&row->tally), out);
    put_number(tally_unhalted(&row->tally), 4, out);
    put_number(tally_ipc(&row->tally), 4, out);
    put_number(tally_flops(&row->tally), 0, out);
    put_number(row_mflops(row), 3, out);
    put_text(tally_flops_source_name(&row->tally), out);
    put_number(process ? process->nominal_ghz : NAN, 4, out);
    put_text(line.message, out);
    fputc('\n', out);
}

static void put_threads(const struct report *report, struct line line, const char *scope,
                        thread_rows rows, FILE *out)
{
    put_line(line, out);
    list_each (row, rows)
        put_line((struct line){ scope, line.name, .process = report_process_of(report, row->thread),
                                .thread = &report->threads.at[row->thread], .window = line.window,
                                .row = &row->row },
                 out);
}

void render_csv(const struct report *report, const struct render_options *options, FILE *out)
{
    (void)options;
    fputs(
        "scope,name,host,pid,rank,tid,cpu,count,start_s,end_s,wall_s,cpu_s,ghz,ghz_source,unhalted,"
        "ipc,flops,mflops,flops_source,nominal_ghz,message\n",
        out);
    put_line((struct line){ "total", .window = &report->window, .row = &report->total }, out);
    if (report->job.wall_s > 0)
        put_line((struct line){ "job", .window = &report->common, .row = &report->job }, out);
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
    list_each (phase, report->phases)
        put_threads(report,
                    (struct line){ "phase", phase_kind_names[phase->kind], .window = &phase->window,
                                   .row = &phase->row },
                    "phase-thread", phase->threads, out);
    list_each (finding, report->findings)
        put_line((struct line){ "finding", finding->code, finding->message, .row = NULL }, out);
}
