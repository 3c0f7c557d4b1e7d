#include "report/survey/survey.h"

#include "findings/codes.h"
#include "read/fallbacks.h"
#include "report/survey/host_clocks.h"
#include "report/survey/ranks.h"
#include "shared/directory.h"
#include "timeline/readings.h"
#include "util/relay.h"
#include "util/strings.h"

#include <math.h>
#include <string.h>

/* A launcher that only prints its version does not fork, and the task of srun --pty is no rank. */
static bool starts_ranks(const struct process_facts *facts)
{
    return facts->is_forked && launch_is_launcher(facts->program) && !facts->excludes_programs &&
           !memmem(facts->command, sizeof facts->command, "--pty", strlen("--pty"));
}

static struct surveyed_record *add_header(struct survey *survey, const struct input *input,
                                          const struct process_facts *facts)
{
    struct surveyed_record *record = list_add(&survey->records);
    *record = (struct surveyed_record){
        .input = input,
        .host = string_copy(facts->host),
        .program = string_copy(facts->program),
        .run = string_copy(facts->run),
        .launch = string_copy(facts->job),
        .job = string_copy(facts->batch_job),
        .array = string_format("%.*s", (int)strcspn(facts->shown_job, ".[_"), facts->shown_job),
        .pid = facts->pid,
        .parent_pid = facts->parent_pid,
        .launch_size = facts->launch_size,
        .start_unix_ns = facts->start_unix_ns,
        .rank = facts->rank,
        .is_wrapper = facts->ending == ENDING_EXEC || ranks_is_wrapper(facts->program),
        .is_launcher = launch_is_launcher(facts->program),
        .starts_ranks = starts_ranks(facts),
    };
    return record;
}

static void add_record(struct survey *survey, const struct input *input,
                       const struct recording *recording)
{
    struct surveyed_record *record = add_header(survey, input, &recording->process);
    record->length_ns = recording->end_ns - recording->process.start_ns;
    record->checksum = recording->checksum;
    record->has_stuck_flop_counters = readings_show_stuck_flop_counters(recording);
    list_each (log, recording->threads) {
        record->cpu_s += reading_cpu_s(&log->totals.reading);
        if (log->samples.count > survey->most_samples)
            survey->most_samples = log->samples.count;
    }
    survey->threads += recording->threads.count;
}

static void free_record(struct surveyed_record *record)
{
    free(record->host);
    free(record->program);
    free(record->run);
    free(record->launch);
    free(record->job);
    free(record->array);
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

/* Older records have an array's brackets as underscores. */
static bool is_stored_as(char typed, char stored)
{
    return typed == stored || (stored == '_' && (typed == '[' || typed == ']'));
}

/* As for the schedulers' own commands, the name may leave out the server or the array's index:
 * 272[1], 272[].head and 272 all name 272[1].head. */
static bool names_job(const char *name, const char *job)
{
    for (; *name; name++, job++) {
        if (!strncmp(name, "[]", 2) && *job == '[')
            job += strspn(job + 1, "0123456789");
        else if (!is_stored_as(*name, *job))
            return false;
    }
    return !*job || strchr(".[_", *job);
}

/* Slurm shows the step 45.0 of an array's element as 42_3.0. */
static bool names_step(const char *name, const struct process_facts *facts)
{
    char *shown = string_format("%s%s", facts->shown_job,
                                facts->job + strnlen(facts->job, strlen(facts->batch_job)));
    bool matches = !strcmp(name, facts->job) || !strcmp(name, shown);
    free(shown);
    return matches;
}

bool survey_wants(const struct process_facts *facts, const char *only_run)
{
    char job[JOB_NAME_BYTES];
    size_t series = run_series_length(facts->run);
    if (!only_run || !strcmp(only_run, facts->run) ||
        (series && strlen(only_run) == series && !strncmp(only_run, facts->run, series)))
        return true;
    launch_name_job(only_run, job);
    return facts->batch_job[0] && (names_job(job, facts->shown_job) ||
                                   !strcmp(job, facts->batch_job) || names_step(only_run, facts));
}

struct surveyor {
    struct survey *survey;
    const struct inputs *inputs;
    const char *only_run;
    finding_list *findings;
    void (*progress)(void *);
    void *context;
    struct child_ledger ledger;
    size_t damaged;
    bool any_stuck, any_counted;
};

struct read_file {
    struct recording recording;
    const char *problem;
};

static void read_input(void *context, size_t index, void *item)
{
    const struct surveyor *surveyor = context;
    struct read_file *file = item;
    file->problem = input_read(&surveyor->inputs->files.at[index], &file->recording);
}

static bool may_be_wanted(const struct input *damaged, const char *only_run)
{
    struct process_facts facts;
    return !only_run || !input_read_origin(damaged, &facts) || survey_wants(&facts, only_run);
}

static void survey_input(void *context, size_t index, void *item)
{
    struct surveyor *surveyor = context;
    struct survey *survey = surveyor->survey;
    const struct input *input = &surveyor->inputs->files.at[index];
    struct read_file *file = item;
    if (file->problem && may_be_wanted(input, surveyor->only_run) &&
        surveyor->damaged++ < MAX_NAMED_DAMAGE)
        findings_add(surveyor->findings, FINDING_DAMAGED_RECORD, "%s is left out: %s.", input->path,
                     file->problem);
    bool is_wanted = !file->problem && !input->is_left_out &&
                     survey_wants(&file->recording.process, surveyor->only_run);
    if (!file->problem)
        child_ledger_add(&surveyor->ledger, &file->recording, is_wanted);
    if (is_wanted) {
        add_record(survey, input, &file->recording);
        surveyor->any_stuck |=
            survey->records.at[survey->records.count - 1].has_stuck_flop_counters;
        surveyor->any_counted |= readings_show_counted_flops(&file->recording);
    }
    recording_free(&file->recording);
    surveyor->progress(surveyor->context);
}

void survey_count_more_damage(size_t damaged, finding_list *findings)
{
    if (damaged > MAX_NAMED_DAMAGE)
        findings_add(findings, FINDING_DAMAGED_RECORD, "%zu more damaged file%s left out.",
                     damaged - MAX_NAMED_DAMAGE, damaged == MAX_NAMED_DAMAGE + 1 ? " is" : "s are");
}

void survey_take(struct survey *survey, const struct inputs *inputs, const char *only_run,
                 finding_list *findings, void (*progress)(void *), void *context)
{
    struct surveyor surveyor = { survey, inputs, only_run, findings, progress, .context = context };

    *survey = (struct survey){ 0 };
    relay_run(&(struct relay){ inputs->files.count, sizeof(struct read_file), read_input,
                               survey_input, &surveyor },
              inputs_reader_count(inputs));
    survey->unexplained = child_ledger_balance(&surveyor.ledger);
    child_ledger_free(&surveyor.ledger);
    survey_count_more_damage(surveyor.damaged, findings);
    if (!survey->records.count)
        return;
    survey->flop_counters_are_stuck = surveyor.any_stuck && !surveyor.any_counted;
    drop_copies(survey);
    ranks_reunite(survey->records.at, survey->records.count);
    survey->hosts = count_distinct(survey, by_host);
    survey->runs = count_distinct(survey, by_run);
    survey->ranks = ranks_identify(survey->records.at, survey->records.count);
    survey->missing_ranks = ranks_find_missing(survey->records.at, survey->records.count, findings);
    host_clocks_align(survey->records.at, survey->records.count, findings);
    place_in_time(survey);
}

void survey_take_headers(struct survey *survey, const struct inputs *inputs, const char *only_run)
{
    *survey = (struct survey){ 0 };
    list_each (input, inputs->files) {
        struct process_facts facts;
        if (input_read_origin(input, &facts) && survey_wants(&facts, only_run))
            add_header(survey, input, &facts)->cpu_s = (double)facts.cpu_ns / 1e9;
    }
}

void survey_free(struct survey *survey)
{
    list_each (record, survey->records)
        free_record(record);
    free(survey->records.at);
}

/* Of the recorded CPU time, and in seconds: unrecorded children are mentioned if over both. */
static const double noticeable_share = 0.05, noticeable_cpu_s = 0.05;

void survey_report_unrecorded(const struct survey *survey, finding_list *findings)
{
    const struct unexplained_time *unexplained = &survey->unexplained;
    double recorded_s = 0;
    list_each (record, survey->records)
        recorded_s += record->cpu_s;
    if (unexplained->cpu_s > fmax(noticeable_cpu_s, noticeable_share * recorded_s))
        findings_add(findings, FINDING_UNRECORDED_PROCESSES,
                     "At least %.2f s of the whole run's CPU time is in no row: it went to child "
                     "processes that have no record here, most of all those of %s (pid %u). Such "
                     "a child is static or setuid, lost LD_PRELOAD (as by env -i), or could not "
                     "write its record (another user, no free descriptor, a full disk). Link it "
                     "dynamically, keep its environment, or choose an --output that it can write "
                     "to.",
                     unexplained->cpu_s, unexplained->program, unexplained->pid);
}

void survey_seek_fallbacks(const struct survey *survey, const struct inputs *inputs,
                           finding_list *findings)
{
    const char *latest_run = survey->records.at[survey->records.count - 1].run;
    char *directories = fallbacks_find(latest_run, survey->origin_unix_ns, inputs);
    if (directories)
        findings_add(findings, FINDING_UNRECORDED_PROCESSES,
                     "Some processes could not write to the output directory. To include their "
                     "records, give tacho report these paths too: %s",
                     directories);
    free(directories);
}
