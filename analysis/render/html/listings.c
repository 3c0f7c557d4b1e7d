#include "render/html/listings.h"

#include "render/annotation.h"
#include "render/html/page.h"
#include "util/strings.h"

#include <inttypes.h>

enum { MOST_FUNCTIONS = 8, MOST_ROWS = 300 };

static const double least_share = 0.02;

static json_t *json_of_file(const struct annotated_file *file, const struct render_options *options)
{
    json_t *rows = json_array();
    for (size_t i = 0; i < file->lines.count && (i < MOST_ROWS || options->everything); i++) {
        const struct annotated_line *line = &file->lines.at[i];
        json_array_append_new(rows,
                              json_pack("{si so so ss? ss? sb}", "place", line->number, "share",
                                        json_figure(line->share), "flops", json_figure(line->flops),
                                        "text", line->text, "calls",
                                        line->python ? line->python->callee : NULL, "follows_gap",
                                        i && file->has_text && line->number > line[-1].number + 1));
    }
    return json_pack("{ss ss? so}", "path", file->path, "caveat", file->caveat, "rows",
                     page_rows(rows, file->lines.count));
}

static json_t *json_of_instructions(const struct annotation *annotation,
                                    const struct render_options *options)
{
    json_t *rows = json_array();
    list_each (instruction, annotation->instructions) {
        const struct listed_instruction *listed = instruction->listed;
        if (json_array_size(rows) == MOST_ROWS && !options->everything)
            break;
        json_array_append_new(
            rows, json_pack("{so so so so ss sb}", "place",
                            json_text(string_format("0x%" PRIx64, listed->address)), "line",
                            json_known(listed->at.file ? listed->at.line : -1), "share",
                            json_figure(instruction->share), "flops", json_figure(listed->flops),
                            "text", instruction->text, "follows_gap", instruction->follows_gap));
    }
    return page_rows(rows, annotation->instructions.count);
}

static json_t *json_of_listing(const struct report *report, const struct hot_function *function,
                               const struct render_options *options)
{
    struct annotation annotation = annotation_of(
        report, function, (struct annotation_request){ .reads_files = options->with_source });
    json_t *files = json_array();
    list_each (file, annotation.files)
        if (file->lines.count)
            json_array_append_new(files, json_of_file(file, options));
    json_t *listing =
        json_pack("{sI so so sb}", "function", (json_int_t)(function - report->functions.at),
                  "files", files, "instructions", json_of_instructions(&annotation, options),
                  "opens_instructions", annotation.lacks_source || options->with_instructions);
    annotation_free(&annotation);
    return listing;
}

json_t *page_listings(const struct report *report, const struct render_options *options)
{
    json_t *listings = json_array();
    size_t room = options->top ? options->top : MOST_FUNCTIONS;
    list_each (function, report->functions)
        if (json_array_size(listings) < room && (options->top || function->share >= least_share) &&
            !function->is_given_to_callers && !function->serves_python &&
            (function->is_python ? function->file != NULL
                                 : report_listing_of(report, function) != NULL))
            json_array_append_new(listings, json_of_listing(report, function, options));
    return json_pack("{so sb}", "functions", listings, "has_source", options->with_source);
}
