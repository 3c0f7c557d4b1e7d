#include "cli/merge.h"

#include "cli/messages.h"
#include "report/runs.h"
#include "site/build.h"
#include "util/clock.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const double quiet_s = 0.5, refresh_s = 0.1;
static double next_refresh_s;
static bool has_shown_progress;

typedef void progress_fn(size_t done, size_t total);

static void show_progress(size_t done, size_t total)
{
    if (clock_seconds(CLOCK_MONOTONIC) < next_refresh_s)
        return;
    next_refresh_s = clock_seconds(CLOCK_MONOTONIC) + refresh_s;
    has_shown_progress = true;
    fprintf(stderr, "\rtacho: merging records, %3zu%%", 100 * done / total);
}

static progress_fn *begin_progress(void)
{
    next_refresh_s = clock_seconds(CLOCK_MONOTONIC) + quiet_s;
    return isatty(STDERR_FILENO) ? show_progress : NULL;
}

static void end_progress(void)
{
    if (has_shown_progress)
        fprintf(stderr, "\r%30s\r", "");
    has_shown_progress = false;
}

static int say_none_is_usable(finding_list findings, const char *only_run, const char *first_path)
{
    list_each (finding, findings)
        complain("%s: %s", finding->code, finding->message);
    complain("no usable records%s%s in %s", only_run ? " of run " : "", only_run ? only_run : "",
             first_path);
    return EXIT_FAILURE;
}

static int build_from(struct report *report, struct inputs *inputs, const char *first_path,
                      struct build_options options)
{
    options.progress = begin_progress();
    enum build_result result = runs_build_report(report, inputs, &options);
    end_progress();

    if (result == BUILT)
        return 0;
    if (result == BUILD_EMPTY_WINDOW) {
        complain("nothing ran in that window; the run lasted from 0 to %.3f s",
                 report->window.end_s);
        return EXIT_USAGE;
    }
    return say_none_is_usable(report->findings, options.only_run, first_path);
}

static int find_inputs(struct inputs *inputs, char *const *paths, size_t count)
{
    int status = 0;
    for (size_t i = 0; i < count; i++) {
        int error = inputs_add(inputs, paths[i]);
        if (error) {
            complain("cannot read %s: %s", paths[i], strerror(error));
            status = EXIT_FAILURE;
        }
    }
    inputs_add_staged(inputs);
    inputs_finish(inputs);
    return status;
}

int merge_records(struct report *report, char *const *paths, size_t count,
                  struct build_options options)
{
    struct inputs inputs = { 0 };
    int status = find_inputs(&inputs, paths, count);

    *report = (struct report){ 0 };
    if (!status)
        status = build_from(report, &inputs, paths[0], options);
    inputs_free(&inputs);
    return status;
}

int merge_site(struct site *site, char *const *paths, size_t count, const char *only_run)
{
    struct inputs inputs = { .is_site = true };
    int status = find_inputs(&inputs, paths, count);

    /* Where a glob names every job's directory, one that is shut must not hide the rest. */
    site_build(site, &inputs, only_run, begin_progress());
    end_progress();
    inputs_free(&inputs);
    return site->jobs.count ? status : say_none_is_usable(site->findings, only_run, paths[0]);
}
