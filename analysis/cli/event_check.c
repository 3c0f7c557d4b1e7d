#include "cli/event_check.h"

#include "abi/environment.h"
#include "abi/query.h"
#include "cli/usage.h"
#include "util/strings.h"

#include <stdlib.h>
#include <string.h>

struct nearest {
    const char *wanted;
    char *name;
    size_t distance;
};

static void consider(const char *name, const char *description, void *context)
{
    struct nearest *nearest = context;
    bool compare_bare = strstr(name, "::") && !strstr(nearest->wanted, "::");
    size_t distance =
        string_distance(nearest->wanted, compare_bare ? strstr(name, "::") + 2 : name);
    (void)description;
    if (nearest->name && distance >= nearest->distance)
        return;
    free(nearest->name);
    nearest->name = string_format("%s", name);
    nearest->distance = distance;
}

static void check_name(const char *name)
{
    struct nearest nearest = { name, NULL, 0 };
    if (query_event_is_known(name))
        return;
    query_event_names(consider, &nearest);
    if (!nearest.name || nearest.distance)
        refuse("unknown event '%s'; did you mean '%s'? 'tacho events' lists what counts here", name,
               nearest.name ? nearest.name : "PAPI_TOT_CYC");
    free(nearest.name);
}

void event_check(const char *list)
{
    struct papi_facts papi;
    const char *item, *cursor = list;
    size_t count = 0;

    for (size_t length; (length = list_next(&cursor, &item));)
        if (++count > MAX_EXTRA_EVENTS || length > MAX_EVENT_LENGTH)
            refuse("--events takes at most %d names of up to %d characters", MAX_EXTRA_EVENTS,
                   MAX_EVENT_LENGTH);
    /* Without PAPI nothing can be checked, and the report names that cause. */
    if (!count || query_papi(&papi))
        return;
    for (size_t length; (length = list_next(&list, &item));) {
        char *name = string_format("%.*s", (int)length, item);
        normalise_event_name(name);
        check_name(name);
        free(name);
    }
}
