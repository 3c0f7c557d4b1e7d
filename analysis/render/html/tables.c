#include "render/html/tables.h"

#include "model/groups.h"
#include "model/waits.h"
#include "render/figures.h"
#include "render/html/page.h"

#include <math.h>
#include <stdio.h>

enum { MAX_ROWS = 1024, MAX_HOST_ROWS = 8192 };

/* A thousand phases of a thousand threads each would make a page that no browser opens. */
enum { MAX_SPAN_THREAD_ROWS = 20000, MIN_THREADS_A_SPAN = 3 };

struct source {
    const struct report *report;
    const struct render_options *options;
    struct labels *labels;
};

/* The script looks each unit's name up in UNIT_FORMATS. */
static json_t *json_of_columns(const struct figure *table, enum figure_place place)
{
    static const char *const units[FIGURE_UNITS] = {
        [UNIT_SECONDS] = "seconds",   [UNIT_GHZ] = "ghz",       [UNIT_MFLOPS] = "mflops",
        [UNIT_RATIO] = "ratio",       [UNIT_SHARE] = "share",   [UNIT_COUNT] = "count",
        [UNIT_BITS] = "bits",         [UNIT_TEXT] = "text",     [UNIT_ID] = "id",
        [UNIT_BILLIONS] = "billions", [UNIT_AMOUNT] = "amount", [UNIT_INTENSITY] = "intensity",
    };
    json_t *columns = json_array();
    figures_each (figure, table, place)
        json_array_append_new(columns,
                              json_pack("{ss ss ss}", "key", figure->key, "heading",
                                        figure->page_heading, "unit", units[figure->unit]));
    return columns;
}

json_t *page_columns(void)
{
    return json_pack("{so so so so}", "common", json_of_columns(row_figures, IN_PAGE_TABLES),
                     "threads", json_of_columns(row_figures, IN_PAGE_THREADS), "spans",
                     json_of_columns(row_figures, IN_PAGE_SPANS), "code",
                     json_of_columns(code_figures, IN_PAGE_TABLES));
}

static json_t *with_figures(json_t *object, struct subject subject, unsigned further_places)
{
    json_object_set_new(object, "flops_bound",
                        json_name(tally_flops_bound_name(&subject.row->tally)));
    return json_with_figures(object, subject, IN_PAGE_TABLES | further_places);
}

static json_t *json_of_threads(const struct source *source)
{
    const struct report *report = source->report;
    size_t count = report->thread_order.count;
    json_t *rows = json_array();
    for (size_t i = 0; i < rows_shown(source->options, count, MAX_LISTED_THREADS); i++) {
        const struct thread_report *thread = &report->threads.at[report->thread_order.at[i]];
        json_t *row =
            json_pack("{so}", "name", labels_index_of(source->labels, report->thread_order.at[i]));
        json_array_append_new(rows, with_figures(row, subject_of_thread(thread), IN_PAGE_THREADS));
    }
    return page_rows(rows, count);
}

/* An event's key is its index among the report's names. */
static json_t *json_of_counts(const struct source *source, size_t index)
{
    const struct report *report = source->report;
    json_t *row = json_pack("{so}", "name", labels_index_of(source->labels, index));
    for (size_t i = 0; i < report->event_names.count; i++) {
        char key[24];
        double count = NAN;
        list_each (event, report->threads.at[index].events)
            count = event->name == report->event_names.at[i] ? event->count : count;
        snprintf(key, sizeof key, "%zu", i);
        json_object_set_new(row, key, json_count(count));
    }
    return row;
}

static json_t *json_of_events(const struct source *source)
{
    const struct report *report = source->report;
    json_t *names = json_array(), *rows = json_array();
    size_t count = 0;
    list_each (name, report->event_names)
        json_array_append_new(names, json_string(*name));
    list_each (index, report->thread_order)
        if (report->threads.at[*index].events.count &&
            (count++ < MAX_ROWS || source->options->everything))
            json_array_append_new(rows, json_of_counts(source, *index));
    return json_pack("{so so}", "names", names, "rows", page_rows(rows, count));
}

static json_t *json_of_processes(const struct source *source)
{
    const struct report *report = source->report;
    size_t count = report->processes.count, room = rows_shown(source->options, count, MAX_ROWS);
    bool *is_listed = allocate(count, sizeof *is_listed);
    json_t *rows = json_array();
    list_each (index, report->thread_order) {
        const struct process_report *process = report_process_of(report, *index);
        if (is_listed[process - report->processes.at] || json_array_size(rows) == room)
            continue;
        is_listed[process - report->processes.at] = true;
        json_t *row =
            json_pack("{ss ss sI so so ss}", "name", process->shell_command, "host", process->host,
                      "pid", (json_int_t)process->pid, "rank", json_known(process->rank),
                      "exit_status", json_known(process->exit_status), "record",
                      process->complete ? "complete" : "incomplete");
        json_array_append_new(rows, with_figures(row, (struct subject){ .row = &process->row }, 0));
    }
    free(is_listed);
    return page_rows(rows, count);
}

static int by_place(const void *left, const void *right)
{
    return ORDER(((const struct group_report *)left)->place,
                 ((const struct group_report *)right)->place);
}

static json_t *json_of_group(const struct group_report *group)
{
    return with_figures(
        json_pack("{ss sI}", "name", group->name, "busy_threads", (json_int_t)group->threads),
        (struct subject){ .row = &group->row }, IN_PAGE_THREADS);
}

/* Lets a search find the host of a rank that has no row. */
static json_t *ranks_by_host(const struct report *report)
{
    json_t *hosts = json_object();
    list_each (process, report->processes) {
        if (process->rank < 0)
            continue;
        if (!json_object_get(hosts, process->host))
            json_object_set_new(hosts, process->host, json_array());
        json_array_append_new(json_object_get(hosts, process->host), json_integer(process->rank));
    }
    return hosts;
}

static json_t *json_of_grouping(const struct source *source, enum grouping grouping)
{
    group_reports groups = groups_make(source->report, grouping);
    size_t count = groups.count, most = grouping == BY_HOST ? MAX_HOST_ROWS : MAX_ROWS;
    json_t *rows = json_array();
    list_sort(&groups, by_place);
    for (size_t i = 0; i < rows_shown(source->options, count, most); i++)
        json_array_append_new(rows, json_of_group(&groups.at[i]));
    groups_free(&groups);
    return json_pack("{ss so}", "by", grouping_names[grouping], "rows", page_rows(rows, count));
}

static json_t *json_of_groupings(const struct source *source)
{
    static const enum grouping widest_first[] = { BY_HOST, BY_RANK, BY_SOCKET, BY_CORE };
    const struct report *report = source->report;
    const size_t members[GROUPINGS] = { [BY_HOST] = report->hosts, [BY_RANK] = report->ranks };
    json_t *groupings = json_array();
    for (size_t i = 0; i < COUNT_OF(widest_first); i++)
        if (members[widest_first[i]] > 1 || widest_first[i] == report->grouping)
            json_array_append_new(groupings, json_of_grouping(source, widest_first[i]));
    return groupings;
}

static double waiting_share(const struct row *row)
{
    return ratio(row_waiting_s(row), row_waiting_s(row) + row_working_s(row));
}

static int least_waiting_first(const void *left, const void *right)
{
    const struct group_report *a = left, *b = right;
    int order = ORDER(fmin(waiting_share(&a->row), 2), fmin(waiting_share(&b->row), 2));
    return order ? order : by_place(a, b);
}

/* The others wait for the rank that waits least. Of too many ranks, the middle is left out. */
static json_t *json_of_waits(const struct source *source)
{
    const struct report *report = source->report;
    group_reports ranks = { 0 };
    if (report->ranks > 1 && report->total.has_peers)
        ranks = groups_make(report, BY_RANK);
    size_t count = ranks.count, room = rows_shown(source->options, count, MAX_ROWS);
    json_t *rows = json_array();
    list_sort(&ranks, least_waiting_first);
    for (size_t i = 0; i < room; i++) {
        const struct group_report *rank = &ranks.at[i < room / 2 ? i : count - room + i];
        json_array_append_new(rows,
                              json_pack("{ss so so so so so}", "name", rank->name, "waiting_share",
                                        json_figure(waiting_share(&rank->row)), "working_s",
                                        json_figure(row_working_s(&rank->row)), "waiting_s",
                                        json_figure(row_waiting_s(&rank->row)), "mpi_s",
                                        json_figure(tally_mpi_s(&rank->row.tally)), "ghz",
                                        json_figure(tally_delivered_ghz(&rank->row.tally))));
    }
    groups_free(&ranks);
    return page_rows(rows, count);
}

struct worker {
    const struct thread_row *row;
    size_t place_if_behind;
    double ghz;
};

static int slowest_first(const void *left, const void *right)
{
    const struct worker *a = left, *b = right;
    if (a->place_if_behind != b->place_if_behind)
        return ORDER(a->place_if_behind, b->place_if_behind);
    int order = ORDER(fmin(a->ghz, INFINITY), fmin(b->ghz, INFINITY));
    return order ? order : ORDER(a->row->thread, b->row->thread);
}

static size_t room_in_span(const struct source *source, size_t threads)
{
    const struct report *report = source->report;
    size_t spans = report->phases.count + report->regions.count + report->parallel_regions.count;
    return rows_shown(source->options, threads, MIN_THREADS_A_SPAN + MAX_SPAN_THREAD_ROWS / spans);
}

/* A phase or a region, with the slowest of its threads that fit. A region's are in order, and their
 * time is that of their own calls. */
static json_t *json_of_span(const struct source *source, const struct row *span,
                            thread_rows threads, bool is_region)
{
    LIST(struct worker) workers = { 0 };
    double slowest_ghz = NAN;
    list_each (row, threads) {
        const struct thread_report *thread = &source->report->threads.at[row->thread];
        double ghz = tally_delivered_ghz(&row->row.tally);
        if (!thread->is_busy && !source->options->everything)
            continue;
        *list_add(&workers) =
            (struct worker){ row, thread->is_behind ? thread->place : SIZE_MAX, ghz };
        slowest_ghz = fmin(slowest_ghz, ghz);
    }
    if (!is_region)
        list_sort(&workers, slowest_first);

    json_t *rows = json_array();
    for (size_t i = 0; i < room_in_span(source, workers.count); i++) {
        const struct thread_row *thread = workers.at[i].row;
        json_t *row = json_pack("{so}", "name", labels_index_of(source->labels, thread->thread));
        json_array_append_new(
            rows, with_figures(row, (struct subject){ .row = &thread->row }, IN_PAGE_SPANS));
        if (is_region)
            json_object_set_new(row, "wall_s", json_figure(thread->inside_s));
    }
    free(workers.at);
    return with_figures(json_pack("{so so}", "slowest_ghz", json_figure(slowest_ghz), "threads",
                                  page_rows(rows, workers.count)),
                        (struct subject){ .row = span }, IN_PAGE_SPANS);
}

static int most_work_first(const void *left, const void *right)
{
    const struct team_member *a = left, *b = right;
    int order = ORDER(b->working_s, a->working_s);
    return order ? order : ORDER(a->thread, b->thread);
}

static json_t *json_of_parallel_region(const struct source *source,
                                       const struct parallel_region *region)
{
    LIST(struct team_member) members = { 0 };
    json_t *rows = json_array();
    list_each (member, region->members)
        *list_add(&members) = *member;
    list_sort(&members, most_work_first);
    for (size_t i = 0; i < room_in_span(source, members.count); i++)
        json_array_append_new(rows, json_pack("{so so so}", "name",
                                              labels_index_of(source->labels, members.at[i].thread),
                                              "working_s", json_figure(members.at[i].working_s),
                                              "waiting_s", json_figure(members.at[i].waiting_s)));
    free(members.at);
    struct spread work = waits_spread_of_work(region);
    return json_pack("{ss so so so so so}", "name", region->display_name, "working_s",
                     json_figure(region->working_s), "waiting_s", json_figure(region->waiting_s),
                     "min_work_s", json_figure(work.min), "max_work_s", json_figure(work.max),
                     "threads", page_rows(rows, members.count));
}

json_t *page_tables(const struct report *report, const struct render_options *options,
                    struct labels *labels)
{
    const struct source source = { report, options, labels };
    json_t *phases = json_array(), *regions = json_array(), *parallel_regions = json_array();

    list_each (phase, report->phases) {
        thread_rows threads = report_phase_threads(report, phase);
        json_array_append_new(phases, json_of_span(&source, &phase->row, threads, false));
        free(threads.at);
    }
    list_each (region, report->regions) {
        json_t *span = json_of_span(&source, &region->row, region->threads, true);
        json_object_update_new(span, json_pack("{ss so}", "name", region->display_name, "calls",
                                               json_count(region->calls)));
        json_array_append_new(regions, span);
    }
    list_each (region, report->parallel_regions)
        json_array_append_new(parallel_regions, json_of_parallel_region(&source, region));
    return json_pack("{so so so so so so so so so}", "groupings", json_of_groupings(&source),
                     "ranks_by_host", ranks_by_host(report), "waits", json_of_waits(&source),
                     "threads", json_of_threads(&source), "phases", phases, "regions", regions,
                     "parallel_regions", parallel_regions, "events", json_of_events(&source),
                     "processes", json_of_processes(&source));
}
