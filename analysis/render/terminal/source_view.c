/* --source: a function's lines and instructions, each with its time and its FLOPs. */
#include "render/annotation.h"
#include "render/terminal/sections.h"
#include "render/terminal/text.h"
#include "symbols/display_name.h"
#include "util/strings.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { LEAST_TEXT_COLUMNS = 40 };

static const double least_sleep = 0.01; /* of the elapsed time, for a column of its own */

/* A 0 is left out, so that the hot lines stand out. */
static void append_figures(char **line, double share, double flops, bool is_counted)
{
    if (share > 0)
        string_append(line, " %6.1f", 100 * share);
    else
        string_append(line, "%7s", "");
    if (is_counted && flops >= 5e5)
        string_append(line, " %9.3f", flops / 1e9);
    else if (is_counted)
        string_append(line, " %9s", flops > 0 ? "<0.001" : "");
}

/* The line so far is in `start`, which it frees. */
static void end_line(char *start, const char *text, FILE *out)
{
    size_t taken = strlen(start) + 2, columns = terminal_columns(out);
    char *fitted =
        string_fitted(text ? text : "",
                      taken + LEAST_TEXT_COLUMNS < columns ? columns - taken : LEAST_TEXT_COLUMNS);
    string_append(&start, "  %s", fitted);
    size_t length = strlen(start);
    while (length && start[length - 1] == ' ')
        length--;
    fprintf(out, "%.*s\n", (int)length, start);
    free(fitted);
    free(start);
}

static void append_seconds(char **line, double seconds)
{
    if (seconds >= 5e-4)
        string_append(line, " %8.3f", seconds);
    else
        string_append(line, "%9s", "");
}

/* Those beside a line's share of the time. */
struct columns {
    bool has_flops, is_python, has_sleep;
};

static void append_python(char **start, const struct annotated_line *line, struct columns columns)
{
    const struct python_figures *figures =
        line->python ? &line->python->figures : &(struct python_figures){ 0 };
    double gflops = stack_mflops(&figures->sums) / 1e3;
    if (columns.has_flops && gflops > 0)
        string_append(start, " %7.*f", gflops < 10 ? 3 : 1, gflops);
    else if (columns.has_flops)
        string_append(start, "%8s", "");
    append_seconds(start, figures->interpreter_s);
    append_seconds(start, python_native_s(figures));
    if (columns.has_sleep)
        append_seconds(start, figures->asleep_s);
}

static void print_file(const struct annotated_file *file, struct columns columns,
                       const struct render_options *options, FILE *out)
{
    fputc('\n', out);
    terminal_paragraph(out, false, TONE_PLAIN, "%s", file->path);
    if (file->caveat)
        terminal_paragraph(out, options->colour, TONE_WARNING, "%s", file->caveat);
    fprintf(out, "  LINE   CPU%%%s%s%s%s%s\n", columns.has_flops ? "     GFLOP" : "",
            columns.has_flops && columns.is_python ? "  GFLOPS" : "",
            columns.is_python ? " INTERP s NATIVE s" : "", columns.has_sleep ? " ASLEEP s" : "",
            file->has_text ? "  SOURCE" : "");
    list_each (line, file->lines) {
        char *start = string_format("%6d", line->number);
        if (file->has_text && line > file->lines.at && line->number > line[-1].number + 1)
            fputs("   ...\n", out);
        append_figures(&start, line->share, line->flops, columns.has_flops);
        if (columns.is_python)
            append_python(&start, line, columns);
        int width = (int)strlen(start), indent = line->text ? (int)strspn(line->text, " ") : 0;
        end_line(start, line->text, out);
        if (line->python && line->python->callee) {
            char *callee = string_format("%*s↳ %s", indent, "", line->python->callee);
            end_line(string_format("%*s", width, ""), callee, out);
            free(callee);
        }
    }
}

static void print_instructions(const struct annotation *annotation, bool is_counted, FILE *out)
{
    bool has_lines = annotation->files.count;
    fprintf(out, "\n     ADDRESS%s   CPU%%%s  INSTRUCTION\n", has_lines ? "   LINE" : "",
            is_counted ? "     GFLOP          RUNS" : "");
    list_each (instruction, annotation->instructions) {
        const struct listed_instruction *listed = instruction->listed;
        char *start = string_format("%#12" PRIx64, listed->address);
        if (instruction->follows_gap)
            fputs("         ...\n", out);
        if (has_lines)
            string_append(&start, " %6.0d", listed->at.file ? listed->at.line : 0);
        append_figures(&start, instruction->share, listed->flops, is_counted);
        if (is_counted && isnan(listed->runs))
            string_append(&start, " %13s", "n/a");
        else if (is_counted)
            string_append(&start, " %13.0f", listed->runs);
        end_line(start, instruction->text, out);
    }
}

static void print_heading(const struct report *report, const struct hot_function *function,
                          const char *inlined, const struct render_options *options, FILE *out)
{
    const struct code_listing *listing = report_listing_of(report, function);
    char *label = report_function_label(function, NAME_IN_SENTENCE);
    double cpu_s = 0;
    if (listing)
        list_each (listed, listing->instructions)
            cpu_s += listed->inlined == inlined ? listed->cpu_s : 0;
    double part = inlined ? fmax(ratio(cpu_s, function->row.tally.cpu_s), 0) : 1;
    terminal_paragraph(out, options->colour, TONE_STRONG, "%s%s%s, in %s: %.0f%% of the CPU time.",
                       inlined ? inlined : "", inlined ? ", as inlined in " : "", label,
                       function->module, 100 * function->share * part);
    free(label);
}

static void explain_gaps(const struct report *report, const struct hot_function *function,
                         const struct annotation *annotation, bool is_counted, FILE *out)
{
    enum flops_bound bound = tally_flops_bound(&function->row.tally);
    if (!annotation->instructions.count && !annotation->files.count)
        fputs("Its lines and instructions are n/a: it has no address in a file, or no sample.\n",
              out);
    else if (!annotation->files.count)
        fputs("Its lines are n/a: build it with -g, or install its debug file.\n", out);
    if (annotation->instructions.count && !is_counted)
        fprintf(out, "Its FLOPs by line are n/a: %s.\n",
                report->is_windowed ? "they are kept only for the whole run"
                                    : "no arithmetic was counted in it");
    else if (is_counted && (bound == BOUND_ESTIMATE || bound == BOUND_LOWER))
        fprintf(out, "Its FLOPs and runs are %s.\n",
                bound == BOUND_LOWER ? "lower bounds" : "estimates; --flops code counts them all");
}

static void explain_python(const struct hot_function *function, FILE *out)
{
    if (!function->file)
        fputs("It has no lines: --tree --all shows the modules.\n", out);
    else if (function->row.tally.flops <= 0)
        fputs("Its FLOPs by line are n/a: no arithmetic was counted under it.\n", out);
    else if (stack_flops_bound(&function->python.sums) == BOUND_ESTIMATE)
        fputs("Some of its FLOPs were shared among their callers by the time of each.\n", out);
}

void render_source(const struct report *report, const struct hot_function *function,
                   struct annotation_request request, const struct render_options *options,
                   FILE *out)
{
    struct annotation annotation = annotation_of(report, function, request);
    bool is_counted =
        (function->is_python ? function->row.tally.flops : function->row.tally.code_flops) > 0;
    struct columns columns = { is_counted, function->is_python,
                               function->python.asleep_s > least_sleep * report->total.wall_s };
    print_heading(report, function, request.inlined, options, out);
    if (function->is_python) {
        explain_python(function, out);
    } else {
        explain_gaps(report, function, &annotation, is_counted, out);
        print_mark_legend(table_of_loops_in(report, function, request.inlined, options, out), out);
    }
    list_each (file, annotation.files)
        if (file->lines.count)
            print_file(file, columns, options, out);
    if (annotation.instructions.count && (annotation.lacks_source || options->with_instructions))
        print_instructions(&annotation, is_counted, out);
    annotation_free(&annotation);
}
