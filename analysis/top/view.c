#include "top/view.h"

#include "findings/imbalance.h"
#include "findings/verdicts.h"
#include "report/parallel/extra_work.h"
#include "report/parallel/parallel_regions.h"
#include "report/phases/efficiency.h"
#include "report/rows/busy_threads.h"
#include "report/rows/process_rows.h"
#include "report/survey/ranks.h"
#include "symbols/python_names.h"
#include "timeline/accounts.h"
#include "util/strings.h"

#include <math.h>

const char *const liveliness_names[] = { "ended", "idle", "unknown", "running" };

void live_view_free(struct live_view *view)
{
    list_each (run, view->runs) {
        list_each (thread, run->threads) {
            free(thread->function);
            blockage_free(&thread->blockage);
        }
        list_each (process, run->processes) {
            free(process->state.function);
            free(process->record);
        }
        free(run->threads.at);
        free(run->processes.at);
        report_free(&run->report);
    }
    free(view->runs.at);
    findings_free(&view->findings);
}

enum { INTERVALS_TO_SEEM_IDLE = 2 };

struct live_builder {
    struct live_run *run;
    struct function_finder *finder;
    LIST(struct worker) workers; /* one for each of the report's threads */
};

struct vote {
    struct found_function found;
    const char *python; /* in place of that, the label of a Python function; it is pooled */
    double samples;
};

typedef LIST(struct vote) vote_list;

static void add_vote(vote_list *votes, struct vote added)
{
    list_each (vote, *votes)
        if (vote->found.function == added.found.function && vote->python == added.python) {
            vote->samples += added.samples;
            return;
        }
    *list_add(votes) = added;
}

/* It frees the votes. */
static void elect_function(vote_list votes, struct live_state *state)
{
    const struct vote *winner = NULL;
    double all = 0;
    list_each (vote, votes) {
        all += vote->samples;
        if ((vote->found.function || vote->python) && (!winner || vote->samples > winner->samples))
            winner = vote;
    }
    state->function = !winner          ? NULL
                      : winner->python ? string_copy(winner->python)
                                       : found_function_label(winner->found);
    state->function_share = winner ? winner->samples / all : NAN;
    free(votes.at);
}

static enum liveliness liveliness_of(const struct history *history, const struct thread_log *log)
{
    double interval_s = history->recording->process.interval_us / 1e6;
    if (log->totals.has_ended)
        return LIVE_ENDED;
    if (log->totals.samples)
        return LIVE_RUNNING;
    return interval_s > 0 && !log->totals.missed_samples &&
                   window_length(history->life) >= INTERVALS_TO_SEEM_IDLE * interval_s
               ? LIVE_IDLE
               : LIVE_UNKNOWN;
}

/* In Python, only the latest samples have their stacks, and they vote for all. */
static vote_list votes_of(const struct live_builder *builder, const struct recording *recording,
                          const struct thread_log *log, struct text_pool *labels)
{
    vote_list votes = { 0 };
    double stacks = 0;
    list_each (sample, log->samples)
        stacks += sample->stack != 0;
    list_each (sample, log->samples) {
        const struct stack_node *owner = python_owner_of(recording, sample->stack);
        struct vote vote = { .samples = log->totals.samples /
                                        (stacks > 0 ? stacks : (double)log->samples.count) };
        if (owner)
            vote.python = text_pool_take(
                labels, python_label_of(recording_python_function(recording, owner)));
        else if (sample->stack || stacks <= 0)
            vote.found = function_finder_at(builder->finder, recording, sample->pc);
        else
            continue;
        add_vote(&votes, vote);
    }
    return votes;
}

static void add_states(struct live_builder *builder, const struct history *history,
                       const struct recent_process *recent)
{
    const struct recording *recording = history->recording;
    struct live_process *process = list_add(&builder->run->processes);
    vote_list of_process = { 0 };
    struct text_pool labels = { 0 };

    *process = (struct live_process){ .state.activity = LIVE_IDLE,
                                      .record = string_from_bytes(recent->path),
                                      .is_wrapper = ranks_is_wrapper(recording->process.program) };
    list_each (thread, history->threads) {
        struct live_state *state = list_add(&builder->run->threads);
        vote_list votes = votes_of(builder, recording, thread->log, &labels);
        list_each (vote, votes)
            add_vote(&of_process, *vote);
        elect_function(votes, state);
        state->activity = liveliness_of(history, thread->log);
        if (state->activity == LIVE_IDLE)
            state->blockage = blockage_of(recording, thread->log, recent->pid, builder->finder);
        /* Threads that come and go between two looks keep their process at work. */
        enum liveliness given = thread->log->totals.samples ? LIVE_RUNNING : state->activity;
        if (given > process->state.activity)
            process->state.activity = given;
        *list_add(&builder->workers) = (struct worker){ recording, thread };
    }
    elect_function(of_process, &process->state);
    text_pool_free(&labels);
}

/* The report's window holds every thread, so each gets a row. */
static void add_process(struct live_builder *builder, const struct history *history,
                        const struct recent_process *recent)
{
    struct report *report = &builder->run->report;
    size_t *indices = allocate(history->threads.count, sizeof *indices);
    process_rows_add(report, history, indices);
    parallel_regions_add(report, builder->finder, history, indices);
    add_states(builder, history, recent);
    free(indices);
}

static void identify_ranks(struct live_run *run, const struct recent_process *processes)
{
    struct report *report = &run->report;
    size_t count = report->processes.count;
    struct surveyed_record *records = allocate(count, sizeof *records);

    for (size_t i = 0; i < count; i++) {
        const struct process_facts *facts = &processes[i].recording.process;
        records[i] = (struct surveyed_record){
            .host = report->processes.at[i].host,
            .run = report->processes.at[i].run,
            .launch = (char *)facts->job,
            .pid = facts->pid,
            .parent_pid = facts->parent_pid,
            .start_unix_ns = processes[i].start_unix_ns,
            .length_ns = INT64_MAX - processes[i].start_unix_ns, /* none has ended */
            .cpu_s = report->processes.at[i].row.tally.cpu_s,
            .rank = facts->rank,
            .is_wrapper = run->processes.at[i].is_wrapper,
        };
    }
    report->ranks = ranks_identify(records, count);
    for (const struct surveyed_record *record = records; record < records + count; record++)
        list_each (process, report->processes)
            if (record->is_rank && process->host == record->host)
                process->rank = record->rank;
    free(records);
}

static struct extra_work compare_threads(void *context, size_t laggard, size_t peer,
                                         const struct parallel_region *region)
{
    struct live_builder *builder = context;
    return extra_work_of(builder->workers.at[laggard], builder->workers.at[peer], region,
                         builder->run->report.window, builder->finder);
}

/* The report's bins stay empty: a few seconds show neither a sagging clock nor a serial program. */
static void judge(struct live_builder *builder)
{
    struct report *report = &builder->run->report;
    if (report->ranks) {
        report->common = report->window;
        report->job = report->total;
    }
    parallel_regions_finish(report);
    busy_threads_mark(report);
    report->efficiency = efficiency_of(report);
    verdicts_on_clock(report);
    imbalance_judge(report, compare_threads, builder);
    verdicts_on_lost_time(report);
    while (report->findings.count &&
           report->findings.at[report->findings.count - 1].level != LEVEL_VERDICT)
        free(report->findings.at[--report->findings.count].message);
}

void live_run_build(struct live_run *run, const struct recent_process *processes, size_t count,
                    struct function_finder *finder)
{
    struct live_builder builder = { run, .finder = finder };
    struct history *histories = allocate(count, sizeof *histories);
    struct report *report = &run->report;
    uint64_t origin_unix_ns = UINT64_MAX;

    for (size_t i = 0; i < count; i++)
        if (processes[i].recording.process.start_unix_ns < origin_unix_ns)
            origin_unix_ns = processes[i].recording.process.start_unix_ns;
    for (size_t i = 0; i < count; i++) {
        const struct recording *recording = &processes[i].recording;
        history_build(&histories[i], recording, origin_unix_ns,
                      readings_show_stuck_flop_counters(recording));
        history_settle_accounts(&histories[i]);
        report->window = window_hull(report->window, histories[i].life);
    }
    report->hosts = 1;
    report->total.wall_s = window_length(report->window);
    for (size_t i = 0; i < count; i++)
        add_process(&builder, &histories[i], &processes[i]);
    identify_ranks(run, processes);
    judge(&builder);

    for (size_t i = 0; i < count; i++)
        history_free(&histories[i]);
    free(histories);
    free(builder.workers.at);
}
