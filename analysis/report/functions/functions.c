#include "report/functions/functions.h"

#include "findings/codes.h"
#include "symbols/function_table.h"
#include "util/strings.h"

#include <string.h>

struct listing {
    struct report *report;
    struct saved_names *names;
    struct tally all;
    bool everything;
};

/* One unbroken range of a function's code. */
struct piece {
    const struct function *function;
    struct code_row row;
};

typedef LIST(struct piece) piece_list;

static double share_of_time(const struct listing *listing, const struct code_row *row)
{
    return listing->all.cpu_s > 0 ? row->tally.cpu_s / listing->all.cpu_s : 0;
}

static bool matters(const struct listing *listing, const struct code_row *row)
{
    return share_of_time(listing, row) >= LEAST_LISTED_SHARE ||
           (row->tally.flops > LEAST_LISTED_SHARE * listing->all.flops &&
            !tally_flops_are_strays(&listing->all));
}

static bool is_listed(const struct listing *listing, const struct code_row *row)
{
    return matters(listing, row) ||
           (listing->everything && (row->tally.cpu_s > 0 || row->tally.flops > 0));
}

/* Equal for the pieces of one function. */
static int by_whole(const struct function *a, const struct function *b)
{
    if (a->has_symbol && b->has_symbol)
        return strcmp(a->display_name, b->display_name);
    return a->has_symbol != b->has_symbol ? ORDER(a->has_symbol, b->has_symbol)
                                          : ORDER(a->start, b->start);
}

static int by_whole_then_time(const void *left, const void *right)
{
    const struct piece *a = left, *b = right;
    int order = by_whole(a->function, b->function);
    return order ? order : ORDER(b->row.tally.cpu_s, a->row.tally.cpu_s);
}

static void add_function(const struct listing *listing, struct function_table *table,
                         const struct piece *whole, const char *module)
{
    const struct function *function = whole->function;
    bool is_located = matters(listing, &whole->row);
    if (is_located)
        function_table_locate(table, function);
    is_located &= function->file != NULL;
    *list_add(&listing->report->functions) = (struct hot_function){
        .name = string_format("%s", function->whole_name),
        .display_name = string_format("%s", function->display_name),
        .module = string_format("%s", module),
        .file = is_located ? string_format("%s", function->file) : NULL,
        .line = is_located ? function->line : 0,
        .has_symbol = function->has_symbol,
        .is_lost = function->is_lost,
        .share = share_of_time(listing, &whole->row),
        .row = whole->row,
    };
}

static void report_lost_names(const struct listing *listing, const struct function_table *table,
                              const char *path)
{
    bool is_outdated = function_table_is_outdated(table);
    findings_add(&listing->report->findings,
                 is_outdated ? FINDING_BINARY_CHANGED : FINDING_BINARY_MISSING,
                 "%s is %s, and its names were not saved, so its code is shown by address. Run "
                 "'tacho report' once where that build is, or profile again.",
                 path, is_outdated ? "no longer the file that ran" : "not here");
}

/* The spots are one module's, in order of address. */
static void list_functions(const struct listing *listing, const struct code_origin *origin,
                           const char *module, const struct spot *spot, const struct spot *end)
{
    struct function_table *table = function_table_open(origin, listing->names);
    struct code_row lost = { 0 };
    piece_list pieces = { 0 };

    for (; spot < end; spot++) {
        const struct function *function = function_table_find(table, spot->address);
        if (!pieces.count || pieces.at[pieces.count - 1].function != function)
            list_add(&pieces)->function = function;
        code_row_add(&pieces.at[pieces.count - 1].row, &spot->row);
        if (function->is_lost)
            code_row_add(&lost, &spot->row);
    }
    if (matters(listing, &lost))
        report_lost_names(listing, table, origin->path);
    list_sort(&pieces, by_whole_then_time);
    for (size_t first = 0, next = 1; first < pieces.count; first = next++) {
        struct piece *whole = &pieces.at[first];
        for (; next < pieces.count && !by_whole(whole->function, pieces.at[next].function); next++)
            code_row_add(&whole->row, &pieces.at[next].row);
        if (is_listed(listing, &whole->row))
            add_function(listing, table, whole, module);
    }
    free(pieces.at);
    function_table_close(table);
}

/* Each process with a map of its generated code is a module of its own, under the same name. */
static void add_library(const struct listing *listing, const struct code_origin *origin,
                        const char *module, const struct code_row *row)
{
    struct library_report *found = NULL;
    list_each (library, listing->report->libraries)
        found = strcmp(library->module, module) ? found : library;
    char *build = code_origin_build(origin);
    if (origin->is_generated || (found && strcmp(found->build, build) != 0))
        build[0] = '\0';
    if (!found) {
        found = list_add(&listing->report->libraries);
        found->module = string_format("%s", module);
    }
    free(found->build);
    found->build = build;
    code_row_add(&found->row, row);
    found->share = share_of_time(listing, &found->row);
}

static int by_place(const void *left, const void *right)
{
    const struct spot *a = left, *b = right;
    return a->module != b->module ? ORDER(a->module, b->module) : ORDER(a->address, b->address);
}

static int by_weight(const struct code_row *a, const struct code_row *b)
{
    int order = ORDER(b->tally.cpu_s, a->tally.cpu_s);
    return order ? order : ORDER(b->tally.flops, a->tally.flops);
}

static int hottest_function_first(const void *left, const void *right)
{
    const struct hot_function *a = left, *b = right;
    return by_weight(&a->row, &b->row) ? by_weight(&a->row, &b->row) : strcmp(a->name, b->name);
}

static int hottest_library_first(const void *left, const void *right)
{
    const struct library_report *a = left, *b = right;
    return by_weight(&a->row, &b->row) ? by_weight(&a->row, &b->row) : strcmp(a->module, b->module);
}

void hot_functions_list(struct hot_spots *spots, bool everything, bool names_all,
                        struct report *report)
{
    struct listing listing = { report, spots->names, .everything = everything };
    list_each (spot, spots->all)
        tally_add(&listing.all, &spot->row.tally, 1);
    list_each (module, spots->modules)
        tally_add(&listing.all, &module->unplaced.tally, 1);

    list_sort(&spots->all, by_place);
    for (size_t first = 0, end = 0; first < spots->all.count; first = end) {
        size_t index = spots->all.at[first].module;
        const struct spot_module *module = &spots->modules.at[index];
        struct code_row sum = module->unplaced;
        for (; end < spots->all.count && spots->all.at[end].module == index; end++)
            code_row_add(&sum, &spots->all.at[end].row);
        char *name = string_from_bytes(code_origin_name(&module->origin));
        add_library(&listing, &module->origin, name, &sum);
        if (names_all || is_listed(&listing, &sum))
            list_functions(&listing, &module->origin, name, &spots->all.at[first],
                           &spots->all.at[end]);
        free(name);
    }
    list_sort(&report->functions, hottest_function_first);
    list_sort(&report->libraries, hottest_library_first);
}
