#include "report/survey/host_clocks.h"

#include "findings/codes.h"
#include "timeline/window.h"
#include "util/numbers.h"
#include "util/strings.h"

#include <math.h>
#include <string.h>

static const double least_lead_s = 0.5; /* a launcher can take this long to reach a host */
static const struct window never = { INFINITY, -INFINITY };

struct host {
    const char *name;
    double lead_s;
    bool is_placed;
};

struct member {
    struct surveyed_record *record;
    struct host *host;
    struct window life; /* by its host's clock */
};

/* The time for which a host had ranks of one launch. */
struct stay {
    struct host *host;
    struct window window;
};

typedef LIST(struct stay) stay_list;

struct skews {
    size_t hosts;
    struct host worst;
};

static struct window corrected(struct window window, const struct host *host)
{
    return (struct window){ window.start_s - host->lead_s, window.end_s - host->lead_s };
}

/* The least that the window must move back for one of the two to hold the other. */
static double lead_over(struct window window, struct window frame)
{
    double start_s = window.start_s - frame.start_s, end_s = window.end_s - frame.end_s;
    return start_s * end_s <= 0 ? 0 : fabs(start_s) < fabs(end_s) ? start_s : end_s;
}

static void place(struct host *host, double lead_s)
{
    host->lead_s = fabs(lead_s) < least_lead_s ? 0 : lead_s;
    host->is_placed = true;
}

/* Places the hosts whose clock most have, or the earlier of two clocks. */
static void place_usual_hosts(stay_list stays)
{
    double *leads = allocate(stays.count, sizeof *leads);
    struct window longest = stays.at->window;
    list_each (stay, stays)
        if (window_length(stay->window) > window_length(longest))
            longest = stay->window;
    for (size_t i = 0; i < stays.count; i++)
        leads[i] = lead_over(stays.at[i].window, longest);
    sort_numbers(leads, stays.count);
    list_each (stay, stays)
        if (fabs(lead_over(stay->window, longest) - leads[(stays.count - 1) / 2]) < least_lead_s)
            place(stay->host, 0);
    free(leads);
}

static struct window frame_of_placed_hosts(stay_list stays)
{
    struct window frame = never;
    list_each (stay, stays)
        if (stay->host->is_placed)
            frame = window_hull(frame, corrected(stay->window, stay->host));
    return frame;
}

/* Hosts that another launch has placed keep their places, and the rest follow them. */
static void place_hosts(stay_list stays)
{
    if (isinf(frame_of_placed_hosts(stays).start_s))
        place_usual_hosts(stays);
    struct window frame = frame_of_placed_hosts(stays);
    list_each (stay, stays)
        if (!stay->host->is_placed)
            place(stay->host, lead_over(stay->window, frame));
}

static int by_launch(const struct member *a, const struct member *b)
{
    return strcmp(a->record->launch, b->record->launch);
}

static int by_launch_then_rank(const void *left, const void *right)
{
    const struct member *a = left, *b = right;
    int order = by_launch(a, b);
    order = order ? order : ORDER(a->record->rank, b->record->rank);
    return order ? order : ORDER(a->host, b->host);
}

static int by_host(const void *left, const void *right)
{
    return ORDER(((const struct member *)left)->host, ((const struct member *)right)->host);
}

/* As when a job was requeued on other hosts. The members are in order of rank. */
static bool is_several_launches(const struct member *members, size_t count)
{
    for (size_t i = 1; i < count; i++)
        if (members[i].record->rank >= 0 &&
            members[i].record->rank == members[i - 1].record->rank &&
            members[i].host != members[i - 1].host)
            return true;
    return false;
}

static void align_launch(struct member *members, size_t count)
{
    stay_list stays = { 0 };
    if (is_several_launches(members, count))
        return;
    sort_items(members, count, sizeof *members, by_host);
    for (const struct member *member = members; member < members + count; member++) {
        if (member->record->rank < 0)
            continue;
        if (!stays.count || stays.at[stays.count - 1].host != member->host)
            *list_add(&stays) = (struct stay){ member->host, never };
        struct stay *stay = &stays.at[stays.count - 1];
        stay->window = window_hull(stay->window, member->life);
    }
    if (stays.count > 1)
        place_hosts(stays);
    free(stays.at);
}

static int by_run(const void *left, const void *right)
{
    return strcmp(((const struct member *)left)->record->run,
                  ((const struct member *)right)->record->run);
}

/* Places the host that a run's ranks were launched from, if it has none of them. */
static void align_launcher(const struct member *members, size_t count)
{
    struct window launching = never, ranks = never;
    struct host *host = NULL;
    for (const struct member *member = members; member < members + count; member++)
        if (member->record->is_launcher && member->record->rank < 0 &&
            (!host || host == member->host)) {
            host = member->host;
            launching = window_hull(launching, member->life);
        }
    if (!host || host->is_placed)
        return;
    for (const struct member *member = members; member < members + count; member++) {
        if (member->record->rank >= 0 && member->host == host)
            return;
        if (member->record->rank >= 0)
            ranks = window_hull(ranks, corrected(member->life, member->host));
    }
    if (!isinf(ranks.start_s))
        place(host, lead_over(launching, ranks));
}

/* The records are in order of their hosts. */
static void align_job(struct surveyed_record *records, size_t count, struct skews *skews)
{
    struct host *hosts = allocate(count, sizeof *hosts), *last = hosts;
    struct member *members = allocate(count, sizeof *members);
    for (size_t i = 0; i < count; i++) {
        double start_s = (double)(int64_t)(records[i].start_unix_ns - records->start_unix_ns) / 1e9;
        last += i && strcmp(records[i].host, last->name) != 0;
        last->name = records[i].host;
        members[i] = (struct member){ &records[i],
                                      last,
                                      { start_s, start_s + (double)records[i].length_ns / 1e9 } };
    }

    sort_items(members, count, sizeof *members, by_launch_then_rank);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && !by_launch(&members[first], &members[end]))
            end++;
        align_launch(&members[first], end - first);
    }
    sort_items(members, count, sizeof *members, by_run);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && !by_run(&members[first], &members[end]))
            end++;
        align_launcher(&members[first], end - first);
    }

    for (size_t i = 0; i < count; i++) {
        members[i].record->clock_lead_ns = llround(members[i].host->lead_s * 1e9);
        members[i].record->start_unix_ns -= (uint64_t)members[i].record->clock_lead_ns;
    }
    for (const struct host *host = hosts; host <= last; host++) {
        skews->hosts += host->lead_s != 0;
        skews->worst = fabs(host->lead_s) > fabs(skews->worst.lead_s) ? *host : skews->worst;
    }
    free(members);
    free(hosts);
}

static int by_job(const struct surveyed_record *a, const struct surveyed_record *b)
{
    return a->job[0] || b->job[0] ? strcmp(a->job, b->job) : strcmp(a->run, b->run);
}

static int by_job_then_host(const void *left, const void *right)
{
    const struct surveyed_record *a = left, *b = right;
    return by_job(a, b) ? by_job(a, b) : strcmp(a->host, b->host);
}

static void report_skews(struct skews skews, finding_list *findings)
{
    char *text =
        string_format("The wall clock of %s seems to be %.1f s %s the rest", skews.worst.name,
                      fabs(skews.worst.lead_s), skews.worst.lead_s > 0 ? "ahead of" : "behind");
    if (skews.hosts > 1)
        string_append(&text, ", and is the furthest off of %zu", skews.hosts);
    findings_add(findings, FINDING_CLOCK_SKEW,
                 "%s. Times are shifted so that a launch's ranks run together. Synchronise the "
                 "clocks.",
                 text);
    free(text);
}

/* A clock may be set between one job and the next. */
void host_clocks_align(struct surveyed_record *records, size_t count, finding_list *findings)
{
    struct skews skews = { 0 };
    sort_items(records, count, sizeof *records, by_job_then_host);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && !by_job(&records[first], &records[end]))
            end++;
        align_job(&records[first], end - first, &skews);
    }
    if (skews.hosts)
        report_skews(skews, findings);
}
