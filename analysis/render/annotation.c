#include "render/annotation.h"

#include "render/source_text.h"
#include "util/pair_map.h"
#include "util/strings.h"

#include <math.h>
#include <string.h>

enum {
    CONTEXT = 2,
    LONGEST_WHOLE_LOOP = 24,
    LONGEST_FILLED_GAP = 200,
    INSTRUCTION_TEXT_BYTES = 128
};

/* Of the function's time or FLOPs: what makes a line hot, and a loop worth showing whole. */
static const double hot_part = 0.01, hot_loop_part = 0.1;

struct annotator {
    const struct report *report;
    const struct hot_function *function;
    const struct code_listing *listing;
    struct annotation_request request;
    double share_per_s;
    double built_unix_s; /* Python's source is read when it runs */
};

static bool is_wanted(const struct annotator *annotator, const struct listed_instruction *listed)
{
    return !annotator->request.inlined || listed->inlined == annotator->request.inlined;
}

static bool is_hot(const struct annotator *annotator, double share, double flops)
{
    const struct hot_function *function = annotator->function;
    return annotator->request.is_whole || (share > 0 && share >= hot_part * function->share) ||
           (flops > 0 && flops >= hot_part * function->row.tally.flops);
}

static bool is_long_asleep(const struct annotator *annotator, const struct annotated_line *line)
{
    return line->python &&
           line->python->figures.asleep_s > hot_part * annotator->report->total.wall_s;
}

static bool is_hot_loop(const struct annotator *annotator, const struct hot_loop *loop)
{
    return loop->function_id == annotator->function->id &&
           loop->share >= hot_loop_part * annotator->function->share;
}

static int by_number(const void *left, const void *right)
{
    return ORDER(((const struct annotated_line *)left)->number,
                 ((const struct annotated_line *)right)->number);
}

static struct annotated_file *file_named(struct annotation *annotation, const char *path)
{
    list_each (file, annotation->files)
        if (file->path == path)
            return file;
    struct annotated_file *added = list_add(&annotation->files);
    added->path = path;
    return added;
}

static void sum_lines(const struct annotator *annotator, struct annotation *annotation)
{
    struct pair_map numbers = { 0 };
    list_each (listed, annotator->listing->instructions) {
        if (!listed->at.file || !is_wanted(annotator, listed))
            continue;
        struct annotated_file *file = file_named(annotation, listed->at.file);
        uint32_t number = pair_map_get(&numbers, (uintptr_t)file->path, (uint64_t)listed->at.line);
        if (!number) {
            *list_add(&file->lines) = (struct annotated_line){ listed->at.line, .flops = NAN };
            number = (uint32_t)file->lines.count;
            pair_map_put(&numbers, (uintptr_t)file->path, (uint64_t)listed->at.line, number);
        }
        struct annotated_line *line = &file->lines.at[number - 1];
        file->cpu_s += listed->cpu_s;
        line->share += listed->cpu_s * annotator->share_per_s;
        line->flops = isnan(listed->flops) ? line->flops : fmax(line->flops, 0) + listed->flops;
    }
    pair_map_free(&numbers);
}

typedef LIST(struct annotated_line) line_list;

static void want_lines(line_list *wanted, int64_t first, int64_t last)
{
    for (int64_t number = first > 1 ? first : 1; number <= last && number <= INT32_MAX; number++)
        *list_add(wanted) = (struct annotated_line){ (int)number, NAN, .flops = NAN };
}

/* Without their text, the lines around a hot one say nothing. */
static line_list wanted_lines(const struct annotator *annotator, const struct annotated_file *file)
{
    line_list wanted = { 0 };
    int context = file->has_text ? CONTEXT : 0;
    list_each (line, file->lines) {
        bool fills_gap = file->has_text && annotator->request.is_whole && line > file->lines.at &&
                         line->number - line[-1].number < LONGEST_FILLED_GAP;
        if (is_hot(annotator, line->share, line->flops) || is_long_asleep(annotator, line))
            want_lines(&wanted, fills_gap ? line[-1].number : (int64_t)line->number - context,
                       (int64_t)line->number + context);
    }
    list_each (loop, annotator->report->loops)
        if (file->has_text && wanted.count && is_hot_loop(annotator, loop) &&
            loop->first.file == file->path &&
            loop->last_line - loop->first.line < LONGEST_WHOLE_LOOP)
            want_lines(&wanted, loop->first.line, loop->last_line);
    list_sort(&wanted, by_number);
    return wanted;
}

static void choose_lines(const struct annotator *annotator, struct annotated_file *file)
{
    struct source_text text = { 0 };
    if (annotator->request.reads_files)
        file->caveat = source_text_read(&text, file->path, annotator->built_unix_s);
    file->has_text = text.lines.count;
    list_sort(&file->lines, by_number);
    line_list wanted = wanted_lines(annotator, file);
    struct annotated_line *summed = file->lines.at;
    size_t summed_count = file->lines.count;
    file->lines = (__typeof__(file->lines)){ 0 };
    list_each (line, wanted) {
        const struct annotated_line *own =
            bsearch(line, summed, summed_count, sizeof *summed, by_number);
        if ((line > wanted.at && line->number == line[-1].number) ||
            (!own && (size_t)line->number > text.lines.count))
            continue;
        struct annotated_line *kept = list_add(&file->lines);
        *kept = own ? *own : *line;
        kept->text = source_text_line(&text, line->number);
    }
    free(summed);
    free(wanted.at);
    source_text_free(&text);
}

static void add_python_lines(const struct annotator *annotator, struct annotation *annotation)
{
    const struct hot_function *function = annotator->function;
    struct annotated_file *file = file_named(annotation, function->file);
    for (const struct python_line *line = function->lines.at;
         line < function->lines.at + function->lines.count; line++)
        if (line->number)
            *list_add(&file->lines) =
                (struct annotated_line){ line->number,
                                         line->figures.sums.cpu_s * annotator->share_per_s,
                                         stack_flops(&line->figures.sums), .python = line };
    choose_lines(annotator, file);
}

static bool is_in_hot_loop(const struct annotator *annotator,
                           const struct listed_instruction *listed)
{
    list_each (loop, annotator->report->loops)
        if (loop->id == listed->loop_id)
            return is_hot_loop(annotator, loop) &&
                   !(listed->runs < hot_part * loop->parts.at->trips);
    return false;
}

static void choose_instructions(const struct annotator *annotator, struct annotation *annotation)
{
    const struct code_listing *listing = annotator->listing;
    size_t count = listing->instructions.count, shown_to = 0;
    for (size_t i = 0; i < count; i++) {
        const struct listed_instruction *listed = &listing->instructions.at[i];
        bool is_warm = is_hot(annotator, listed->cpu_s * annotator->share_per_s, listed->flops);
        if (!is_wanted(annotator, listed) || (!is_warm && !is_in_hot_loop(annotator, listed)))
            continue;
        size_t context = is_warm && !annotator->request.is_whole ? CONTEXT : 0;
        for (size_t j = i > shown_to + context ? i - context : shown_to;
             j <= i + context && j < count; shown_to = ++j) {
            const struct listed_instruction *shown = &listing->instructions.at[j];
            char text[INSTRUCTION_TEXT_BYTES];
            bool has_text = query_instruction_text(listing->machine, shown->code, shown->length,
                                                   shown->address, text, sizeof text);
            bool follows_gap = annotation->instructions.count && j > shown_to;
            *list_add(&annotation->instructions) =
                (struct annotated_instruction){ shown, shown->cpu_s * annotator->share_per_s,
                                                string_copy(has_text ? text : "?"), follows_gap };
        }
    }
}

static int hottest_file_first(const void *left, const void *right)
{
    const struct annotated_file *a = left, *b = right;
    return a->cpu_s != b->cpu_s ? ORDER(b->cpu_s, a->cpu_s) : strcmp(a->path, b->path);
}

struct annotation annotation_of(const struct report *report, const struct hot_function *function,
                                struct annotation_request request)
{
    struct annotation annotation = { .lacks_source = true };
    struct annotator annotator = { report,
                                   function,
                                   report_listing_of(report, function),
                                   request,
                                   fmax(ratio(function->share, function->row.tally.cpu_s), 0),
                                   report->processes.at->start_unix_s + report->window.end_s };
    double all_s = 0, with_source_s = 0;
    if (function->lines.count && function->file)
        add_python_lines(&annotator, &annotation);
    if (function->is_python || !annotator.listing)
        return annotation;
    annotator.built_unix_s = annotator.listing->built_unix_s;
    sum_lines(&annotator, &annotation);
    list_sort(&annotation.files, hottest_file_first);
    list_each (file, annotation.files) {
        choose_lines(&annotator, file);
        with_source_s += file->has_text ? file->cpu_s : 0;
    }
    list_each (listed, annotator.listing->instructions)
        all_s += is_wanted(&annotator, listed) ? listed->cpu_s : 0;
    annotation.lacks_source =
        with_source_s < all_s / 2 || !annotation.files.count || !annotation.files.at->has_text;
    choose_instructions(&annotator, &annotation);
    return annotation;
}

void annotation_free(struct annotation *annotation)
{
    list_each (file, annotation->files) {
        list_each (line, file->lines)
            free(line->text);
        free(file->lines.at);
        free(file->caveat);
    }
    list_each (instruction, annotation->instructions)
        free(instruction->text);
    free(annotation->files.at);
    free(annotation->instructions.at);
}
