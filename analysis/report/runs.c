#include "report/runs.h"

#include "findings/codes.h"
#include "report/survey/ranks.h"
#include "report/survey/survey.h"
#include "shared/directory.h"
#include "util/strings.h"

#include <glob.h>
#include <string.h>

struct run {
    const struct surveyed_record *first, *end; /* its records, the earliest first */
    const struct surveyed_record *busiest;
    double cpu_s;
    bool is_chosen;
};

typedef LIST(struct run) run_list;

static int by_run(const struct surveyed_record *a, const struct surveyed_record *b)
{
    int order = ORDER(a->input->directory, b->input->directory);
    return order ? order : strcmp(a->run, b->run);
}

static int by_run_then_start(const void *left, const void *right)
{
    const struct surveyed_record *a = left, *b = right;
    return by_run(a, b) ? by_run(a, b) : ORDER(a->start_unix_ns, b->start_unix_ns);
}

static int by_directory_then_start(const void *left, const void *right)
{
    const struct surveyed_record *a = ((const struct run *)left)->first,
                                 *b = ((const struct run *)right)->first;
    int order = ORDER(a->input->directory, b->input->directory);
    return order ? order : ORDER(a->start_unix_ns, b->start_unix_ns);
}

static run_list list_runs(struct survey *survey)
{
    run_list runs = { 0 };
    struct run *run = NULL;
    ranks_reunite(survey->records.at, survey->records.count);
    list_sort(&survey->records, by_run_then_start);
    list_each (record, survey->records) {
        if (!run || by_run(run->first, record))
            *(run = list_add(&runs)) = (struct run){ record, .busiest = record };
        run->end = record + 1;
        run->cpu_s += record->cpu_s;
        run->busiest = record->cpu_s > run->busiest->cpu_s ? record : run->busiest;
    }
    list_sort(&runs, by_directory_then_start);
    return runs;
}

static bool share_job(const struct run *a, const struct run *b)
{
    return a->first->job[0] && !strcmp(a->first->job, b->first->job);
}

static bool share_array(const struct run *a, const struct run *b)
{
    return share_job(a, b) || (a->first->array[0] && !strcmp(a->first->array, b->first->array));
}

/* The runs are those of one directory. */
static void choose_latest(struct run *first, struct run *latest, bool is_strict)
{
    struct run *main = latest;
    size_t times = 0;
    for (struct run *run = first; run < latest; run++)
        main = share_job(run, latest) && run->cpu_s > main->cpu_s ? run : main;
    const char *program = main->busiest->program;
    for (struct run *run = first; run <= latest; run++)
        if (share_job(run, latest) && !strcmp(run->busiest->program, program)) {
            main = run;
            times += is_strict || run->first->rank < 0;
        }
    for (struct run *run = first; run <= latest; run++)
        run->is_chosen =
            run == main ||
            (times < 2 && (is_strict ? share_job(run, latest) : share_array(run, latest)));
}

static void choose(run_list runs, const struct build_options *options)
{
    for (size_t first = 0, end = 0; first < runs.count; first = end) {
        size_t directory = runs.at[first].first->input->directory;
        while (end < runs.count && runs.at[end].first->input->directory == directory)
            runs.at[end++].is_chosen = true;
        if (directory && !options->only_run)
            choose_latest(&runs.at[first], &runs.at[end - 1], options->is_compared);
    }
}

/* The length of the name of the one series that all chosen runs are of, or 0. */
static size_t find_series(run_list runs, const char **name)
{
    size_t length = 0;
    list_each (run, runs) {
        const char *own = run->first->run;
        if (!run->is_chosen)
            continue;
        if (!run_series_length(own) || (length && strncmp(own, *name, length + 1) != 0))
            return 0;
        length = run_series_length(own);
        *name = own;
    }
    return length;
}

static void leave_out_others(struct inputs *inputs, run_list runs, const char *only_name)
{
    list_each (run, runs)
        for (const struct surveyed_record *record = run->first; record < run->end; record++)
            inputs->files.at[record->input - inputs->files.at].is_left_out =
                only_name ? strcmp(record->run, only_name) != 0 : !run->is_chosen;
}

static int by_wall(const void *left, const void *right)
{
    const struct run_measures *a = left, *b = right;
    return ORDER(a->amounts[MEASURE_WALL], b->amounts[MEASURE_WALL]);
}

static bool has_run(run_measures_list measured, const char *name)
{
    list_each (measures, measured)
        if (!strcmp(measures->run, name))
            return true;
    return false;
}

/* Reads only that run's files, so that a series costs no more than the sum of its runs. */
static enum build_result build_one_run(struct report *report, const struct inputs *inputs,
                                       run_list runs, const char *name,
                                       const struct build_options *options)
{
    struct inputs own = { .directories.at = inputs->directories.at,
                          .directories.count = inputs->directories.count };
    list_each (run, runs)
        for (const struct surveyed_record *record = run->first;
             record < run->end && !strcmp(record->run, name); record++) {
            struct input *input = list_add(&own.files);
            *input = *record->input;
            input->is_left_out = false;
        }
    enum build_result result = report_build(report, &own, options);
    free(own.files.at);
    return result;
}

/* One report is held at a time. A series ends with a run that fails, which is no sample. */
static enum build_result build_series(struct report *report, struct inputs *inputs, run_list runs,
                                      const struct build_options *options)
{
    run_measures_list measured = { 0 };
    struct run_measures failed = { 0 };
    struct build_options whole = build_defaults();
    whole.only_run = options->only_run;
    whole.total_flops = options->total_flops;
    list_each (run, runs) {
        if (!run->is_chosen || has_run(measured, run->first->run))
            continue;
        if (build_one_run(report, inputs, runs, run->first->run, &whole) == BUILT) {
            if (measured.count && report->runs.at->status != measured.at->status)
                failed = *report->runs.at;
            else
                *list_add(&measured) = *report->runs.at;
        }
        report_free(report);
    }
    list_sort(&measured, by_wall);
    if (measured.count)
        leave_out_others(inputs, runs, measured.at[(measured.count - 1) / 2].run);
    enum build_result result = report_build(report, inputs, options);
    free(report->runs.at);
    report->runs = measured;
    if (failed.run[0])
        findings_add(
            &report->findings, FINDING_FAILED_REPEAT,
            "A repeat did not end as the first did, and is left out. See it with --run %s.",
            failed.run);
    return result;
}

static void note_other_runs(struct report *report, run_list runs)
{
    const struct run *chosen = NULL, *other = NULL;
    size_t others = 0;
    list_each (run, runs) {
        *(run->is_chosen ? &chosen : &other) = run;
        others += !run->is_chosen;
    }
    if (!other || !chosen)
        return;
    const char *name = other->first->run;
    size_t length = run_series_length(name);
    char *job = share_job(chosen, other)
                    ? string_format(", or the whole job with --run %s", chosen->first->job)
                    : string_copy("");
    findings_add(&report->findings, FINDING_MIXED_RUNS,
                 "This is run %s. The directory holds %zu more, left out: choose one with --run "
                 "NAME, such as %.*s%s.",
                 chosen->first->run, others, (int)(length ? length : strlen(name)), name, job);
    free(job);
}

static enum build_result build_chosen(struct report *report, struct inputs *inputs, run_list runs,
                                      const struct build_options *options)
{
    const char *series = NULL;
    choose(runs, options);
    size_t length = find_series(runs, &series);
    list_each (run, runs)
        run->is_chosen |= length && run_series_length(run->first->run) == length &&
                          !strncmp(run->first->run, series, length);
    leave_out_others(inputs, runs, NULL);
    return length && runs.count > 1 ? build_series(report, inputs, runs, options)
                                    : report_build(report, inputs, options);
}

/* False if none is left. */
static bool drop_chosen(run_list *runs)
{
    size_t kept = 0;
    list_each (run, *runs)
        if (!run->is_chosen)
            runs->at[kept++] = *run;
    runs->count = kept;
    return kept;
}

enum build_result runs_build_report(struct report *report, struct inputs *inputs,
                                    const struct build_options *options)
{
    struct survey survey;
    enum build_result result;
    survey_take_headers(&survey, inputs, options->only_run);
    run_list runs = list_runs(&survey);

    /* A run whose records are all damaged is passed over for the one before it. */
    while ((result = build_chosen(report, inputs, runs, options)) == BUILD_NO_RECORDS &&
           drop_chosen(&runs))
        report_free(report);
    if (result == BUILT)
        note_other_runs(report, runs);
    free(runs.at);
    survey_free(&survey);
    return result;
}

char *runs_find_latest_here(void)
{
    glob_t found;
    uint64_t latest_ns = 0;
    char *latest = NULL;
    glob("*.tacho", 0, NULL, &found);
    glob("*/*.tacho", GLOB_APPEND, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        struct process_facts facts;
        char *path = found.gl_pathv[i], *slash = strchr(path, '/');
        if (!input_read_origin(&(struct input){ .path = path }, &facts) ||
            facts.start_unix_ns < latest_ns)
            continue;
        latest_ns = facts.start_unix_ns;
        free(latest);
        latest = slash ? string_format("%.*s", (int)(slash - path), path) : string_format(".");
    }
    globfree(&found);
    return latest;
}
