#include "cli/merge.h"

#include "cli/messages.h"
#include "util/clock.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const double quiet_s = 0.5, refresh_s = 0.1;
static double next_refresh_s;
static bool has_shown_progress;

static void show_progress(size_t done, size_t total)
{
    if (clock_seconds(CLOCK_MONOTONIC) < next_refresh_s)
        return;
    next_refresh_s = clock_seconds(CLOCK_MONOTONIC) + refresh_s;
    has_shown_progress = true;
    fprintf(stderr, "\rtacho: merging records, %3zu%%", 100 * done / total);
}

static int build_from(struct report *report, const struct inputs *inputs, const char *first_path,
                      struct build_options options)
{
    next_refresh_s = clock_seconds(CLOCK_MONOTONIC) + quiet_s;
    options.progress = isatty(STDERR_FILENO) ? show_progress : NULL;
    enum build_result result = report_build(report, inputs, &options);
    if (has_shown_progress)
        fprintf(stderr, "\r%30s\r", "");
    has_shown_progress = false;

    if (result == BUILT)
        return 0;
    if (result == BUILD_EMPTY_WINDOW) {
        complain("nothing ran in that window; the run lasted from 0 to %.3f s",
                 report->window.end_s);
        return EXIT_USAGE;
    }
    list_each (finding, report->findings)
        complain("%s: %s", finding->code, finding->message);
    complain("no usable records%s%s in %s", options.only_run ? " of run " : "",
             options.only_run ? options.only_run : "", first_path);
    return EXIT_FAILURE;
}

int merge_records(struct report *report, char *const *paths, size_t count,
                  struct build_options options)
{
    struct inputs inputs = { 0 };
    int status = 0;

    *report = (struct report){ 0 };
    for (size_t i = 0; i < count; i++) {
        int error = inputs_add(&inputs, paths[i]);
        if (error) {
            complain("cannot read %s: %s", paths[i], strerror(error));
            status = EXIT_FAILURE;
        }
    }
    inputs_finish(&inputs);
    if (!status)
        status = build_from(report, &inputs, paths[0], options);
    inputs_free(&inputs);
    return status;
}
