#include "abi/query.h"
#include "cli/commands/commands.h"
#include "cli/launch/target.h"
#include "cli/messages.h"
#include "cli/usage.h"
#include "util/list.h"
#include "util/strings.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const struct usage usage = {
    "Usage: tacho symbols BINARY [GLOB]\n"
    "List the functions that a program or library defines, and whether each can be hooked.\n"
    "\n"
    "Examples:\n"
    "  tacho symbols ./solver\n"
    "  tacho symbols /usr/lib/x86_64-linux-gnu/libopenblas.so.0 'dge*'\n",
    ":h",
    (const struct option[]){ { "help", no_argument, NULL, 'h' }, { NULL, 0, NULL, 0 } },
};

struct listed {
    char *name;
    const char *refusal;
    bool is_blas;
};

typedef LIST(struct listed) listing;

static void collect(const char *name, const char *refusal, bool is_blas, void *context)
{
    listing *found = context;
    *list_add(found) = (struct listed){ string_printable(name, ""), refusal, is_blas };
}

/* Of the versions of one name, one that can be hooked comes first. */
static int by_name(const void *left, const void *right)
{
    const struct listed *a = left, *b = right;
    return strcmp(a->name, b->name) ? strcmp(a->name, b->name) : ORDER(!!a->refusal, !!b->refusal);
}

int command_symbols(int argc, char **argv)
{
    listing found = { 0 };
    usage_next_option(&usage, argc, argv);
    if (argc - optind < 1 || argc - optind > 2)
        refuse("symbols takes a binary and perhaps a glob, in quotes; see 'tacho symbols --help'");

    const char *binary = argv[optind];
    char *glob = string_trimmed(argc - optind == 2 ? argv[optind + 1] : "*");
    char *in_path = access(binary, F_OK) ? target_find(binary) : NULL;
    const char *failure = query_symbols(in_path ? in_path : binary, glob, collect, &found);
    if (failure)
        complain("cannot read %s: %s", binary, failure);
    else if (!found.count)
        complain("%s defines no function that matches '%s'. It may be stripped; functions that it "
                 "takes from a library are listed by that library",
                 binary, glob);

    list_sort(&found, by_name);
    list_each (symbol, found) {
        if (symbol != found.at && !strcmp(symbol[-1].name, symbol->name))
            continue;
        if (symbol->refusal)
            printf("%-32s refused because %s\n", symbol->name, symbol->refusal);
        else
            printf("%-32s hookable%s\n", symbol->name,
                   symbol->is_blas ? ", with FLOPs from its arguments" : "");
    }
    list_each (symbol, found)
        free(symbol->name);
    free(found.at);
    free(in_path);
    free(glob);
    return finish_output(failure ? EXIT_FAILURE : EXIT_SUCCESS);
}
