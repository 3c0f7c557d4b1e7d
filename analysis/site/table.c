/* The rows of the worst jobs, and around them what a reader needs to know of all of them. */
#include "render/terminal/grid.h"
#include "render/terminal/text.h"
#include "site/gaps.h"
#include "site/job_table.h"
#include "site/renderers.h"
#include "util/strings.h"

#include <string.h>

enum { SHOWN_JOBS = 16, SHOWN_DAMAGE = 2 };

static const char *plural(size_t count)
{
    return count == 1 ? "" : "s";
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
                       site->jobs.count, plural(site->jobs.count), site->hosts.count,
                       plural(site->hosts.count), judged, failed, unfinished);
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

/* Neighbours in the table of gaps that share a reason share a line. */
static void print_gaps(const struct site *site, size_t shown, FILE *out)
{
    char *figures = NULL;
    for (const struct job_gap *gap = job_gaps; gap->key; gap++) {
        bool applies = false;
        for (size_t i = 0; i < shown && !applies; i++)
            applies = gap->applies(&site->jobs.at[i]);
        if (applies)
            string_append(&figures, "%s%s", figures ? ", " : "", gap->heading);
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
    job_table_print(site, shown, options, out);
    if (shown < site->jobs.count)
        fprintf(out, "... and %zu more jobs; --all shows them.\n", site->jobs.count - shown);
    fputc('\n', out);
    print_verdicts(site, options, out);
    print_damage(site, options, out);
    print_gaps(site, shown, out);
    print_sources(site, shown, out);
}
