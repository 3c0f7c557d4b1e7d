#include "site/job_table.h"

#include "render/rates.h"
#include "render/terminal/text.h"
#include "util/strings.h"

#include <math.h>
#include <string.h>
#include <time.h>

enum column {
    JOB,
    USER,
    COMMAND,
    DATE,
    EXIT,
    CORES,
    MEM,
    GHZ,
    GFLOPS,
    PEAK,
    MPI,
    VERDICTS,
    COLUMNS
};

static const char *const headings[COLUMNS] = {
    "JOB", "USER", "COMMAND", "DATE",  "EXIT", "CORES",
    "MEM", "GHz",  "GFLOPS",  "PEAK%", "MPI%", "VERDICTS"
};

struct line {
    char *cells[COLUMNS];
};

typedef LIST(struct line) line_list;

static char *figure_cell(double value, int decimals, enum flops_bound bound)
{
    return isfinite(value) ? string_format("%s%.*f", bound_mark(bound), decimals, value)
                           : string_format("n/a");
}

static char *date_cell(double unix_s)
{
    char text[32] = "n/a";
    struct tm parts;
    if (localtime_r(&(time_t){ (time_t)unix_s }, &parts))
        strftime(text, sizeof text, "%F", &parts);
    return string_format("%s", text);
}

static char *cores_cell(const struct job *job)
{
    double used = job_used_cpus(job);
    char *text = figure_cell(used, used < 100, job_cpu_bound(job));
    if (isnan(job->allowed_cpus))
        string_append(&text, "/n/a");
    else
        string_append(&text, "/%.0f", job->allowed_cpus);
    return text;
}

static char *memory_cell(const struct job *job)
{
    const char *unit = "KMGTP";
    double value = job->max_rss_bytes / 1024;
    for (; value >= 999.5 && unit[1]; unit++)
        value /= 1024;
    char *text = figure_cell(value, value < 9.95, job_memory_bound(job));
    if (isfinite(value))
        string_append(&text, "%c", *unit);
    return text;
}

static char *gflops_cell(const struct job *job)
{
    double gflops = row_mflops(&job->row) / 1e3;
    if (gflops > 0 && gflops < 0.005 && job_flops_bound(job) != BOUND_LOWER)
        return string_format("<0.01");
    return figure_cell(gflops, gflops < 10 ? 2 : gflops < 100, job_flops_bound(job));
}

static char *peak_cell(const struct job *job)
{
    char *text = figure_cell(100 * job->share_of_peak, 0, job->share_of_peak_bound);
    if (job_peak_covers_little(job))
        string_append(&text, "*");
    return text;
}

static char *verdicts_cell(const struct job *job, bool is_whole)
{
    struct verdict_codes codes = job_verdicts(job);
    char *text = string_format("%s", codes.count                      ? codes.at[0]
                                     : job_is_too_short_to_judge(job) ? "n/a"
                                                                      : "-");
    for (size_t i = 1; is_whole && i < codes.count; i++)
        string_append(&text, ",%s", codes.at[i]);
    if (!is_whole && codes.count > 1)
        string_append(&text, "+%zu", codes.count - 1);
    return text;
}

/* Without the program's directory, which would fill the column. */
static char *command_cell(const struct job *job)
{
    const char *slash = memrchr(job->command, '/', strcspn(job->command, " "));
    return string_printable(slash ? slash + 1 : job->command, "");
}

static struct line line_of(const struct job *job)
{
    return (struct line){ {
        [JOB] = string_printable(job->id, ""),
        [USER] = string_printable(job->user ? job->user : "n/a", ""),
        [COMMAND] = command_cell(job),
        [DATE] = date_cell(job->start_unix_s),
        [EXIT] = figure_cell(job->exit_status < 0 ? NAN : (double)job->exit_status, 0, BOUND_NONE),
        [CORES] = cores_cell(job),
        [MEM] = memory_cell(job),
        [GHZ] = figure_cell(tally_ghz(&job->row.tally), 2, BOUND_NONE),
        [GFLOPS] = gflops_cell(job),
        [PEAK] = peak_cell(job),
        [MPI] =
            job->uses_mpi ? figure_cell(100 * job->mpi_share, 0, BOUND_NONE) : string_format("-"),
        [VERDICTS] = verdicts_cell(job, true),
    } };
}

static size_t width_of(const char *cell)
{
    return string_columns(cell, strlen(cell));
}

/* Returns the width of the whole table. */
static size_t measure(line_list lines, size_t widths[COLUMNS])
{
    size_t all = COLUMNS - 1;
    for (enum column column = 0; column < COLUMNS; column++) {
        widths[column] = 0;
        list_each (line, lines)
            if (width_of(line->cells[column]) > widths[column])
                widths[column] = width_of(line->cells[column]);
        all += widths[column];
    }
    return all;
}

static void replace(char **cell, char *text)
{
    free(*cell);
    *cell = text;
}

/* Cuts a column by as much as the table is too wide, but not below `least`. */
static void narrow(line_list lines, enum column column, size_t least)
{
    size_t widths[COLUMNS], all = measure(lines, widths);
    if (all <= SCREEN_COLUMNS || widths[column] <= least)
        return;
    size_t excess = all - SCREEN_COLUMNS;
    size_t width = widths[column] - least > excess ? widths[column] - excess : least;
    list_each (line, lines)
        replace(&line->cells[column], string_fitted(line->cells[column], width));
}

static void fit_to_screen(line_list lines, const struct site *site)
{
    size_t widths[COLUMNS];
    narrow(lines, COMMAND, 10);
    if (measure(lines, widths) > SCREEN_COLUMNS)
        for (size_t i = 1; i < lines.count; i++)
            replace(&lines.at[i].cells[VERDICTS], verdicts_cell(&site->jobs.at[i - 1], false));
    narrow(lines, USER, 8);
    narrow(lines, COMMAND, 7);
    narrow(lines, JOB, 10);
    narrow(lines, VERDICTS, 10);
}

static void print_line(const struct line *line, const size_t widths[COLUMNS], bool colour,
                       FILE *out)
{
    for (enum column column = 0; column < VERDICTS; column++) {
        int padding = (int)(widths[column] - width_of(line->cells[column]));
        fprintf(out, "%*s%s%*s ", column < EXIT ? 0 : padding, "", line->cells[column],
                column < EXIT ? padding : 0, "");
    }
    fprintf(out, colour ? "\033[1;31m%s\033[0m\n" : "%s\n", line->cells[VERDICTS]);
}

void job_table_print(const struct site *site, size_t shown, const struct render_options *options,
                     FILE *out)
{
    enum { WIDEST_COMMAND = 40 };
    line_list lines = { 0 };
    size_t widths[COLUMNS];
    struct line *heading = list_add(&lines);
    for (enum column column = 0; column < COLUMNS; column++)
        heading->cells[column] = string_format("%s", headings[column]);
    for (size_t i = 0; i < shown; i++) {
        struct line line = line_of(&site->jobs.at[i]);
        replace(&line.cells[COMMAND], string_fitted(line.cells[COMMAND], WIDEST_COMMAND));
        *list_add(&lines) = line;
    }
    if (!options->everything)
        fit_to_screen(lines, site);
    measure(lines, widths);
    for (size_t i = 0; i < lines.count; i++) {
        print_line(&lines.at[i], widths,
                   options->colour && i && job_verdicts(&site->jobs.at[i - 1]).count, out);
        for (enum column column = 0; column < COLUMNS; column++)
            free(lines.at[i].cells[column]);
    }
    free(lines.at);
}
