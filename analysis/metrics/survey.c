#include "metrics/survey.h"

#include "metrics/ranks.h"
#include "metrics/readings.h"
#include "util/strings.h"

#include <math.h>
#include <string.h>

enum { MAX_NAMED_DAMAGE = 100 };

static void add_record(struct survey *survey, const struct input *input,
                       const struct recording *recording)
{
    const struct record_header *header = recording->header;
    struct surveyed_record *record = list_add(&survey->records);
    *record = (struct surveyed_record){
        .input = input,
        .host = string_format("%s", header->host),
        .run = string_format("%s", header->run),
        .launch = string_format("%s", header->job),
        .pid = header->pid,
        .parent_pid = header->parent_pid,
        .start_unix_ns = header->start_unix_ns,
        .length_ns = recording->end_ns - header->start.ns,
        .checksum = header->checksum,
        .rank = header->rank,
        .is_wrapper = header->state == RECORD_REPLACED || ranks_is_wrapper(header->program),
        .has_dead_flops = readings_show_dead_flops(recording),
    };
    list_each (log, recording->threads) {
        double cpu_s = reading_cpu_s(log->totals->reading);
        record->cpu_s += cpu_s;
        survey->busiest_thread_s = fmax(survey->busiest_thread_s, cpu_s);
    }
    survey->threads += recording->threads.count;
}

static void free_record(struct surveyed_record *record)
{
    free(record->host);
    free(record->run);
    free(record->launch);
}

static int by_start(const void *left, const void *right)
{
    const struct surveyed_record *a = left, *b = right;
    return a->start_unix_ns != b->start_unix_ns ? ORDER(a->start_unix_ns, b->start_unix_ns)
                                                : ORDER(a->input, b->input);
}

static int by_host(const void *a, const void *b)
{
    return strcmp(((const struct surveyed_record *)a)->host,
                  ((const struct surveyed_record *)b)->host);
}

static int by_run(const void *a, const void *b)
{
    return strcmp(((const struct surveyed_record *)a)->run,
                  ((const struct surveyed_record *)b)->run);
}

static int by_identity(const void *left, const void *right)
{
    const struct surveyed_record *a = left, *b = right;
    if (a->start_unix_ns != b->start_unix_ns || a->pid != b->pid)
        return a->pid != b->pid ? ORDER(a->pid, b->pid) : ORDER(a->start_unix_ns, b->start_unix_ns);
    return by_host(a, b);
}

static int by_identity_longest_first(const void *left, const void *right)
{
    const struct surveyed_record *a = left, *b = right;
    return by_identity(a, b) ? by_identity(a, b) : ORDER(b->length_ns, a->length_ns);
}

/* A record that was collected from a node's scratch space may be there twice. */
static void drop_copies(struct survey *survey)
{
    size_t kept = 0;
    list_sort(&survey->records, by_identity_longest_first);
    list_each (record, survey->records)
        if (kept && !by_identity(record, &survey->records.at[kept - 1])) {
            free_record(record);
        } else {
            survey->records.at[kept++] = *record;
        }
    survey->records.count = kept;
}

static size_t count_distinct(struct survey *survey, int (*compare)(const void *, const void *))
{
    size_t distinct = 0;
    list_sort(&survey->records, compare);
    list_each (record, survey->records)
        distinct += record == survey->records.at || compare(record - 1, record);
    return distinct;
}

static void place_in_time(struct survey *survey)
{
    list_sort(&survey->records, by_start);
    survey->origin_unix_ns = survey->records.at[0].start_unix_ns;
    survey->common = (struct window){ 0, survey->ranks ? INFINITY : 0 };
    list_each (record, survey->records) {
        double start_s = (double)(record->start_unix_ns - survey->origin_unix_ns) / 1e9;
        struct window life = { start_s, start_s + (double)record->length_ns / 1e9 };
        survey->length_s = fmax(survey->length_s, life.end_s);
        if (record->is_rank)
            survey->common = window_overlap(survey->common, life);
    }
}

void survey_take(struct survey *survey, const struct inputs *inputs, const char *only_run,
                 finding_list *findings, void (*progress)(void *), void *context)
{
    size_t damaged = 0;
    bool any_dead = false, any_counted = false;

    *survey = (struct survey){ 0 };
    list_each (input, inputs->files) {
        struct recording recording;
        const char *problem = input_read(input, &recording);
        if (problem && damaged++ < MAX_NAMED_DAMAGE)
            findings_add(findings, FINDING_WARNING, "damaged-record", "%s is left out: %s.",
                         input->path, problem);
        if (!problem && (!only_run || !strcmp(only_run, recording.header->run))) {
            add_record(survey, input, &recording);
            any_dead |= survey->records.at[survey->records.count - 1].has_dead_flops;
            any_counted |= readings_show_counted_flops(&recording);
        }
        recording_free(&recording);
        progress(context);
    }
    if (damaged > MAX_NAMED_DAMAGE)
        findings_add(findings, FINDING_WARNING, "damaged-record",
                     "%zu more damaged files are left out.", damaged - MAX_NAMED_DAMAGE);
    if (!survey->records.count)
        return;
    survey->flop_counters_are_dead = any_dead && !any_counted;
    drop_copies(survey);
    survey->hosts = count_distinct(survey, by_host);
    survey->runs = count_distinct(survey, by_run);
    survey->ranks = ranks_identify(survey->records.at, survey->records.count);
    place_in_time(survey);
}

void survey_free(struct survey *survey)
{
    list_each (record, survey->records)
        free_record(record);
    free(survey->records.at);
}
