#include "top/diagnoses.h"

#include "report/build.h"
#include "util/clock.h"
#include "util/strings.h"

#include <math.h>
#include <string.h>

/* After a report, it waits this many times as long as that took, so as to stay a light load. */
static const double rest_over_work = 300;

struct kept_causes {
    char *run;
    cause_list causes;
    double made_s;
};

/* The verdicts of the moment are the view's own. */
static cause_list causes_in_code(const char *path)
{
    struct build_options options = build_defaults();
    struct inputs inputs = { 0 };
    struct report report = { 0 };
    cause_list causes = { 0 };
    options.is_summary = true;
    if (!inputs_add(&inputs, path) && report_build(&report, &inputs, &options) == BUILT)
        list_each (cause, report.causes)
            if (!cause->is_verdict) {
                *list_add(&causes) = *cause;
                *cause = (struct ranked_cause){ 0 };
            }
    report_free(&report);
    inputs_free(&inputs);
    return causes;
}

static void renew(struct kept_causes *kept, const struct live_run *run)
{
    const struct report *report = &run->report;
    causes_free(&kept->causes);
    kept->causes = causes_in_code(
        run->processes.at[report_busiest_process(report) - report->processes.at].record);
    kept->made_s = clock_seconds(CLOCK_MONOTONIC);
}

static struct kept_causes take_kept(struct diagnoses *diagnoses, const char *run)
{
    list_each (kept, diagnoses->runs)
        if (kept->run && !strcmp(kept->run, run)) {
            struct kept_causes taken = *kept;
            *kept = (struct kept_causes){ 0 };
            return taken;
        }
    return (struct kept_causes){ .run = string_copy(run) };
}

/* A new run gets its first at once. After that, the oldest are renewed, one at a time. */
void diagnoses_update(struct diagnoses *diagnoses, struct live_view *view)
{
    double start_s = clock_seconds(CLOCK_MONOTONIC);
    struct diagnoses next = { 0 };
    size_t oldest = 0;
    list_each (run, view->runs) {
        struct kept_causes *kept = list_add(&next.runs);
        *kept = take_kept(diagnoses, run->report.processes.at->run);
        if (kept->made_s <= 0)
            renew(kept, run);
        oldest = kept->made_s < next.runs.at[oldest].made_s ? next.runs.count - 1 : oldest;
    }
    if (next.runs.count && start_s >= diagnoses->next_s && next.runs.at[oldest].made_s < start_s)
        renew(&next.runs.at[oldest], &view->runs.at[oldest]);
    next.next_s = fmax(diagnoses->next_s, start_s) +
                  rest_over_work * (clock_seconds(CLOCK_MONOTONIC) - start_s);
    for (size_t i = 0; i < next.runs.count; i++)
        view->runs.at[i].causes = next.runs.at[i].causes;
    diagnoses_free(diagnoses);
    *diagnoses = next;
}

void diagnoses_free(struct diagnoses *diagnoses)
{
    list_each (kept, diagnoses->runs) {
        free(kept->run);
        causes_free(&kept->causes);
    }
    free(diagnoses->runs.at);
}
