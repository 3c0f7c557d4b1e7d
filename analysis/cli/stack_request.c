#include "cli/stack_request.h"

#include "cli/merge.h"
#include "cli/messages.h"
#include "cli/usage.h"
#include "render/terminal/sections.h"
#include "symbols/name_search.h"
#include "util/strings.h"

#include <limits.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

bool stack_request_is_made(const struct stack_request *request, enum format format)
{
    return request->wants_tree || request->callers_of || report_formats[format].shows_only_stacks;
}

void stack_request_check(const struct stack_request *request, enum format format,
                         enum grouping grouping)
{
    bool is_made = stack_request_is_made(request, format);
    if (request->wants_tree && request->callers_of)
        refuse("give --tree or --callers, not both");
    if ((request->wants_tree || request->callers_of) && format != FORMAT_TABLE)
        refuse("--tree and --callers are tables; for all stacks in a file, give only --format "
               "folded, pprof or html");
    if (!is_made && (request->rank || request->thread || request->phase))
        refuse("--rank, --thread and --phase choose stacks; add --tree, --callers, or --format "
               "folded or pprof");
    if (is_made && grouping == GROUPINGS)
        refuse("--by job has no stacks; give that job's directory, or its id to --run");
    if (report_formats[format].is_binary && isatty(STDOUT_FILENO))
        refuse("--format %s is not text; send it to a file, as with > profile.pb.gz",
               format_names[format]);
}

static int rank_in(const char *text)
{
    double rank = usage_number("--rank", text, "");
    if (rank > floor(rank) || rank > INT_MAX)
        refuse("--rank takes a whole number, not '%s'", text);
    return (int)rank;
}

/* One compute phase by its number, or all phases of a kind. */
struct phase_choice {
    enum phase_kind kind;
    unsigned number; /* or 0 */
};

/* A report calls the third "compute 3". */
static struct phase_choice phase_in(const char *text)
{
    const char *digits = text + strcspn(text, "0123456789");
    char *word = string_format("%.*s", (int)(digits - text), text), *kind = string_trimmed(word);
    struct phase_choice choice = {
        *kind || !*digits ? usage_choose("phase", kind, phase_kind_names, sizeof *phase_kind_names,
                                         PHASE_IDLE + 1)
                          : PHASE_COMPUTE,
        *digits ? usage_count("--phase", digits, INT_MAX) : 0,
    };
    free(kind);
    free(word);
    return choice;
}

/* Phases are known only once a report is whole, so this makes one first. */
static int find_phases(const char *text, char *const *paths, size_t count,
                       struct build_options *options)
{
    struct phase_choice choice = phase_in(text);
    struct report report;
    unsigned number = 0;
    int status = merge_records(&report, paths, count, *options);
    list_each (phase, report.phases)
        if (phase->kind == choice.kind && (++number == choice.number || !choice.number))
            *list_add(&options->stacks.windows) = phase->window;
    if (!status && !options->stacks.windows.count) {
        complain("--phase: this %s has %u %s phase%s; see 'tacho report --all'",
                 report_scope(&report), number, phase_kind_names[choice.kind],
                 string_plural(number));
        status = EXIT_USAGE;
    }
    report_free(&report);
    return status;
}

int stack_request_build(struct report *report, const struct stack_request *request,
                        char *const *paths, size_t count, struct build_options options)
{
    char *thread = request->thread ? string_trimmed(request->thread) : NULL;
    int rank = request->rank ? rank_in(request->rank) : -1;
    int status = request->phase ? find_phases(request->phase, paths, count, &options) : 0;

    *report = (struct report){ 0 };
    options.stacks =
        (struct stack_choice){ rank, thread, options.stacks.windows, options.grouping };
    if (!status)
        status = merge_records(report, paths, count, options);
    if (!status && report->stacks.tree.nodes.count < 2) {
        bool is_choice = report->total.tally.samples > 0;
        complain(is_choice
                     ? "no sample is of that rank, thread or phase; 'tacho report --all' lists them"
                     : "there are no stacks, since no sample was taken; 'tacho report' says why");
        status = is_choice ? EXIT_USAGE : EXIT_FAILURE;
    }
    free(options.stacks.windows.at);
    free(thread);
    return status;
}

int stack_request_show_callers(const struct report *report, const char *name,
                               const struct render_options *options)
{
    const struct call_tree *tree = &report->stacks.tree;
    char *wanted = string_trimmed(name);
    struct name_search search = name_search_begin(wanted, strlen(wanted));
    bool *is_chosen = allocate(tree->frames.count, sizeof *is_chosen);

    list_each (node, tree->nodes)
        is_chosen[node->frame] |= node->called_as && name_search_match(&search, node->called_as);
    for (size_t i = 1; i < tree->frames.count; i++) {
        const struct tree_frame *frame = &tree->frames.at[i];
        is_chosen[i] |= name_search_match_label(&search, frame->label) ||
                        (frame->symbol && name_search_match(&search, frame->symbol));
        search.is_found |= is_chosen[i];
        if (frame->symbol)
            name_search_consider(&search, frame->symbol);
    }
    if (search.is_found) {
        render_callers(report, is_chosen, options, stdout);
    } else {
        char *label = name_search_label(&search),
             *suggestion = name_search_suggestion(&search, NULL);
        complain("no sampled stack has a function '%s'; --tree shows those that they have.%s",
                 label, suggestion);
        free(suggestion);
        free(label);
    }
    int status = search.is_found ? EXIT_SUCCESS : EXIT_USAGE;
    name_search_end(&search);
    free(is_chosen);
    free(wanted);
    return status;
}
