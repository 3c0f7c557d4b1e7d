#include "cli/commands/commands.h"
#include "cli/launch/target.h"
#include "cli/messages.h"
#include "cli/usage.h"
#include "shared/symbol_query.h"
#include "symbols/display_name.h"
#include "symbols/name_search.h"
#include "util/list.h"
#include "util/strings.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const struct usage usage = {
    "Usage: tacho symbols BINARY [GLOB]\n"
    "List the functions that a program or library defines, and whether each can be hooked.\n"
    "GLOB is a glob or a name, as --symbols takes them.\n"
    "\n"
    "Examples:\n"
    "  tacho symbols ./solver\n"
    "  tacho symbols ./solver 'Mesh::*'\n"
    "  tacho symbols /usr/lib/x86_64-linux-gnu/libopenblas.so.0 'dge*'\n",
    ":h",
    (const struct option[]){ { "help", no_argument, NULL, 'h' }, { NULL, 0, NULL, 0 } },
};

struct listed {
    char *name;
    const char *refusal;
    bool is_blas;
};

struct listing {
    struct name_search search;
    enum name_match match; /* of the latest symbol */
    LIST(struct listed) found;
};

static bool is_wanted(const char *symbol, bool is_defined, void *context)
{
    struct listing *listing = context;
    listing->match = is_defined ? name_search_match(&listing->search, symbol) : MATCH_NONE;
    return listing->match == MATCH_PIECE ||
           (listing->match && symbol_stem_of(symbol).piece != PIECE_COLD);
}

/* A function is listed in the form in which it was asked for. */
static void collect(const char *symbol, const char *refusal, bool is_blas, void *context)
{
    struct listing *listing = context;
    struct symbol_stem stem = symbol_stem_of(symbol);
    char *name = listing->match == MATCH_PIECE               ? strndup(symbol, strcspn(symbol, "@"))
                 : listing->match == MATCH_SYMBOL || is_blas ? strndup(stem.text, stem.length)
                                                             : display_name_of(symbol);
    *list_add(&listing->found) =
        (struct listed){ string_printable(must_exist(name), ""), refusal, is_blas };
    free(name);
}

static void explain_empty_list(struct name_search *search, const char *binary, const char *path,
                               bool is_stripped)
{
    name_search_for_nearest(search, path, true);
    char *label = name_search_label(search), *suggestion = name_search_suggestion(search, path);
    complain("%s%s defines no function that matches '%s'. Functions that it takes from a library "
             "are listed by that library.%s",
             binary, is_stripped ? " is stripped, and" : "", label, suggestion);
    free(label);
    free(suggestion);
}

/* Of the versions and pieces of one function, one that can be hooked comes first. */
static int by_name(const void *left, const void *right)
{
    const struct listed *a = left, *b = right;
    return strcmp(a->name, b->name) ? strcmp(a->name, b->name) : ORDER(!!a->refusal, !!b->refusal);
}

int command_symbols(int argc, char **argv)
{
    usage_next_option(&usage, argc, argv);
    if (argc - optind < 1 || argc - optind > 2)
        refuse("symbols takes a binary and perhaps a glob, in quotes; see 'tacho symbols --help'");

    const char *binary = argv[optind];
    char *glob = string_trimmed(argc - optind == 2 ? argv[optind + 1] : "*");
    char *in_path = access(binary, F_OK) ? target_find(binary) : NULL;
    const char *path = in_path ? in_path : binary;
    struct listing listing = { .search = name_search_begin(glob, strlen(glob)) };
    struct symbol_query query = { is_wanted, collect, &listing, false };
    const char *failure = query_symbols(path, &query);
    if (failure)
        complain("cannot read %s: %s", binary, failure);
    else if (!listing.found.count)
        explain_empty_list(&listing.search, binary, path, query.is_stripped);

    list_sort(&listing.found, by_name);
    list_each (symbol, listing.found) {
        if (symbol != listing.found.at && !strcmp(symbol[-1].name, symbol->name))
            continue;
        if (symbol->refusal)
            printf("%-32s refused because %s\n", symbol->name, symbol->refusal);
        else
            printf("%-32s hookable%s\n", symbol->name,
                   symbol->is_blas ? ", with FLOPs from its arguments" : "");
    }
    list_each (symbol, listing.found)
        free(symbol->name);
    free(listing.found.at);
    name_search_end(&listing.search);
    free(in_path);
    free(glob);
    return finish_output(failure ? EXIT_FAILURE : EXIT_SUCCESS);
}
