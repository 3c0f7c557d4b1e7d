/* The rows of the worst jobs, and around them what a reader needs to know of all of them. */
#include "render/terminal/grid.h"
#include "render/terminal/text.h"
#include "site/columns.h"
#include "site/gaps.h"
#include "site/renderers.h"
#include "util/strings.h"

#include <math.h>
#include <string.h>

enum { SHOWN_JOBS = 16, SHOWN_DAMAGE = 2 };

/* The cells of one column: its heading, and then one for each job. A dozen columns fit a screen
 * only with one space between them, so this table has a layout of its own. */
struct cells {
    const struct job_column *column;
    LIST(char *) texts;
};

typedef LIST(struct cells) job_grid;

static const struct job_column *column_named(const char *key)
{
    const struct job_column *column = job_columns;
    while (strcmp(column->key, key) != 0)
        column++;
    return column;
}

static void add_column(job_grid *grid, const struct job_column *column, const struct site *site,
                       size_t shown)
{
    struct cells *cells = list_add(grid);
    cells->column = column;
    *list_add(&cells->texts) = string_copy(column->heading);
    for (size_t i = 0; i < shown; i++)
        *list_add(&cells->texts) = job_cell(column, &site->jobs.at[i]);
}

static size_t width_of(const struct cells *cells)
{
    size_t widest = 0;
    list_each (text, cells->texts)
        widest = (size_t)fmax((double)widest, (double)string_columns(*text, strlen(*text)));
    return widest;
}

static size_t excess_width(job_grid grid)
{
    size_t all = grid.count - 1;
    list_each (cells, grid)
        all += width_of(cells);
    return all > SCREEN_COLUMNS ? all - SCREEN_COLUMNS : 0;
}

/* Cuts a column by as much as the table is too wide, but not below `least`. */
static void narrow(job_grid grid, const char *key, size_t least)
{
    size_t excess = excess_width(grid);
    list_each (cells, grid) {
        size_t width = width_of(cells);
        if (!excess || width <= least || cells->column != column_named(key))
            continue;
        list_each (text, cells->texts) {
            char *whole = *text;
            *text = string_fitted(whole, width - least > excess ? width - excess : least);
            free(whole);
        }
    }
}

static void fit_to_screen(job_grid grid, const struct site *site)
{
    struct cells *verdicts = &grid.at[grid.count - 1];
    narrow(grid, "command", 10);
    bool is_too_wide = excess_width(grid);
    for (size_t i = 1; is_too_wide && i < verdicts->texts.count; i++) {
        struct verdict_codes codes = job_verdicts(&site->jobs.at[i - 1]);
        if (codes.count > 1) {
            free(verdicts->texts.at[i]);
            verdicts->texts.at[i] = string_format("%s+%zu", codes.at[0], codes.count - 1);
        }
    }
    narrow(grid, "user", 8);
    narrow(grid, "command", 7);
    narrow(grid, "job", 10);
    narrow(grid, "verdicts", 10);
}

/* The verdicts end each line, in colour and with no padding. */
static void print_jobs(const struct site *site, size_t shown, const struct render_options *options,
                       FILE *out)
{
    job_grid grid = { 0 };
    for (const struct job_column *column = job_columns; column->key; column++)
        if (column->heading && column != column_named("verdicts"))
            add_column(&grid, column, site, shown);
    size_t padded = grid.count, *widths = allocate(padded, sizeof *widths);
    add_column(&grid, column_named("verdicts"), site, shown);
    if (!options->everything)
        fit_to_screen(grid, site);

    for (size_t i = 0; i < padded; i++)
        widths[i] = width_of(&grid.at[i]);
    for (size_t line = 0; line <= shown; line++) {
        for (size_t i = 0; i < padded; i++) {
            const char *text = grid.at[i].texts.at[line];
            int padding = (int)(widths[i] - string_columns(text, strlen(text)));
            int before = grid.at[i].column->is_left_aligned ? 0 : padding;
            fprintf(out, "%*s%s%*s ", before, "", text, padding - before, "");
        }
        bool is_red = options->colour && line && job_verdicts(&site->jobs.at[line - 1]).count;
        fprintf(out, is_red ? "\033[1;31m%s\033[0m\n" : "%s\n", grid.at[padded].texts.at[line]);
    }
    list_each (cells, grid) {
        list_each (text, cells->texts)
            free(*text);
        free(cells->texts.at);
    }
    free(grid.at);
    free(widths);
}

static void print_summary(const struct site *site, const struct render_options *options, FILE *out)
{
    size_t judged = 0, failed = 0, unfinished = 0;
    list_each (job, site->jobs) {
        judged += job_verdicts(job).count > 0;
        failed += job->exit_status > 0;
        unfinished += job->exit_status <= 0 && !job->is_complete;
    }
    terminal_paragraph(out, options->colour, TONE_STRONG,
                       "%zu job%s on %zu host%s, worst first: %zu with a verdict, %zu failed, %zu "
                       "killed or still running.",
                       site->jobs.count, string_plural(site->jobs.count), site->hosts.count,
                       string_plural(site->hosts.count), judged, failed, unfinished);
    fputc('\n', out);
}

struct word_count {
    const char *word;
    size_t jobs;
};

typedef LIST(struct word_count) word_counts;

static void count_word(word_counts *counts, const char *word)
{
    if (!word)
        return;
    list_each (known, *counts)
        if (!strcmp(known->word, word)) {
            known->jobs++;
            return;
        }
    *list_add(counts) = (struct word_count){ word, 1 };
}

static int commonest_first(const void *left, const void *right)
{
    const struct word_count *a = left, *b = right;
    return a->jobs != b->jobs ? ORDER(b->jobs, a->jobs) : strcmp(a->word, b->word);
}

/* It frees the counts. */
static void append_words(char **text, word_counts counts, bool with_counts)
{
    list_sort(&counts, commonest_first);
    list_each (count, counts) {
        string_append(text, "%s%s", count == counts.at ? "" : ", ", count->word);
        if (with_counts)
            string_append(text, " %zu", count->jobs);
    }
    string_append(text, "%s", counts.count ? "" : "n/a");
    free(counts.at);
}

static void print_verdicts(const struct site *site, const struct render_options *options, FILE *out)
{
    word_counts counts = { 0 };
    char *text = NULL;
    list_each (job, site->jobs) {
        struct verdict_codes codes = job_verdicts(job);
        for (size_t i = 0; i < codes.count; i++)
            count_word(&counts, codes.at[i]);
    }
    if (!counts.count)
        return;
    append_words(&text, counts, true);
    char *directory = string_shell_word(site->jobs.at->directory),
         *id = string_shell_word(site->jobs.at->id);
    terminal_paragraph(out, options->colour, TONE_ALARM, "Jobs by verdict: %s.", text);
    terminal_paragraph(out, false, TONE_PLAIN, "More on the first: tacho report --run %s %s", id,
                       directory);
    free(id);
    free(directory);
    free(text);
}

static void print_causes(const struct site *site, FILE *out)
{
    enum { MOST_WORDS = 5 };
    word_counts counts = { 0 };
    char *text = NULL;
    list_each (job, site->jobs) {
        const struct ranked_cause *first = causes_first_in_code(job->causes);
        count_word(&counts, first ? first->word : NULL);
    }
    if (!counts.count)
        return;
    list_sort(&counts, commonest_first);
    bool has_more = counts.count > MOST_WORDS;
    counts.count = has_more ? MOST_WORDS : counts.count;
    append_words(&text, counts, true);
    terminal_paragraph(out, false, TONE_PLAIN, "Jobs by first cause: %s%s.", text,
                       has_more ? ", and others" : "");
    free(text);
}

/* Neighbours in the table of gaps that share a reason share a line. */
static void print_gaps(const struct site *site, size_t shown, FILE *out)
{
    char *figures = NULL;
    for (const struct job_gap *gap = job_gaps; gap->key; gap++) {
        bool applies = false;
        for (size_t i = 0; i < shown && !applies; i++)
            applies = gap->applies(&site->jobs.at[i]);
        if (applies)
            string_append(&figures, "%s%s", figures ? ", " : "", column_named(gap->key)->heading);
        if (figures && (!gap[1].key || strcmp(gap->reason, gap[1].reason) != 0)) {
            terminal_paragraph(out, false, TONE_PLAIN, "n/a in %s: %s.", figures, gap->reason);
            free(figures);
            figures = NULL;
        }
    }
}

static void print_sources(const struct site *site, size_t shown, FILE *out)
{
    word_counts cpus = { 0 }, clocks = { 0 }, flops = { 0 };
    bool has_lower = false, has_starred_peak = false;
    mark_set marks = 0;
    char *text = string_format("Sources: CORES ");
    for (const struct job *job = site->jobs.at; job < site->jobs.at + shown; job++) {
        count_word(&cpus, job->allowed_cpus_source);
        count_word(&clocks, tally_ghz_source_name(&job->row.tally));
        count_word(&flops, tally_flops_source_name(&job->row.tally));
        has_lower |=
            job_flops_bound(job) == BOUND_LOWER || job_memory_bound(job) || job_cpu_bound(job);
        marks |= 1U << job_flops_bound(job) | 1U << job->share_of_peak_bound;
        has_starred_peak |= job_peak_covers_little(job);
    }
    if (has_starred_peak)
        fputs("* means that the job computed for under half of its time.\n", out);
    if (has_lower)
        fputs(">= means at least: some of the job's arithmetic or processes were not counted.\n",
              out);
    print_mark_legend(marks & ~(1U << BOUND_LOWER), out);
    append_words(&text, cpus, false);
    string_append(&text, "; GHz ");
    append_words(&text, clocks, false);
    string_append(&text, "; FLOPs ");
    append_words(&text, flops, false);
    terminal_paragraph(out, false, TONE_PLAIN, "%s; MEM RSS; MPI samples.", text);
    free(text);
}

static void print_damage(const struct site *site, const struct render_options *options, FILE *out)
{
    size_t shown = rows_shown(options, site->findings.count, SHOWN_DAMAGE);
    for (size_t i = 0; i < shown; i++)
        print_finding(&site->findings.at[i], options, out);
    if (shown < site->findings.count)
        fprintf(out, "%zu more files are left out; --all says why.\n",
                site->unusable_files - shown);
}

void render_site_table(const struct site *site, const struct render_options *options, FILE *out)
{
    size_t shown =
        rows_shown(options, site->jobs.count, SHOWN_JOBS + (site->jobs.count == SHOWN_JOBS + 1));
    print_summary(site, options, out);
    print_jobs(site, shown, options, out);
    if (shown < site->jobs.count)
        fprintf(out, "... and %zu more jobs; --all shows them.\n", site->jobs.count - shown);
    fputc('\n', out);
    print_verdicts(site, options, out);
    print_causes(site, out);
    print_damage(site, options, out);
    print_gaps(site, shown, out);
    print_sources(site, shown, out);
}
