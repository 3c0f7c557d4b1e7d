#include "cli/commands/commands.h"
#include "cli/messages.h"
#include "cli/usage.h"
#include "findings/notes.h"
#include "render/terminal/text.h"
#include "shared/query.h"
#include "util/strings.h"

#include <fnmatch.h>
#include <string.h>

enum { NAME_COLUMNS = 40 };

static const struct usage usage = {
    "Usage: tacho events [GLOB]\n"
    "List the events that count here, for 'tacho run --events'. Each is proven by adding,\n"
    "starting and reading it.\n"
    "\n"
    "Examples:\n"
    "  tacho events\n"
    "  tacho events '*cache*'\n",
    ":h",
    (const struct option[]){ { "help", no_argument, NULL, 'h' }, { NULL, 0, NULL, 0 } },
};

struct search {
    char *glob;
    size_t found;
};

static void list_event(const char *name, const char *description, void *context)
{
    struct search *search = context;
    const char *bare = strstr(name, "::") ? strstr(name, "::") + 2 : name;
    if ((fnmatch(search->glob, name, FNM_CASEFOLD) && fnmatch(search->glob, bare, FNM_CASEFOLD)) ||
        query_event_failure(name))
        return;
    size_t used = strlen(name) > NAME_COLUMNS ? strlen(name) : NAME_COLUMNS;
    char *fitted =
        string_fitted(description, used < SCREEN_COLUMNS ? SCREEN_COLUMNS - 1 - used : 0);
    printf("%-*s %s\n", NAME_COLUMNS, name, fitted);
    free(fitted);
    search->found++;
}

int command_events(int argc, char **argv)
{
    struct papi_facts papi;
    usage_next_option(&usage, argc, argv);
    if (argc - optind > 1)
        refuse("events takes one glob, in quotes; see 'tacho events --help'");

    const char *failure = query_papi(&papi);
    if (failure) {
        char *explanation = explain_no_papi(papi.failure_cause, failure);
        complain("no event counts here: %s", explanation);
        free(explanation);
        return EXIT_FAILURE;
    }
    struct search search = { string_trimmed(optind < argc ? argv[optind] : "*"), 0 };
    query_event_names(list_event, &search);
    fflush(stdout);
    if (!search.found)
        complain("no event that matches '%s' counts here", search.glob);
    if (query_pmu_error())
        complain("there are no hardware counters here; 'tacho check' says why");
    free(search.glob);
    return finish_output(EXIT_SUCCESS);
}
