#include "cli/source_request.h"

#include "cli/messages.h"
#include "read/inputs.h"
#include "render/terminal/sections.h"
#include "symbols/name_search.h"
#include "util/strings.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_FUNCTIONS = 3 };

static const double least_share = 0.1;

const char *source_request_take_name(int argc, char **argv)
{
    struct stat status;
    const char *word = optind < argc ? argv[optind] : NULL;
    if (optarg || !word || word[0] == '-' || inputs_is_record_name(word) ||
        (!stat(word, &status) && S_ISDIR(status.st_mode)))
        return optarg;
    return argv[optind++];
}

static void show(const struct report *report, const struct hot_function *function,
                 struct annotation_request request, const struct render_options *options,
                 size_t *shown)
{
    if ((*shown)++)
        putchar('\n');
    render_source(report, function, request, options, stdout);
}

static bool has_own_source(const struct report *report, const struct hot_function *function)
{
    return !function->is_given_to_callers && !function->serves_python &&
           !report->stacks.tree.frames.at[function->frame].is_imports;
}

/* The user did not write the libraries' code, so that is shown only if there is no other. */
static int show_hottest(const struct report *report, const struct render_options *options)
{
    struct annotation_request request = { .reads_files = true };
    size_t shown = 0, most = rows_shown(options, report->functions.count, MOST_FUNCTIONS);
    for (int with_libraries = 0; with_libraries < 2 && !shown; with_libraries++)
        list_each (function, report->functions) {
            double least = options->top || options->everything ? LEAST_LISTED_SHARE : least_share;
            if (shown < most && function->share > 0 && (!shown || function->share >= least) &&
                (with_libraries || has_own_source(report, function)))
                show(report, function, request, options, &shown);
        }
    if (!shown)
        complain("there is no hot code, since no sample was taken; 'tacho report' says why");
    return shown ? EXIT_SUCCESS : EXIT_FAILURE;
}

/* The report's own pointer to the name of a function that matches and is inlined in this one. */
static const char *inlined_match(const struct report *report, const struct hot_function *function,
                                 struct name_search *search)
{
    const struct code_listing *listing = report_listing_of(report, function);
    const char *tried = NULL;
    if (!listing)
        return NULL;
    list_each (listed, listing->instructions) {
        if (!listed->inlined || listed->inlined == tried)
            continue;
        tried = listed->inlined;
        if (name_search_match_label(search, tried))
            return tried;
        name_search_consider(search, tried);
    }
    return NULL;
}

static int show_named(const struct report *report, const char *name,
                      const struct render_options *options)
{
    struct name_search search = name_search_begin(name, strlen(name));
    size_t shown = 0, most = rows_shown(options, report->functions.count, MOST_FUNCTIONS),
           found = 0;
    list_each (function, report->functions) {
        char *label = report_function_label(function, SIZE_MAX);
        bool matches = name_search_match(&search, function->name) || !strcmp(label, name) ||
                       name_search_match_label(&search, label);
        struct annotation_request request = { true, true,
                                              matches ? NULL
                                                      : inlined_match(report, function, &search) };
        bool has_any = code_has_work(&function->row) || function->lines.count;
        if (has_any && (matches || request.inlined) && found++ < most)
            show(report, function, request, options, &shown);
        if (has_any)
            name_search_consider(&search, function->name);
        free(label);
    }
    if (found > shown)
        printf("\nMore that match: %zu. See --all.\n", found - shown);
    if (!shown) {
        char *label = name_search_label(&search),
             *suggestion = name_search_suggestion(&search, NULL);
        complain("no function '%s' has samples or FLOPs of its own; --all shows those that do.%s",
                 label, suggestion);
        free(suggestion);
        free(label);
    }
    name_search_end(&search);
    return shown ? EXIT_SUCCESS : EXIT_USAGE;
}

int source_request_show(const struct report *report, const char *name,
                        const struct render_options *options)
{
    char *wanted = name ? string_trimmed(name) : NULL;
    int status =
        wanted && *wanted ? show_named(report, wanted, options) : show_hottest(report, options);
    free(wanted);
    return status;
}
