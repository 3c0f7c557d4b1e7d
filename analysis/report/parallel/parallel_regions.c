#include "report/parallel/parallel_regions.h"

#include "util/strings.h"

#include <math.h>
#include <string.h>

enum { MAX_BODIES = 1024 };

static const double least_share = 0.005; /* of its process's CPU time */

struct visit {
    size_t thread; /* index in the report */
    double working_s, inside_s;
};

/* What the threads of one process did in one region. */
struct team {
    uint64_t body;
    struct window window; /* from its first sample to its last */
    double inside_s;
    LIST(struct visit) visits;
};

typedef LIST(struct team) team_list;

static struct team *team_of(team_list *teams, const struct stretch *stretch)
{
    list_each (team, *teams)
        if (team->body == stretch->sample->parallel_body)
            return team;
    if (teams->count == MAX_BODIES)
        return NULL;
    struct team *team = list_add(teams);
    *team = (struct team){ .body = stretch->sample->parallel_body, .window = stretch->window };
    return team;
}

static void add_thread(team_list *teams, const struct thread_history *thread, size_t index,
                       struct window window)
{
    list_each (stretch, thread->stretches) {
        if (!stretch->sample || !stretch->sample->parallel_body)
            continue;
        double share = stretch_share(stretch, window);
        struct team *team = share > 0 ? team_of(teams, stretch) : NULL;
        if (!team)
            continue;
        if (!team->visits.count || team->visits.at[team->visits.count - 1].thread != index)
            list_add(&team->visits)->thread = index;
        struct visit *visit = &team->visits.at[team->visits.count - 1];
        visit->working_s += tally_working_s(&stretch->tally) * share;
        visit->inside_s += stretch->tally.cpu_s * share;
        team->inside_s += stretch->tally.cpu_s * share;
        team->window = window_overlap(window_hull(team->window, stretch->window), window);
    }
}

static struct parallel_region *region_of(struct report *report, struct found_function found)
{
    list_each (region, report->parallel_regions)
        if (!strcmp(region->name, found.function->name) && !strcmp(region->module, found.module))
            return region;
    struct parallel_region *region = list_add(&report->parallel_regions);
    region->name = string_copy(found.function->name);
    region->display_name = found_function_label(found);
    region->module = string_copy(found.module);
    return region;
}

static void add_team(struct report *report, struct parallel_region *region, const struct team *team)
{
    double length_s = 0;
    list_each (visit, team->visits)
        length_s = fmax(length_s, visit->inside_s);
    list_each (visit, team->visits) {
        /* A runtime may replace its workers, and one that is gone does not wait. */
        struct window life = window_overlap(report->threads.at[visit->thread].life, team->window);
        double presence = fmin(ratio(window_length(life), window_length(team->window)), 1);
        double waiting_s = fmax(length_s * presence, visit->inside_s) - visit->working_s;
        *list_add(&region->members) =
            (struct team_member){ (uint32_t)visit->thread, (float)visit->working_s,
                                  (float)waiting_s, (float)presence };
        region->working_s += visit->working_s;
        region->waiting_s += waiting_s;
    }
}

void parallel_regions_add(struct report *report, struct function_finder *finder,
                          const struct history *history, const size_t *report_threads)
{
    const struct process_report *process = &report->processes.at[report->processes.count - 1];
    team_list teams = { 0 };
    if (!(history->recording->process.runtimes & RUNTIME_OPENMP))
        return;
    for (size_t i = 0; i < history->threads.count; i++)
        if (report_threads[i] != SIZE_MAX)
            add_thread(&teams, &history->threads.at[i], report_threads[i], report->window);
    list_each (team, teams) {
        struct found_function found = { 0 };
        if (team->inside_s >= least_share * process->row.tally.cpu_s)
            found = function_finder_at(finder, history->recording, team->body);
        if (found.function)
            add_team(report, region_of(report, found), team);
        free(team->visits.at);
    }
    free(teams.at);
}

static int longest_first(const void *left, const void *right)
{
    const struct parallel_region *a = left, *b = right;
    int order = ORDER(b->working_s + b->waiting_s, a->working_s + a->waiting_s);
    return order ? order : strcmp(a->name, b->name);
}

void parallel_regions_finish(struct report *report)
{
    list_sort(&report->parallel_regions, longest_first);
}
