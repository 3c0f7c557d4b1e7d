#include "cli/launch/settings_check.h"

#include "cli/messages.h"
#include "cli/usage.h"
#include "shared/environment.h"
#include "shared/name_pattern.h"
#include "shared/query.h"
#include "util/strings.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct nearest {
    const char *wanted;
    char *name;
    size_t distance;
};

static void keep_if_nearer(const char *name, const char *description, void *context)
{
    struct nearest *nearest = context;
    bool compare_bare = strstr(name, "::") && !strstr(nearest->wanted, "::");
    size_t distance =
        string_distance(nearest->wanted, compare_bare ? strstr(name, "::") + 2 : name);
    (void)description;
    if (nearest->name && distance >= nearest->distance)
        return;
    free(nearest->name);
    nearest->name = string_copy(name);
    nearest->distance = distance;
}

static void check_event_name(const char *name)
{
    struct nearest nearest = { name, NULL, 0 };
    if (query_event_is_known(name))
        return;
    query_event_names(keep_if_nearer, &nearest);
    if (!nearest.name || nearest.distance)
        refuse("unknown event '%s'; did you mean '%s'? 'tacho events' lists what counts here", name,
               nearest.name ? nearest.name : "PAPI_TOT_CYC");
    free(nearest.name);
}

/* Only unknown names are refused. If this machine cannot count a known event, the job still runs
 * and its report says so. */
static void check_events(const char *list)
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
        check_event_name(name);
        free(name);
    }
}

void settings_check(void)
{
    const char *interval = environment_get(environ, ENV_INTERVAL),
               *flops = environment_get(environ, ENV_FLOPS);
    const char *mode = environment_get(environ, ENV_MODE),
               *symbols = environment_get(environ, ENV_SYMBOLS), *item;
    uint32_t interval_us = DEFAULT_INTERVAL_US;
    unsigned permissions, count = 0;

    if (interval && !parse_interval(interval, &interval_us))
        refuse("--interval takes " INTERVAL_GRAMMAR ", not '%s'", interval);
    if (flops &&
        usage_choose("FLOP source", flops, flops_mode_names, sizeof *flops_mode_names,
                     FLOPS_MODES) == FLOPS_CODE &&
        !interval_us)
        refuse("--flops code finds the code by sampling, so --interval cannot be 0");
    if (mode && !parse_record_mode(mode, &permissions))
        refuse("--mode takes " MODE_GRAMMAR ", not '%s'", mode);
    while (name_list_next(&symbols, &item))
        if (++count > MAX_SYMBOL_PATTERNS)
            refuse("--symbols takes at most %d names or globs", MAX_SYMBOL_PATTERNS);
    check_events(environment_get(environ, ENV_EVENTS));
}
